// With no Docker engine: the Dockerfile's own files, variables and commands, run on this machine.

import { spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  chownSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startMockEngine } from "searchwright/testing";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { closing, serve, tempDir } from "../support/resources.js";
import { connect } from "../tools/support.js";
import { image } from "./dockerfile.js";
import { findProgram, ROOT, skipBecause, start, WITH_INSTALL } from "./support.js";

const TOKEN = "0123456789abcdef";
const PASSWORD = "correct horse";
const INGRESS = "searchwright.apps.test";
const NOBODY = 65_534;
const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
const chromium = image.env.SEARCHWRIGHT_EXECUTABLE_PATH ?? "";

let root = "";
let unavailable: string | undefined;

beforeAll(() => {
  const tini = existsSync(chromium) && findProgram("tini");
  unavailable = tini ? undefined : `it needs ${chromium}, and tini from PATH or micromamba`;
  if (!tini) return;
  root = mkdtempSync(join(tmpdir(), "searchwright-image-"));
  chmodSync(root, 0o755);
  // Copies, since the user may be unable to read the folders that these are in.
  cpSync(tini.path, join(root, "bin/tini"), { dereference: true });
  cpSync(process.execPath, join(root, "bin/node"), { dereference: true });
  // Some builds of Node load shared libraries from beside their own folder.
  symlinkSync(join(process.execPath, "../../lib"), join(root, "lib"));
  buildInto(join(root, "app"));
  return () => rmSync(root, { recursive: true, force: true });
}, WITH_INSTALL.timeout);

beforeEach((context) => {
  if (unavailable) skipBecause(context, unavailable);
});

/** Builds from only the files that the Dockerfile copies, and keeps only the dependencies that it keeps. */
function buildInto(app: string) {
  const build = join(root, "build");
  for (const path of image.context) cpSync(join(ROOT, path), join(build, path), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(build, "node_modules"));
  const env = { ...process.env, HOME: build, npm_config_update_notifier: "false" };
  const built = spawnSync("sh", ["-c", image.buildCommand], { cwd: build, env, encoding: "utf8" });
  expect(built.status, built.stderr).toBe(0);
  const { packages } = JSON.parse(readFileSync(join(build, "package-lock.json"), "utf8"));
  const production = Object.keys(packages).filter(
    (path) => path && !packages[path].dev && existsSync(join(build, path)),
  );
  for (const path of image.contents.flatMap((path) => (path === "node_modules" ? production : path))) {
    cpSync(join(build, path), join(app, path), { recursive: true, dereference: true });
  }
}

/** Runs commands as the container would: as a user who can write only to the volume, its home and /tmp. */
function container(variables: Record<string, string>) {
  const [volume, home] = [tempDir(), tempDir()];
  for (const folder of user ? [volume, home] : []) chownSync(folder, NOBODY, NOBODY);
  const env = {
    ...image.env,
    PATH: `${join(root, "bin")}:/usr/bin:/bin`,
    HOME: home,
    TMPDIR: tmpdir(),
    SEARCHWRIGHT_STATE_DIR: volume,
    SEARCHWRIGHT_ALLOW_HOSTS: "127.0.0.1",
    ...variables,
  };
  const run = (command: string[], extra?: object) =>
    start(command, { ...user, cwd: join(root, "app"), env: { ...env, ...extra } });
  return { volume, run, serve: () => run([...image.entrypoint, ...image.command]) };
}

async function statusOf(url: string, headers: Record<string, string>) {
  const [response] = await once(get(url, { headers }), "response");
  return response.resume().statusCode;
}

test("without a token, the image's command does not start", async () => {
  const result = await container({}).serve().done;
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("SEARCHWRIGHT_TOKEN") });
});

test("the image's command searches and browses as a user that is not root, and stops cleanly", async () => {
  const mock = closing(await startMockEngine());
  const site = await serve((_request, response) => {
    response
      .writeHead(200, { "content-type": "text/html" })
      .end(`<title>Shop</title><button>Buy ${PASSWORD}</button>`);
  });
  const config = join(root, "config.json");
  const engines = mock.clientOptions.engines.map(({ name, baseUrl }) => ({ name, baseUrl }));
  writeFileSync(config, JSON.stringify({ engines, pacing: false }));
  const {
    volume,
    run,
    serve: startServer,
  } = container({
    PORT: "0",
    SEARCHWRIGHT_HOST: "127.0.0.1",
    SEARCHWRIGHT_CONFIG: config,
    SEARCHWRIGHT_ALLOW_PRIVATE: site.host,
    SEARCHWRIGHT_TOKEN: TOKEN,
    SEARCHWRIGHT_ALLOWED_HOSTS: INGRESS,
    SEARCHWRIGHT_PUBLIC_URL: `https://${INGRESS}`,
    "PWD_login.example.com": PASSWORD,
  });
  const server = startServer();
  const [, url = "", PORT] = await server.until(/(http:\/\/127\.0\.0\.1:(\d+))\/mcp/);
  expect((await run(image.healthCheck, { PORT }).done).code).toBe(0);
  // A platform's probe names the replica by its address; the ingress passes on its own name.
  expect(await statusOf(`${url}/healthz`, { host: "replica.test:8765" })).toBe(200);
  expect(await statusOf(`${url}/health`, { host: INGRESS })).toBe(401);
  expect(await statusOf(`${url}/health`, { host: INGRESS, authorization: `Bearer ${TOKEN}` })).toBe(200);

  const { call, raw } = await connect("v1", { url, token: TOKEN });
  expect((await call("search", { query: "raft" })).results).toHaveLength(10);
  const { sessionId } = await call("browser_start_session");
  await raw("browser_navigate", { sessionId, url: site.url });
  // Only a server that got the variable with dots in its name can redact its value.
  expect((await raw("browser_snapshot", { sessionId })).content[0]?.text).toContain("Buy [REDACTED]");
  mock.setMode("bing", "challenge");
  const { solve_url } = await call("search", { query: "paxos", engine: "bing" });
  expect(solve_url).toMatch(`https://${INGRESS}/solve/`);
  expect(await statusOf(url + new URL(solve_url).pathname, { host: INGRESS })).toBe(200);

  server.child.kill("SIGTERM");
  const { code, stderr } = await server.done;
  expect(code).toBe(0);
  expect(stderr).not.toMatch(new RegExp(`${TOKEN}|${PASSWORD}`));
  const owners = readdirSync(volume).map((name) => statSync(join(volume, name)).uid);
  expect(new Set(owners)).toEqual(new Set([user?.uid ?? process.getuid?.()]));
  // The browser's helpers end a moment after the browser.
  await expect.poll(() => spawnSync("ps", ["axww"], { encoding: "utf8" }).stdout).not.toContain(volume);
});

test("the health check fails when the server is stopping", async () => {
  const { port } = await serve((_request, response) => response.writeHead(503).end());
  expect((await container({ SEARCHWRIGHT_PORT: String(port) }).run(image.healthCheck).done).code).toBe(1);
});
