export { type RelayOptions, relay } from "./relay.js";
