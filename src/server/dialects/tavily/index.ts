import { askThePerson, messageForModel } from "../../../tools/search/wording.js";
import type { Dialect } from "../dialect.js";
import { extract } from "./extract.js";
import { search } from "./search.js";
import { crawl, map } from "./site.js";

/** Tavily's API under `/tavily`, so that its clients work with only their base URL changed. */
export const tavily: Dialect = {
  endpoints: {
    tools: [search, extract, map, crawl],
    isError: "never",
    async failure(error, _, call) {
      // Tavily's clients cannot resume a call, but after a solve the same request works.
      const message = error.resumeToken
        ? `Repeat this request afterwards. ${askThePerson(error, call)}`
        : messageForModel(error, call);
      return { value: { detail: { error: message, code: error.code } } };
    },
  },
  route: (path, args) => ({ name: path, args }),
  failureStatus: 503,
  statuses: { address_refused: 400 },
};
