// Preloaded by offline.mjs. Every later import of "searchwright" resolves to this module.
import { register } from "node:module";
import * as real from "searchwright";

const { baseUrls, ...options } = JSON.parse(process.env.OFFLINE_OPTIONS);

export class SearchClient extends real.SearchClient {
  constructor() {
    const engines = Object.entries(baseUrls).map(([name, baseUrl]) => real[name]({ baseUrl }));
    super({ ...options, engines });
  }
}

const hooks = `export const resolve = (name, _context, next) =>
  next(name === "searchwright" ? ${JSON.stringify(import.meta.url)} : name);`;
register(`data:text/javascript,${encodeURIComponent(hooks)}`);
