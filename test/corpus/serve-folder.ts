import { readFile } from "node:fs/promises";
import type { RequestListener } from "node:http";
import { extname, join } from "node:path";

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
  ".py": "text/plain; charset=utf-8",
};

/** The file that a static web server gives for a path below `/docs/`. */
export function fileAt(folder: string, path: string) {
  if (!path.startsWith("/docs/")) return undefined;
  return join(folder, decodeURIComponent(path.slice("/docs/".length)).replace(/(^|\/)$/, "$1index.html"));
}

/** Serves a folder at `/docs/`. */
export function serveFolder(folder: string, robots = ""): RequestListener {
  return async (request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://host");
    const file = fileAt(folder, pathname);
    const body = pathname === "/robots.txt" ? robots : file && (await readFile(file).catch(() => undefined));
    const type = TYPES[extname(file ?? pathname)] ?? "application/octet-stream";
    response.writeHead(body === undefined ? 404 : 200, { "content-type": type }).end(body);
  };
}
