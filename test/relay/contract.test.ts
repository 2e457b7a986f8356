import { type Driver, relay } from "searchwright";
import { driverContract } from "../support/driver-contract.js";
import { sharedChrome } from "./support.js";

const chrome = sharedChrome();

/** The suite has a state folder of its own, while the pairing is in the browser's. */
function pairedRelay(): Driver {
  const driver = relay({ port: chrome.port });
  return { ...driver, open: (options) => driver.open({ ...options, stateDir: chrome.stateDir }) };
}

driverContract("relay", pairedRelay, { bytes: true, request: true, styles: true });
