import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { reservePort } from "./ports.js";

/** Whether the Redis tests can run. If not, it says why, and in CI it fails. */
export function hasRedis() {
  if (spawnSync("redis-server", ["--version"]).status === 0) return true;
  const reason = "redis-server is not on PATH (on Debian: apt-get install redis-server)";
  if (process.env.CI) throw new Error(`The Redis tests may not be skipped in CI: ${reason}.`);
  console.warn(`Skipping the Redis tests: ${reason}.`);
  return false;
}

/** A real Redis on a free loopback port, which keeps nothing on disk. `start` brings it back after `close`. */
export async function startRedis() {
  const port = await reservePort();
  let child: ChildProcess;
  const start = () =>
    new Promise<void>((resolve, reject) => {
      const args = ["--port", `${port}`, "--bind", "127.0.0.1", "--save", "", "--dir", tmpdir()];
      let log = "";
      child = spawn("redis-server", args, { stdio: ["ignore", "pipe", "inherit"] });
      child.stdout?.on("data", (chunk) => {
        log += chunk;
        if (/ready to accept connections/i.test(log)) resolve();
      });
      child.on("error", reject).on("exit", () => reject(new Error(`redis-server ended:\n${log}`)));
    });
  const close = async () => {
    if (child.kill("SIGKILL")) await once(child, "exit");
  };
  await start();
  return { port, url: `redis://127.0.0.1:${port}`, start, close };
}
