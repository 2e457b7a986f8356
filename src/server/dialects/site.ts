import { siteSet } from "../../tools/site/set.js";
import type { Dialect } from "./dialect.js";

/** `/map` and `/crawl`, which answer as the search tools' routes do. */
export const site: Dialect = {
  endpoints: siteSet,
  route: (path, args) => ({ name: path, args }),
  failureStatus: 200,
};
