import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { Redis } from "ioredis";

/** A connection that BullMQ can use: to REDIS_URL, or else to a new Redis with its socket in `dir`. */
export async function connectRedis(dir: string): Promise<Redis> {
  return new Redis(process.env.REDIS_URL ?? (await startRedis(dir)), { maxRetriesPerRequest: null });
}

/** Starts a Redis that ends with this process, and gives the path of its socket. */
async function startRedis(dir: string): Promise<string> {
  const socket = join(dir, "redis.sock");
  const server = spawn("redis-server", ["--port", "0", "--unixsocket", socket, "--save", ""], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  await once(server, "spawn").catch(() =>
    Promise.reject(new Error("Install redis-server, or set REDIS_URL.")),
  );
  process.once("exit", () => server.kill());
  for await (const text of server.stdout) if (/ready to accept/i.test(`${text}`)) break;
  server.unref();
  return socket;
}
