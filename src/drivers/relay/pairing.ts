import { chmodSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { sleep } from "../../core/util/time.js";
import { replaceLocked } from "../../stores/file-lock.js";
import { isContention, storeFailure } from "../../stores/file-system.js";
import { randomHex } from "./channel.js";
import { unavailable } from "./protocol.js";

const VERSION = 1;
const CODE_BYTES = 20;
const MAX_TRIES = 500;

function pairingFile(stateDir: string): string {
  return join(stateDir, "relay-pairing.json");
}

/** The pairing code, if one has been made. */
export function readCode(stateDir: string): string | undefined {
  const path = pairingFile(stateDir);
  let stored: { version?: unknown; code?: unknown } | null = null;
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    // A copy or a restored backup can lose the mode.
    if (process.platform !== "win32" && stats.mode & 0o077) chmodSync(path, 0o600);
    stored = JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw storeFailure(error, stateDir);
  }
  const { version, code } = stored ?? {};
  if (version === VERSION && typeof code === "string" && /^[\da-f]{32,}$/.test(code)) return code;
  if (typeof version === "number" && version > VERSION) {
    const advice = ["upgrade this one", "give it a {stateDir} of its own"];
    throw unavailable(`${path} was written by a newer searchwright.`, ...advice);
  }
  const advice = "run `npx searchwright extension --new-code`, and pair the extension again";
  throw unavailable(`${path} is damaged.`, advice);
}

/** The pairing code, which is made if there is none. Processes that ask at once get the same one. */
export async function ensureCode(stateDir: string): Promise<string> {
  return readCode(stateDir) ?? storeCode(stateDir, () => readCode(stateDir));
}

/** Makes a new pairing code. Running relays notice, and end the connections made with the old one. */
export function replaceCode(stateDir: string): Promise<string> {
  return storeCode(stateDir, () => undefined);
}

/** Writes a new code under the file's lock, unless `existing` finds one by then. */
async function storeCode(stateDir: string, existing: () => string | undefined): Promise<string> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    let code: string | undefined;
    try {
      replaceLocked(pairingFile(stateDir), () => {
        code = existing();
        if (code) return undefined;
        code = randomHex(CODE_BYTES);
        return `${JSON.stringify({ version: VERSION, code })}\n`;
      });
      if (code) return code;
    } catch (error) {
      if (!isContention(error)) throw storeFailure(error, stateDir);
    }
    await sleep(Math.random() * 20);
  }
  throw unavailable(`${pairingFile(stateDir)} could not be written. Check that its folder is writable.`);
}
