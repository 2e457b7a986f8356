import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** Debian 12 packages that hold whole documentation sites, with the folder of each site. */
export const DEBIAN_SITES = {
  "apache2-doc": "usr/share/doc/apache2-doc/manual",
  "debian-reference-en": "usr/share/debian-reference",
  "git-doc": "usr/share/doc/git-doc",
  "nodejs-doc": "usr/share/doc/nodejs/api",
  "postgresql-doc-15": "usr/share/doc/postgresql-doc-15/html",
  "python3.11-doc": "usr/share/doc/python3.11/html",
  "sqlite3-doc": "usr/share/doc/sqlite3",
} as const;

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "searchwright-corpus");

/**
 * The folder into which a Debian package is unpacked, downloading it on first use. It needs no root: APT's
 * lists are kept in the cache too, because a fresh machine has none.
 */
export function debianPackage(name: string): string {
  const folder = join(CACHE, name);
  if (existsSync(folder)) return folder;
  const lists = join(CACHE, "apt-lists");
  mkdirSync(join(lists, "partial"), { recursive: true });
  const cwd = mkdtempSync(join(CACHE, "download-"));
  const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd, stdio: "pipe" });
  const apt = (...args: string[]) =>
    run("apt-get", "-o", `Dir::State::Lists=${lists}`, "-o", `Dir::Cache=${cwd}`, ...args);
  try {
    try {
      apt("download", name);
    } catch {
      apt("update");
      apt("download", name);
    }
    const archive = readdirSync(cwd).find((file) => file.endsWith(".deb")) ?? "";
    run("dpkg-deb", "-x", archive, "files");
    if (!existsSync(folder)) renameSync(join(cwd, "files"), folder);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
  return folder;
}

/** The folder to serve for a package's documentation site. */
export function debianSite(name: keyof typeof DEBIAN_SITES): string {
  return join(debianPackage(name), DEBIAN_SITES[name]);
}
