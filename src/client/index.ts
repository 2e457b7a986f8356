export type { PacingOptions } from "../pacing/options.js";
export { SearchClient } from "./search-client.js";
export { type StormInput, type StormSource, toStorm } from "./storm.js";
