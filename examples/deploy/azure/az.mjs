// What both scripts share: their command line, running `az`, and finding the app.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

const COMMON_OPTIONS = {
  "resource-group": { type: "string", short: "g" },
  name: { type: "string", short: "n", default: "searchwright" },
  help: { type: "boolean", short: "h" },
};

/** A mistake on the command line, which exits with 2. Any other failure exits with 1. */
export class UsageError extends Error {}

/** Reads the command line, and calls `main` with the app's `{ group, name }`, the flags and the other words. */
export async function script({ usage, options, allowPositionals }, main) {
  // A signal's default action would skip the exit handlers, which remove the files that hold secrets.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(130));
  try {
    const { values, positionals } = parseArgs({
      options: { ...COMMON_OPTIONS, ...options },
      allowPositionals,
    });
    if (values.help) console.log(usage);
    else await main(targetOf(values), values, positionals);
  } catch (error) {
    const isUsage = error instanceof UsageError || error.code?.startsWith("ERR_PARSE_ARGS");
    console.error(`error: ${error.message}${isUsage ? `\n\n${usage}` : ""}`);
    process.exitCode = isUsage ? 2 : 1;
  }
}

function targetOf({ "resource-group": group = "", name }) {
  if (!/^[\p{L}\d_][\p{L}\d_.()-]{0,89}$/u.test(group)) {
    throw new UsageError("--resource-group needs the name of a resource group.");
  }
  if (!/^[a-z](-?[a-z\d])+$/.test(name) || name.length > 32) {
    throw new UsageError("--name must be 2 to 32 lower-case letters, digits and single hyphens.");
  }
  return { group, name };
}

/** Runs a program in the repository's root, and throws unless it succeeds. No argument may be a secret. */
export async function run(program, args, stdout = "inherit") {
  const options = { cwd: ROOT, stdio: ["ignore", stdout, "inherit"] };
  // On Windows az and npm are batch files, which only a shell can start.
  const child =
    process.platform === "win32"
      ? spawn([program, ...args.map((arg) => `"${arg}"`)].join(" "), { ...options, shell: true })
      : spawn(program, args, options);
  const [[status], output] = await Promise.all([
    once(child, "close"),
    child.stdout && text(child.stdout),
  ]).catch((error) => {
    throw error.code === "ENOENT" ? new Error(`${program} is not installed, or not on PATH.`) : error;
  });
  if (status === 0) return output;
  const command = [program, ...args].join(" ").replace(/ --.*/, "");
  throw new Error(`\`${command}\` failed; the reason is above.`);
}

/** Runs an `az` command, given as its words and then its flags, and returns its answer. */
export async function az(command, flags) {
  const args = Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, value]);
  const answer = await run(
    "az",
    [...command.split(" "), ...args, "--output", "json", "--only-show-errors"],
    "pipe",
  );
  return answer.trim() ? JSON.parse(answer) : undefined;
}

/** A file that only this user can read and that goes when the script ends. It keeps secrets off command lines. */
export function privateFile(content = "") {
  const folder = mkdtempSync(join(tmpdir(), "searchwright-deploy-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const file = join(folder, "data");
  writeFileSync(file, content, { mode: 0o600 });
  return file;
}

/** The app as it is now, or undefined if there is none. `show` would fail alike for "none" and "cannot tell". */
export async function findApp({ group, name }) {
  const apps = await az("containerapp list", { "resource-group": group });
  const app = apps.find((found) => found.name === name);
  if (!app) return undefined;
  const { configuration, template, latestRevisionName, workloadProfileName } = app.properties;
  const [container] = template.containers;
  if (container.name !== "searchwright") {
    throw new Error(`The app ${name} in ${group} was not made by deploy.mjs. Choose another --name.`);
  }
  return {
    id: app.id,
    host: configuration.ingress?.fqdn,
    registry: configuration.registries?.[0]?.server,
    secretNames: (configuration.secrets ?? []).map((secret) => secret.name),
    image: container.image,
    env: container.env ?? [],
    revision: latestRevisionName,
    workloadProfile: workloadProfileName,
  };
}

/** A changed secret makes no new revision, and the server reads its secrets once, at its start. */
export async function restart({ group, name }, revision) {
  console.error("Restarting the app…");
  await az("containerapp revision restart", { "resource-group": group, name, revision });
}
