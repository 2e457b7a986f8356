import { bing } from "./bing/index.js";
import { duckduckgo } from "./duckduckgo/index.js";
import { google } from "./google/index.js";
import { yahoo } from "./yahoo/index.js";

export type { EngineOptions } from "./options.js";
export { bing, duckduckgo, google, yahoo };

/** The factory of each built-in page engine, by name. */
export const BUILT_IN_ENGINES = { google, duckduckgo, bing, yahoo };
