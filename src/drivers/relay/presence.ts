import type { DriverHealth } from "../../core/driver.js";
import { extensionFolder } from "./folder.js";
import { PAUSED, type Presence } from "./protocol.js";

/** What is known of the extension, and of the relay's port when no process of this user holds it. */
export interface ExtensionStatus extends Presence {
  port?: "nobody" | "stranger" | "unusable";
  /** Why the port is unusable. */
  cause?: string;
}

const SET_UP =
  "Run `npx searchwright extension` and follow its steps to load and pair it, and keep Chrome open.";

/** Why a call cannot go through the extension, and what to do about it. */
export function explainAbsence(status: ExtensionStatus, address: string, stateDir: string): string {
  const otherPort = "give relay() and the extension another port (`npx searchwright extension --help`)";
  if (status.port === "unusable") {
    return `The relay cannot listen on ${address} (${status.cause}). To use the extension, ${otherPort}.`;
  }
  if (status.port === "stranger") {
    return `The relay's address, ${address}, is held by a program that did not prove the pairing code: a searchwright with another stateDir, or something else. Stop it, or ${otherPort}.`;
  }
  switch (status.trouble) {
    case "paused":
      return PAUSED;
    case "other_protocol":
      return `The extension in Chrome is from another release of searchwright. Run \`npx searchwright extension\` to bring ${extensionFolder(stateDir)} up to date, then reload the extension at chrome://extensions.`;
    case "wrong_code":
      return "The extension in Chrome has another pairing code than this relay. Run `npx searchwright extension`, and enter the code that it prints on the extension's options page.";
    default:
      return `No extension is connected to the relay at http://${address}. ${SET_UP}`;
  }
}

export function relayHealthOf(status: ExtensionStatus, address: string, stateDir: string): DriverHealth {
  const { connected, trouble, lastSeenMs } = status;
  const available = connected && !trouble;
  return {
    state: connected ? "connected" : lastSeenMs === undefined ? "never_seen" : "stale",
    available,
    ...(lastSeenMs !== undefined && { lastSeenMs }),
    ...(!available && { problem: explainAbsence(status, address, stateDir) }),
  };
}
