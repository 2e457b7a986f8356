import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { VERSION } from "../../core/version.js";
import { storeFailure } from "../../stores/file-system.js";

const MANIFEST = "manifest.json";
/** Chrome takes only numbers as a version. */
const PLAIN_VERSION = VERSION.replace(/[-+].*/, "");

/** Chrome knows an unpacked extension by its path, and the package's own moves with upgrades and npx. */
export function extensionFolder(stateDir: string): string {
  return join(stateDir, "extension");
}

/** Copies the built extension to its lasting folder, and gives that. */
export async function installExtension(stateDir: string): Promise<string> {
  // Every built file lies in one folder, so the extension is beside this one.
  const source = join(dirname(fileURLToPath(import.meta.url)), "extension");
  const folder = extensionFolder(stateDir);
  const manifest = { ...JSON.parse(await readFile(join(source, MANIFEST), "utf8")), version: PLAIN_VERSION };
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    for (const name of await readdir(source)) {
      if (name !== MANIFEST) await replace(join(folder, name), await readFile(join(source, name)));
    }
    // Last, so that a copy which was cut short does not count as current.
    await replace(join(folder, MANIFEST), Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`));
  } catch (error) {
    throw storeFailure(error, stateDir);
  }
  return folder;
}

/** Brings an installed folder up to this release. It never downgrades, so two releases do not overwrite each other. */
export async function refreshExtension(stateDir: string): Promise<void> {
  try {
    const { version } = JSON.parse(await readFile(join(extensionFolder(stateDir), MANIFEST), "utf8"));
    if (PLAIN_VERSION.localeCompare(version, "en", { numeric: true }) > 0) await installExtension(stateDir);
  } catch {
    // If the old copy is incompatible, the protocol check says how to replace it.
  }
}

/** Chrome may read a file at any moment, so it is replaced atomically. */
async function replace(path: string, content: Buffer): Promise<void> {
  if ((await readFile(path).catch(() => undefined))?.equals(content)) return;
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, content);
  await rename(draft, path);
}
