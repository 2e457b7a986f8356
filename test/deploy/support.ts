import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished, type TestContext, vi } from "vitest";
import { tempDir } from "../support/resources.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const DEPLOY = join(ROOT, "examples/deploy");

type Env = Record<string, string | undefined>;

/** Skips the test, and prints why. */
export function skipBecause({ skip, task }: Pick<TestContext, "skip" | "task">, reason: string): never {
  console.warn(`Skipped "${task.name}": ${reason}.`);
  return skip(reason);
}

/** Starts a program, which is stopped after the current test. */
export function start([program = "", ...args]: string[], options: Parameters<typeof spawn>[2] = {}) {
  const child = spawn(program, args, { ...options, stdio: "pipe" });
  const seen = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      seen[name] += text;
    });
  }
  child.stdin.on("error", () => {});
  const done = once(child, "close").then(([code]) => ({ code: code as number | null, ...seen }));
  onTestFinished(async () => {
    child.kill();
    await done;
  });
  const until = (pattern: RegExp) =>
    vi.waitUntil(() => {
      if (child.exitCode !== null)
        throw new Error(`It ended before ${pattern}: ${seen.stdout}${seen.stderr}`);
      return pattern.exec(seen.stdout + seen.stderr);
    }, 90_000);
  return { child, done, until };
}

/** A program and the variables that it needs: conda-forge's build, or else the one on PATH, if any. */
export function findProgram(name: string): { path: string; env: Env } | undefined {
  const files = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));
  const path = files.find(existsSync);
  return fromCondaForge(name) ?? (path ? { path, env: process.env } : undefined);
}

/** Installs into the temporary folder, where the next run finds it. */
function fromCondaForge(name: string) {
  const cache = join(tmpdir(), `searchwright-programs-${process.getuid?.()}`);
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  if (lstatSync(cache).uid !== process.getuid?.()) return undefined;
  const prefix = join(cache, name);
  const installed = join(prefix, "installed");
  if (!existsSync(installed)) {
    rmSync(prefix, { recursive: true, force: true });
    const args = [
      "create",
      "--quiet",
      "--yes",
      "--prefix",
      prefix,
      "--override-channels",
      "-c",
      "conda-forge",
      name,
    ];
    const env = { ...process.env, HOME: cache, MAMBA_ROOT_PREFIX: join(cache, "mamba") };
    const { status, error } = spawnSync("micromamba", args, {
      env,
      stdio: ["ignore", 2, 2],
      timeout: 240_000,
    });
    if ((error as NodeJS.ErrnoException | undefined)?.code === "ENOENT") return undefined;
    // A skip here would leave the run green without the checks that need this program.
    if (status !== 0) throw new Error(`micromamba could not install ${name}; its output is above.`);
    writeFileSync(installed, "");
  }
  // What activating the prefix would set. Its bicep was built for an older .NET than it comes with.
  const dotnet = { DOTNET_ROOT: join(prefix, "lib/dotnet"), DOTNET_ROLL_FORWARD: "Major", DOTNET_LTTNG: "0" };
  return { path: join(prefix, "bin", name), env: { ...process.env, ...dotnet, CONDA_PREFIX: prefix } };
}

/** A time limit for a test that may have to install its program first. */
export const WITH_INSTALL = { timeout: 400_000 };

type Entry = { name: string; value?: string; secretRef?: string; keyVaultUrl?: string; identity?: string };

interface AzureState {
  calls: string[];
  images: string[];
  group?: string;
  app?: { name: string; container: string; image: string; secrets: Entry[]; env: Entry[]; revision: number };
  /** The variables that the server was last started with. */
  running?: Record<string, string>;
  parameters?: Record<string, { value: unknown }>;
  /** The command that fails. */
  failing?: string;
  secretsAnswer?: string;
  storedDuringBuild?: Entry[];
}

/** An empty subscription, and the scripts with a PATH that holds only the stand-ins for `az` and `npm`. */
export function standInAzure(context: Pick<TestContext, "skip" | "task">) {
  if (process.platform === "win32") skipBecause(context, "the stand-in for az needs sh");
  const [bin, temp] = [tempDir(), tempDir()];
  const file = join(bin, "state.json");
  writeFileSync(file, JSON.stringify({ calls: [], images: [] }));
  writeFileSync(join(bin, "az"), '#!/bin/sh\nexec "$NODE" "$STAND_IN" "$@"\n', { mode: 0o755 });
  writeFileSync(join(bin, "npm"), '#!/bin/sh\necho "npm $*"\nexit "$NPM_STATUS"\n', { mode: 0o755 });
  const STAND_IN = join(ROOT, "test/deploy/az-stand-in.mjs");
  const env = { PATH: bin, TMPDIR: temp, AZ_STATE: file, NODE: process.execPath, STAND_IN, NPM_STATUS: "0" };
  const command = (script: string, args: string[]) => [
    process.execPath,
    join(DEPLOY, "azure", script),
    "-g",
    "agents",
    ...args,
  ];
  const run = (script: string, args: string[], input: string, extra?: Env) => {
    const { child, done } = start(command(script, args), { cwd: bin, env: { ...env, ...extra } });
    child.stdin.end(input);
    return done;
  };
  const state = (): AzureState => JSON.parse(readFileSync(file, "utf8"));
  return {
    bin,
    env,
    command,
    state,
    change: (changes: Partial<AzureState>) => writeFileSync(file, JSON.stringify({ ...state(), ...changes })),
    deploy: (args: string[] = [], extra?: Env) => run("deploy.mjs", args, "", extra),
    password: (args: string[], input = "") => run("password.mjs", args, input),
    leftovers: () => readdirSync(temp),
  };
}
