import type { EngineResult } from "../../core/engine.js";
import { webUrl } from "../../core/util/urls.js";
import { isoDate } from "../dates.js";
import { type DomElement, lineText, type Selection } from "../dom.js";
import { definedOnly, parseObject, pictureUrl, pixelsOf, secondsOf, textOf } from "../fields.js";
import { destinationOf } from "../links.js";
import { MAX_ROWS, type PageResults, type Serp } from "../page.js";
import { isKeyword, matcherOf, wordsOf } from "../terms.js";
import { continuationUrl, offsetOf } from "./request.js";
import { isAd } from "./results.js";

const VIDEOS_PER_PART = 35;

/** The tiles of the image page, or of a further part of its list. */
export function readBingImages(page: Serp): PageResults {
  const results = readTiles(page, 'a.iusc, a[m*="murl"]', readPicture);
  const next = page.$('[data-nexturl]:not([data-nexturl=""])').last().attr("data-nexturl");
  const link = next ? webUrl(next, page.url) : undefined;
  if (link?.origin !== page.url.origin) {
    return {
      results,
      offTopic: isDecoy(page, results) ? "The page has one picture, unrelated to the query." : undefined,
    };
  }
  // Bing's own link can lack the market and the safe search level, which its page keeps in cookies.
  for (const [name, value] of page.url.searchParams) {
    if (/^(?:setlang|mkt|adlt|qft)$/.test(name) && !link.searchParams.has(name))
      link.searchParams.set(name, value);
  }
  return { results, nextUrl: link.href };
}

/** The tiles of the video page, or of a further part of its list. */
export function readBingVideos(page: Serp): PageResults {
  const results = readTiles(page, ".mc_vtvc, [mmeta]", readVideo);
  const extra = { async: "content", count: String(VIDEOS_PER_PART) };
  return {
    results,
    nextUrl: continuationUrl(page.url, "asyncv2", Math.min(results.length, VIDEOS_PER_PART), extra),
  };
}

function readTiles(
  page: Serp,
  selector: string,
  read: (tile: Selection, page: Serp) => EngineResult | undefined,
): EngineResult[] {
  const tiles = page
    .$<DomElement, string>(selector)
    .toArray()
    .slice(0, MAX_ROWS)
    .map((tile) => page.$(tile));
  return tiles.filter((tile) => !isAd(tile)).flatMap((tile) => read(tile, page) ?? []);
}

function readPicture(tile: Selection, page: Serp): EngineResult | undefined {
  const data = parseObject(tile.attr("m"));
  const destination = destinationOf(textOf(data.purl), page);
  const imageUrl = pictureUrl(data.murl, page.url);
  const title =
    textOf(data.t) || textOf(tile.closest(".iuscp").find(".inflnk").attr("aria-label")) || textOf(data.desc);
  if (!destination || !imageUrl || title === "") return undefined;
  const size = webUrl(tile.attr("href") ?? "", page.url)?.searchParams;
  const description = textOf(data.desc);
  return {
    title,
    ...destination,
    snippet: description === title ? "" : description,
    imageUrl,
    ...definedOnly({
      thumbnailUrl: pictureUrl(data.turl, page.url),
      width: pixelsOf(size?.get("expw")),
      height: pixelsOf(size?.get("exph")),
    }),
  };
}

/** The visible link leads to Bing's own player, so the URL is taken from the tile's data. */
function readVideo(tile: Selection, page: Serp): EngineResult | undefined {
  const data = { ...parseObject(tile.attr("mmeta")), ...parseObject(tile.find("[vrhm]").attr("vrhm")) };
  const destination = destinationOf(
    textOf(data.murl) || textOf(data.pgurl) || tile.find("[ourl]").attr("ourl"),
    page,
  );
  const title = textOf(data.vt) || lineText(tile.find(".mc_vtvc_title").first());
  if (!destination || title === "") return undefined;
  const dateText = lineText(tile.find(".meta_pd_content").first());
  return {
    title,
    ...destination,
    snippet: "",
    ...definedOnly({
      date: isoDate(dateText, page),
      dateText,
      source: lineText(tile.find(".mc_vtvc_meta_row > span:first-child:not([class])").first()),
      thumbnailUrl: pictureUrl(data.turl, page.url),
      durationSeconds: secondsOf(data.du),
    }),
  };
}

/** Bing can refuse an image search silently, with a list of one picture. A rare query's one match has its words. */
function isDecoy({ $, url }: Serp, [picture, ...others]: EngineResult[]): boolean {
  if (!picture || others.length > 0 || offsetOf(url) > 0) return false;
  const words = wordsOf(url.searchParams.get("q") ?? $('input[name="q"]').attr("value") ?? "");
  const terms = words.some(isKeyword) ? words.filter(isKeyword) : words;
  const has = matcherOf(`${picture.title} ${picture.snippet} ${picture.url}`.slice(0, 3000));
  return terms.length > 0 && terms.filter(has).length * 2 <= terms.length;
}
