import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { findBrowser } from "../../../src/browser/find.js";
import { scratchDir } from "./measure.js";

export const CLI = fileURLToPath(new URL("../../../dist/cli.js", import.meta.url));
export const executablePath = await findBrowser();

/**
 * Keeps our side on loopback. Chromium would block by a list of host names itself, which saves time that users
 * do not save. It cannot block by a range, so every request is put to the guard, as it is without `allowHosts`.
 */
export const network = { allowHosts: ["127.0.0.1/32"], allowPrivate: ["127.0.0.1"] };
/** Keeps a browser that is not ours on loopback. */
export const CONFINED = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

/** A loopback server that does not keep the benchmark alive. Gives its origin. */
export async function listen(listener: RequestListener) {
  const server = createServer(listener).on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export function configFile(config: object) {
  const file = join(scratchDir(), "config.json");
  writeFileSync(file, JSON.stringify(config));
  return file;
}

async function startMcp(args: string[], env: Record<string, string> = {}) {
  const cwd = scratchDir();
  const client = new Client({ name: "bench", version: "1" });
  const command = { command: process.execPath, args, cwd, env: { HOME: cwd, ...env } };
  await client.connect(new StdioClientTransport({ ...command, stderr: "ignore" }));
  const call = async (name: string, given: Record<string, unknown> = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: given }, undefined, {
      timeout: 120_000,
    });
    const text = (content as { text: string }[]).map((part) => part.text).join("");
    if (isError || /^\{"(error"|status":"(?!ok))/.test(text)) throw new Error(`${name}: ${text}`);
    return text;
  };
  return { client, call };
}

/** `searchwright mcp` over stdio. */
export function startOurs(...args: string[]) {
  return startMcp([CLI, "mcp", ...args], {
    SEARCHWRIGHT_ALLOW_HOSTS: network.allowHosts.join(),
    SEARCHWRIGHT_ALLOW_PRIVATE: network.allowPrivate.join(),
    SEARCHWRIGHT_EXECUTABLE_PATH: executablePath,
  });
}

/** @playwright/mcp over stdio, with the same browser. */
export function startPlaywrightMcp() {
  const dir = dirname(createRequire(import.meta.url).resolve("@playwright/mcp/package.json"));
  const config = configFile({
    browser: { browserName: "chromium", launchOptions: { executablePath, args: CONFINED } },
  });
  return startMcp([join(dir, "cli.js"), "--headless", "--isolated", "--no-sandbox", "--config", config]);
}
