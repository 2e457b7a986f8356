import type { ApiEngine, EngineResult } from "../../core/engine.js";
import { distinctTexts } from "../features.js";
import { type JsonObject, pixelsOf, secondsOf, textOf } from "../fields.js";
import { languageCode, timeFilter } from "../google/request.js";
import { withDomains } from "../request.js";
import { type ApiEngineOptions, type ApiProvider, type ApiQuery, createApiEngine } from "./api-engine.js";
import { dateOf, listOf, rowOf } from "./rows.js";

const PAGE_SIZE = 10;

const provider: ApiProvider = {
  name: "serper",
  origin: "https://google.serper.dev",
  categories: ["web", "news", "images", "videos"],
  pacing: { minGapMs: 0, burst: 5, refillMs: 200, cooldownMs: 5000 },
  keyHeader: (apiKey) => ({ "x-api-key": apiKey }),
  pages: ({ limit }) => Math.ceil(limit / PAGE_SIZE),
  request(options, page) {
    const { query, category, region, language, freshness, safeSearch } = options;
    return {
      path: category === "web" ? "/search" : `/${category}`,
      body: {
        q: withDomains(query, options),
        page: page + 1,
        gl: region?.toLowerCase(),
        hl: language && languageCode(language).toLowerCase(),
        tbs: freshness && timeFilter(freshness),
      },
      unsupported: [
        safeSearch && safeSearch !== "off" && "Serper documents no safe search, so it was ignored.",
      ],
    };
  },
  read(body, query) {
    const rows = listOf(body[query.category === "web" ? "organic" : query.category]);
    const texts = (list: unknown, field: string): string[] | undefined =>
      distinctTexts(listOf(list)?.map((entry) => textOf(entry[field])) ?? []);
    return (
      rows && {
        results: rows.map((row) => resultOf(row, query)),
        related: texts(body.relatedSearches, "query"),
        questions: texts(body.peopleAlsoAsk, "question"),
      }
    );
  },
  // A spent account is a 400 that only its message tells from a bad request.
  readFailure({ message }, status) {
    if (/not enough credits/i.test(textOf(message))) return { detail: message, code: "quota_exceeded" };
    return { detail: message, code: status === 403 ? "invalid_api_key" : undefined };
  },
};

/** Serper's API for Google's web, news, image and video results. */
export function serper(options: ApiEngineOptions): ApiEngine {
  return createApiEngine(provider, options);
}

function resultOf(row: JsonObject, { category, language }: ApiQuery): EngineResult {
  const values = { title: row.title, url: row.link, snippet: row.snippet };
  const date = dateOf(undefined, row.date, language);
  if (category === "web") return rowOf(values, date);
  const source = textOf(row.source);
  if (category !== "images") {
    return rowOf(values, {
      ...date,
      source,
      thumbnailUrl: textOf(row.imageUrl),
      durationSeconds: secondsOf(row.duration),
    });
  }
  return rowOf(values, {
    source,
    imageUrl: textOf(row.imageUrl),
    thumbnailUrl: textOf(row.thumbnailUrl),
    width: pixelsOf(row.imageWidth),
    height: pixelsOf(row.imageHeight),
  });
}
