import { spawn, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { MockEngine } from "searchwright/testing";
import { onTestFinished, vi } from "vitest";
import { tempDir } from "./resources.js";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** Why `terminal` cannot be used here, if so. */
export const NO_TERMINAL =
  process.platform === "linux" && spawnSync("script", ["--version"]).status === 0
    ? undefined
    : "needs util-linux's script for a terminal";

export interface CliOptions {
  env?: Record<string, string | undefined>;
  cwd?: string;
  input?: string | Uint8Array;
  /** Runs it on a terminal of this many columns. All its output then arrives as `stdout`. */
  terminal?: number;
}

const SETTINGS =
  /^(SEARCHWRIGHT_|PLSEARCH_|BROWSER_RELAY_|MCP_BEARER_TOKEN$|PORT$|PROFILE_DIR$|.*_PROXY$|(NO|FORCE)_COLOR$)/i;

/** Variables for the command: none of the user's settings, a temporary default state folder, and loopback only. */
export function cliEnv(extra: CliOptions["env"] = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !SETTINGS.test(name));
  const own = { SEARCHWRIGHT_STATE_DIR: tempDir(), SEARCHWRIGHT_ALLOW_HOSTS: "127.0.0.1,localhost" };
  return { ...Object.fromEntries(inherited), ...own, ...extra };
}

/** Starts the built command. It is stopped after the current test. */
export function startCli(args: string[], { env, cwd, input, terminal }: CliOptions = {}) {
  const words = [process.execPath, CLI, ...args];
  const line = `stty cols ${terminal}; exec ${words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ")}`;
  const [program = "", ...rest] = terminal ? ["script", "-qec", line, "/dev/null"] : words;
  const child = spawn(program, rest, { cwd, env: cliEnv(env) });
  const seen = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      seen[name] += text;
    });
  }
  if (input !== undefined) child.stdin.on("error", () => {}).end(input);
  const done = new Promise<number | null>((resolve) => child.once("close", resolve)).then((code) => ({
    code,
    ...seen,
    get json() {
      return JSON.parse(seen.stdout);
    },
  }));
  onTestFinished(async () => {
    child.kill();
    await done;
  });
  /** The first match of `pattern` in the output, once it is there. */
  const until = (pattern: RegExp) =>
    vi.waitUntil(() => pattern.exec(seen.stdout + seen.stderr), { timeout: 90_000, interval: 25 });
  return { child, done, until };
}

/** Runs the built command to its end. */
export function runCli(args: string[], options?: CliOptions) {
  return startCli(args, options).done;
}

/** A file that lasts for the current test. */
export function tempFile(name: string, content: string | Uint8Array) {
  const file = join(tempDir(), name);
  writeFileSync(file, content);
  return file;
}

/** The flags that point the command at `mock`, with pacing off. */
export function mockFlags(mock: MockEngine, config: object = {}) {
  const engines = mock.clientOptions.engines.map(({ name, baseUrl }) => ({ name, baseUrl }));
  const { network } = mock.clientOptions;
  return [
    "--config",
    tempFile("config.json", JSON.stringify({ engines, network, pacing: false, ...config })),
  ];
}
