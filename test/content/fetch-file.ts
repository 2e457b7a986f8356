import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type FetchOptions, http, SearchClient } from "searchwright";
import { afterAll } from "vitest";
import { LOOPBACK, serve } from "../support/resources.js";

type Served = FetchOptions & { type?: string; name?: string };

/** Gives a function that serves a body on loopback and fetches it, with one client for the whole test file. */
export function fileFetcher() {
  const network = { ...LOOPBACK, allowPrivate: true };
  const stateDir = mkdtempSync(join(tmpdir(), "searchwright-test-"));
  const web = new SearchClient({ drivers: [http()], network, stateDir });
  afterAll(async () => {
    await web.close();
    rmSync(stateDir, { recursive: true, force: true });
  });
  return async (body: string | Buffer, served: Served = {}) => {
    const { type = "application/octet-stream", name = "download", ...options } = served;
    const { url } = await serve((_, response) => response.writeHead(200, { "content-type": type }).end(body));
    return web.fetch(`${url}/${name}`, options);
  };
}
