import { type Driver, relay } from "searchwright";
import { afterAll, beforeAll } from "vitest";
import { driverContract } from "../support/driver-contract.js";
import { Chrome } from "./chrome.js";

const chrome = new Chrome();
beforeAll(async () => void (await chrome.setUp()));
afterAll(() => chrome.close());

/** The suite has a state folder of its own, while the pairing is in the browser's. */
function pairedRelay(): Driver {
  const driver = relay({ port: chrome.port });
  return { ...driver, open: (options) => driver.open({ ...options, stateDir: chrome.stateDir }) };
}

driverContract("relay", pairedRelay, { bytes: true, request: true, styles: true });
