export type { ToolClient } from "../tools/client.js";
export type { ToolOptions } from "../tools/toolbox.js";
export { type HttpServer, type ServedClient, serveHttp } from "./http.js";
export type { HttpServerOptions, ServerOptions } from "./options.js";
export { type StdioServer, serveStdio } from "./stdio.js";
