import { searchSet } from "../../tools/search/set.js";
import type { Dialect } from "./dialect.js";

/** Each search tool at its own name. localvily's scripts read a failure from the body of a 200. */
export const localvily: Dialect = {
  endpoints: searchSet,
  route(path, { q, ...parameters }) {
    const token = /^resume\/(.*)/.exec(path)?.[1];
    return { name: token ? "resume" : path, args: { query: q, resume_token: token, ...parameters } };
  },
  failureStatus: 200,
};
