export { bing } from "./bing/index.js";
export { duckduckgo } from "./duckduckgo/index.js";
export { google } from "./google/index.js";
export type { EngineOptions } from "./options.js";
