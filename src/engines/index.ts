import { bing } from "./bing/index.js";
import { duckduckgo } from "./duckduckgo/index.js";
import { google } from "./google/index.js";

export type { EngineOptions } from "./options.js";
export { bing, duckduckgo, google };

/** The factory of each built-in engine by name, in the default order of preference. */
export const BUILT_IN_ENGINES = { google, duckduckgo, bing };
