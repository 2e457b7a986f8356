import * as z from "zod/mini";
import { keepAlive } from "../../browser/lifetime.js";
import type { Driver } from "../../core/driver.js";
import { check } from "../../core/util/check.js";
import { whole } from "../../core/util/schemas.js";
import { DEFAULT_ADDRESS, parseAddress, withPort } from "./address.js";
import { relayHealthOf } from "./presence.js";
import { RelayServer } from "./relay-server.js";
import { RelayTab } from "./tab.js";

/** The options of `relay`. The extension's options page must have the same address. */
export interface RelayOptions {
  /** Where the relay listens, which must be on loopback. Default: `http://127.0.0.1:15552`. */
  url?: string | undefined;
  /** Replaces the port of `url`. Default: 15552. */
  port?: number | undefined;
}

/** The extension looks for the relay every second, and a call without it has to fail within five. */
export const EXTENSION_WAIT_MS = 4000;

const isLoopback = (text: string): boolean => parseAddress(text) !== undefined;

const schema = z.partial(
  z.strictObject({
    url: z
      .string()
      .check(z.refine(isLoopback, `must be a loopback address such as http://${DEFAULT_ADDRESS}`)),
    port: whole(1, 65_535),
  }),
);

/** The `host:port` that the options name. */
export function addressOf(options: RelayOptions): string {
  const { url = "", port } = check(schema, options, "relay()");
  const address = parseAddress(url) ?? DEFAULT_ADDRESS;
  return port ? withPort(address, port) : address;
}

/**
 * Works through the user's own signed-in Chrome, in background tabs that the searchwright extension opens.
 * `searchwright extension` sets that up. The relay starts listening on first use.
 */
export function relay(options: RelayOptions = {}): Driver {
  const address = addressOf(options);
  const servers = new Map<string, RelayServer>();
  const serverFor = (stateDir: string): RelayServer => {
    const server = servers.get(stateDir) ?? new RelayServer(address, stateDir);
    servers.set(stateDir, server);
    return server;
  };
  return {
    name: "relay",
    scripts: true,
    async open(open) {
      return RelayTab.open(
        await serverFor(open.stateDir).waitForExtension(EXTENSION_WAIT_MS, open.signal),
        open,
      );
    },
    // The extension may not read cookies, and a person's own Chrome can have them for any site.
    cookieDigest: async () => "unknown",
    async health({ stateDir }) {
      return relayHealthOf(await keepAlive(serverFor(stateDir).status()), address, stateDir);
    },
    async close() {
      for (const server of servers.values()) server.close();
      servers.clear();
    },
  };
}
