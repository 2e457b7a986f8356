// Preloaded by offline.mjs. Every later import of "searchwright" resolves to this module.
import { register } from "node:module";
import { bing, SearchClient as Client, duckduckgo, google } from "searchwright";

const { baseUrls, ...options } = JSON.parse(process.env.OFFLINE_OPTIONS);

export class SearchClient extends Client {
  constructor() {
    const engines = [google, duckduckgo, bing].map((engine) => engine({ baseUrl: baseUrls[engine().name] }));
    super({ ...options, engines });
  }
}

const hooks = `export const resolve = (name, _context, next) =>
  next(name === "searchwright" ? ${JSON.stringify(import.meta.url)} : name);`;
register(`data:text/javascript,${encodeURIComponent(hooks)}`);
