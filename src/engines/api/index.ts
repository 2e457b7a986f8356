export type { ApiEngineOptions } from "./api-engine.js";
export { brave } from "./brave.js";
export { type SearxngOptions, searxng } from "./searxng.js";
export { serper } from "./serper.js";
export { tavily } from "./tavily.js";
