import type { Category } from "../../core/engine.js";
import { webUrl } from "../../core/util/urls.js";
import type { Serp } from "../page.js";
import { buildRequest, type Periods } from "../request.js";

export type FeedCategory = Exclude<Category, "web">;

/** Each category's JSON feed, and the periods that it offers. */
export const FEEDS: Record<FeedCategory, { file: string; periods: Periods }> = {
  news: { file: "news.js", periods: { day: "d", week: "w", month: "m" } },
  images: {
    file: "i.js",
    periods: { day: "time:Day", week: "time:Week", month: "time:Month", year: "time:Year" },
  },
  videos: {
    file: "v.js",
    periods: { day: "publishedAfter:d", week: "publishedAfter:w", month: "publishedAfter:m" },
  },
};

/** The category that the URL of a tab or of a feed asks for. */
export function categoryAt(text: string): Category {
  const url = webUrl(text);
  const isAsked = (category: FeedCategory): boolean | undefined =>
    url?.searchParams.get("iar") === category || url?.pathname.endsWith(`/${FEEDS[category].file}`);
  return (Object.keys(FEEDS) as FeedCategory[]).find(isAsked) ?? "web";
}

/** The token that a feed demands. It belongs to one query and one user agent. */
export function tokenOf({ html }: Serp): string | undefined {
  return /\bvqd=["']?(\d-[\w-]{1,200})/.exec(html)?.[1];
}

/** The feed for the query and the filters in a tab's URL. */
export function firstFeedUrl(page: Serp, category: FeedCategory): string | undefined {
  const asked = (name: string): string | undefined => page.url.searchParams.get(name) || undefined;
  const [q, vqd, safeSearch = "-1"] = [asked("q"), tokenOf(page), asked("kp")];
  if (!q || !vqd) return undefined;
  const parameters = {
    q,
    o: "json",
    l: asked("kl"),
    // The image feed knows only on and off, and its -1, which elsewhere is moderate, means off.
    p: category === "images" ? (safeSearch === "-2" ? "-1" : "1") : safeSearch,
    ...(category === "news" ? { df: asked("df"), noamp: "1" } : { f: asked("iaf") }),
    vqd,
  };
  return buildRequest(new URL(FEEDS[category].file, page.url).href, parameters, []).url;
}

/** The feed's link to its next part, with what that leaves out of the present one's URL, such as the token. */
export function nextFeedUrl({ url }: Serp, next: string): string | undefined {
  const link = next ? webUrl(next, url) : undefined;
  if (link?.origin !== url.origin) return undefined;
  for (const [name, value] of url.searchParams)
    if (!link.searchParams.has(name)) link.searchParams.set(name, value);
  return link.href;
}
