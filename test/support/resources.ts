import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** The `network` option that keeps a client on loopback. */
export const LOOPBACK = { allowHosts: ["127.0.0.1", "localhost"] };

/**
 * Removes a folder in which a browser's helpers may still be writing as they end. Node 20's `rmSync` would not do:
 * its retries do not list the folder again.
 */
export const removeDir = (dir: string) => rm(dir, { recursive: true, force: true, maxRetries: 10 });

/** A folder that is removed after the current test. */
export function tempDir() {
  const dir = mkdtempSync(join(tmpdir(), "searchwright-test-"));
  onTestFinished(() => removeDir(dir));
  return dir;
}

/** Closes `resource` after the current test. Resources close in the reverse order of their making. */
export function closing<T extends { close(): unknown }>(resource: T) {
  onTestFinished(async () => void (await resource.close()));
  return resource;
}

/** A loopback HTTP server that lasts for the current test and records the paths it was asked for. */
export async function serve(listener: RequestListener, atPort = 0) {
  const paths: string[] = [];
  const server = createServer((request, response) => {
    paths.push(request.url ?? "");
    listener(request, response);
  });
  await new Promise<void>((resolve) => server.listen(atPort, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address() as AddressInfo;
  return { server, port, paths, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}` };
}

/** The error that `promise` rejects with. Fails if it resolves. */
export function failure(promise: Promise<unknown>) {
  return promise.then(
    (value) => Promise.reject(new Error(`Expected a rejection, got ${JSON.stringify(value)}`)),
    (error) => error,
  );
}
