import type { FeedCategory } from "../engines/duckduckgo/feed-urls.js";
import { href, html } from "./html.js";
import { thumbnailUrl } from "./pictures.js";
import { ageText, durationText, type Listing, PAGE_SIZE, topicOf } from "./results.js";
import type { MockCall } from "./server.js";
import type { MockResult } from "./types.js";

const ITEMS: Record<FeedCategory, (result: MockResult, origin: string) => object> = {
  news: ({ title, url, snippet, source, date }) => ({
    title,
    url,
    excerpt: html`${snippet}`.text,
    source,
    ...(date && { date: Date.parse(date) / 1000, relative_time: ageText(date) }),
  }),
  images: ({ title, url, imageUrl = url, width, height }, origin) => ({
    title,
    url,
    image: imageUrl,
    thumbnail: thumbnailUrl(origin, imageUrl),
    source: "Bing",
    width,
    height,
  }),
  videos: ({ title, url, snippet, source, date, durationSeconds }, origin) => ({
    title,
    content: url,
    description: snippet,
    publisher: source,
    published: date && `${date}T00:00:00.0000000`,
    duration: durationSeconds && durationText(durationSeconds),
    images: { medium: thumbnailUrl(origin, url) },
  }),
};

/** One part of a JSON feed. As on DuckDuckGo, the link to more pictures lacks the token. */
export function feedBody(
  { query, results, page, hasNext }: Listing,
  category: FeedCategory,
  { origin, request }: MockCall,
): { ads: object[]; results: object[]; next?: string } {
  const { vqd = "", ...params } = request.params;
  const next = href(request.path.slice(1), {
    ...params,
    s: page * PAGE_SIZE,
    ...(category !== "images" && { vqd }),
  });
  return {
    ads: [{ title: `Advert: buy ${topicOf(query)}`, url: `${origin}/y.js` }],
    results: results.map((result) => ITEMS[category](result, origin)),
    ...(hasNext && { next }),
  };
}
