import { load } from "cheerio/slim";
import type { EngineResult, ParsedPage } from "../../core/engine.js";
import { isoDate, isoTime } from "../dates.js";
import { lineText } from "../dom.js";
import {
  definedOnly,
  type JsonObject,
  objectOf,
  parseObject,
  pictureUrl,
  pixelsOf,
  secondsOf,
  textOf,
} from "../fields.js";
import { destinationOf } from "../links.js";
import { trimMarkup } from "../markup.js";
import { MAX_ROWS, parsedAs, resultsPage, type Serp } from "../page.js";
import { type FeedCategory, nextFeedUrl } from "./feed-urls.js";

/** An item's own fields, with its link as written. Nothing if it is an item of another feed. */
type ItemReader = (item: JsonObject, page: Serp) => Omit<EngineResult, "title"> | undefined;

const READERS: Record<FeedCategory, ItemReader> = {
  news: readArticle,
  images: readPicture,
  videos: readVideo,
};

/** Reads a JSON feed. Nothing if the page is none, or came with a status that is not a plain success. */
export function parseFeed(page: Serp, category: FeedCategory): ParsedPage | undefined {
  // A browser shows and saves JSON inside a `pre` element.
  const json = page.html.trimStart();
  const { results: items, next } = parseObject(json.startsWith("{") ? json : page.$("pre").first().text());
  if (!Array.isArray(items) || page.status !== 200) return undefined;
  if (items.length === 0) return parsedAs("empty");
  const results = items
    .slice(0, MAX_ROWS)
    .map(objectOf)
    .flatMap((item) => {
      const fields = READERS[category](item, page);
      const destination = destinationOf(fields?.url, page);
      const title = textOf(item.title);
      return fields && destination && title !== "" ? [{ title, ...fields, ...destination }] : [];
    });
  return results.length > 0
    ? resultsPage(page, results, { nextUrl: nextFeedUrl(page, textOf(next)) })
    : parsedAs("unknown");
}

function readArticle(item: JsonObject, page: Serp): ReturnType<ItemReader> {
  if (!("excerpt" in item || "date" in item)) return undefined;
  return {
    url: textOf(item.url),
    snippet: lineText(
      load(trimMarkup(textOf(item.excerpt)).html)
        .root()
        .contents(),
    ),
    ...definedOnly({
      date: isoTime(item.date),
      dateText: textOf(item.relative_time),
      source: textOf(item.source),
      imageUrl: pictureUrl(item.image, page.url),
    }),
  };
}

/** A picture's `source` is the index that found it, not its publisher. */
function readPicture(item: JsonObject, page: Serp): ReturnType<ItemReader> {
  const imageUrl = pictureUrl(item.image, page.url);
  if (!imageUrl || "excerpt" in item) return undefined;
  return {
    url: textOf(item.url),
    snippet: "",
    imageUrl,
    ...definedOnly({
      thumbnailUrl: pictureUrl(item.thumbnail, page.url),
      width: pixelsOf(item.width),
      height: pixelsOf(item.height),
    }),
  };
}

function readVideo(item: JsonObject, page: Serp): ReturnType<ItemReader> {
  const { medium, large, small } = objectOf(item.images);
  const dateText = textOf(item.published);
  return {
    url: textOf(item.content),
    snippet: textOf(item.description),
    ...definedOnly({
      date: isoDate(dateText, page),
      dateText,
      source: textOf(item.publisher),
      thumbnailUrl: pictureUrl(medium || large || small, page.url),
      durationSeconds: secondsOf(item.duration),
    }),
  };
}
