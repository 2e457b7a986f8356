import type { PageEngine, SearchEngine } from "./engine.js";

export function isPageEngine(engine: SearchEngine): engine is PageEngine {
  return "parse" in engine && "request" in engine;
}
