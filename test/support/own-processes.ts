import { readdirSync, readFileSync } from "node:fs";

/** The browser processes whose profile lies in `dir`, which is a test's own folder. Linux only. */
export function browserProcesses(dir: string) {
  return readdirSync("/proc").flatMap((name) => {
    try {
      const command = readFileSync(`/proc/${name}/cmdline`, "utf8");
      const isOurs = /^\d+$/.test(name) && command.includes(`--user-data-dir=${dir}`);
      return isOurs ? [{ pid: Number(name), isMain: !command.includes("--type=") }] : [];
    } catch {
      return [];
    }
  });
}
