import { isSearchwrightError, messageOf } from "../../core/errors.js";
import { readCode } from "../../drivers/relay/pairing.js";
import { PAUSED } from "../../drivers/relay/protocol.js";
import { EXTENSION_WAIT_MS } from "../../drivers/relay/relay.js";
import { RelayServer } from "../../drivers/relay/relay-server.js";
import { relayOf } from "../parts.js";
import type { Settings } from "../settings/load.js";
import type { Check } from "./types.js";

/** Waits for the extension, if it was ever set up or is the default driver. It opens no tab. */
export async function relayChecks(settings: Settings, signal: AbortSignal): Promise<Check[]> {
  const rank = settings.client.drivers.findIndex(({ name }) => name === "relay");
  if (rank < 0) return [];
  const { address, stateDir } = relayOf(settings);
  const unmet = (detail: string): Check[] => [
    { name: "relay", status: rank === 0 ? "fail" : "warn", detail },
  ];
  const server = new RelayServer(address, stateDir);
  try {
    if (!readCode(stateDir)) {
      return rank === 0 ? unmet("The extension is not set up. Run `npx searchwright extension`.") : [];
    }
    const { heartbeat } = await server.waitForExtension(EXTENSION_WAIT_MS, signal);
    if (heartbeat?.paused) return unmet(PAUSED);
    return [{ name: "relay", status: "ok", detail: `The extension connects at http://${address}` }];
  } catch (error) {
    signal.throwIfAborted();
    // A state folder that cannot be read has a check of its own.
    return rank > 0 && isSearchwrightError(error, "store_unavailable") ? [] : unmet(messageOf(error));
  } finally {
    server.close();
  }
}
