import type { Command } from "../command.js";

/** In the order of the help. A module is loaded only to be run, so no command waits for another's imports. */
export const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  search: () => import("./search.js"),
  fetch: () => import("./fetch.js"),
  map: () => import("./map.js"),
  crawl: () => import("./crawl.js"),
  parse: () => import("./parse.js"),
  login: () => import("./login.js"),
  doctor: () => import("./doctor.js"),
  install: () => import("./install.js"),
  mcp: () => import("./mcp.js"),
  serve: () => import("./serve.js"),
  extension: () => import("./extension.js"),
};
