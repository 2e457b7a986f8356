import { createHash } from "node:crypto";
import { sleep } from "../core/util/time.js";
import type { FeedCategory } from "../engines/duckduckgo/feed-urls.js";
import type { Challenges } from "./challenges.js";
import { feedBody } from "./duckduckgo-feeds.js";
import * as pages from "./duckduckgo-pages.js";
import { type Html, href, html, json, page } from "./html.js";
import { modeSchema } from "./options.js";
import { changedMarkup, PAGE_SIZE } from "./results.js";
import type { Scenario } from "./scenario.js";
import { type MockCall, type MockReply, type MockRoute, numberParam } from "./server.js";
import type { MockMode } from "./types.js";

const BLOCK_PAGE = "/static-pages/418.html";
const FORBIDDEN: MockReply = { status: 403, body: page("Forbidden", html`<h1>Forbidden</h1>`) };
const FEED_CATEGORIES = ["news", "images", "videos"] as const;
const FIXED_FIELDS = { nextParams: "", v: "l", o: "json", api: "d.js" };
const BANG = /(^|\s)![a-z]|^\\/i;

/** The token that pagination requests must send. Like the real one, it is tied to the query and the user agent. */
function vqdOf({ request }: MockCall): string {
  const hash = createHash("sha256").update(`${request.params.q} ${request.headers["user-agent"]}`);
  return `4-${hash.digest("hex").slice(0, 32)}`;
}

export function duckDuckGoRoute(scenario: Scenario, challenges: Challenges): MockRoute {
  async function begin(call: MockCall): Promise<MockMode> {
    const offset = numberParam(call, "s");
    const mode = await scenario.search(call, offset);
    if (offset === 0 || call.request.params.vqd === vqdOf(call)) return mode;
    call.request.mode = "blocked";
    return "blocked";
  }

  function resultsReply(
    call: MockCall,
    mode: MockMode,
    layout: (content: pages.DuckDuckGoPage) => Html,
  ): MockReply {
    const { shellMode: _shellMode, ...params } = call.request.params;
    const offset = numberParam(call, "s");
    const listing = scenario.listing(params.q ?? "", offset, mode);
    if (mode === "changed_markup") return { body: changedMarkup(listing) };
    const s = offset + PAGE_SIZE;
    const next = { ...params, ...FIXED_FIELDS, s, dc: s + 1, vqd: vqdOf(call) };
    return { body: layout({ ...listing, origin: call.origin, next: listing.hasNext ? next : undefined }) };
  }

  /** A challenge that, once solved, gives this request's URL to `load`, a function in the page. */
  function challenge(call: MockCall, load: Html): Html {
    const { shellMode: _shellMode, ...params } = call.request.params;
    const again = html`${load}(${json(href(call.request.path, params))})`;
    return pages.anomalyModal(challenges.widget(challenges.open(call), again));
  }

  async function plainSite(
    call: MockCall,
    layout: (content: pages.DuckDuckGoPage) => Html,
  ): Promise<MockReply> {
    const mode = await begin(call);
    if (mode === "blocked") return FORBIDDEN;
    if (mode !== "challenge") return offSite(call) ?? resultsReply(call, mode, layout);
    const form = html`<form id="challenge-form" action="/anomaly.js" method="POST">${challenge(call, html`location.replace`)}</form>`;
    return { status: 202, body: page("DuckDuckGo", form) };
  }

  async function scriptSite(call: MockCall): Promise<MockReply> {
    const { params } = call.request;
    const category = FEED_CATEGORIES.find((name) => name === params.iar);
    if (category) return categoryTab(call, category);
    const mode = await begin(call);
    if (mode === "blocked") return { location: BLOCK_PAGE };
    if (mode === "changed_markup") return resultsReply(call, mode, pages.renderedResults);
    return (
      offSite(call) ?? {
        body: pages.shellPage(params.q ?? "", href("/d.js", { ...params, shellMode: mode })),
      }
    );
  }

  /** The first page's results belong to the search that loaded the shell, whose mode `shellMode` carries. */
  async function lateResults(call: MockCall): Promise<MockReply> {
    const mode = modeSchema.safeParse(call.request.params.shellMode).data ?? (await begin(call));
    await sleep(scenario.options.duckduckgo?.lateMs ?? 50, call.signal);
    if (mode === "blocked") return { location: BLOCK_PAGE };
    return mode === "challenge"
      ? { body: challenge(call, html`load`) }
      : resultsReply(call, mode, pages.renderedResults);
  }

  /** The token carries the search's mode to its first feed request, which is no search of its own. */
  async function categoryTab(call: MockCall, category: FeedCategory): Promise<MockReply> {
    const mode = await scenario.search(call, 0, category);
    if (mode === "challenge") return { body: page("DuckDuckGo", challenge(call, html`location.replace`)) };
    return offSite(call) ?? { body: pages.tokenPage(call.request.params.q ?? "", `${vqdOf(call)}-${mode}`) };
  }

  /** As on DuckDuckGo, a feed is refused without its token, or without the site's own page as the referrer. */
  async function feed(call: MockCall, category: FeedCategory): Promise<MockReply> {
    const { params, headers } = call.request;
    const offset = numberParam(call, "s");
    const firstMode = modeSchema.safeParse(params.vqd?.replace(`${vqdOf(call)}-`, "")).data;
    const mode = offset > 0 ? await scenario.search(call, offset, category) : firstMode;
    if (!mode || !firstMode || mode === "blocked" || !headers.referer?.startsWith(call.origin))
      return FORBIDDEN;
    if (mode === "challenge")
      return { status: 202, body: page("DuckDuckGo", challenge(call, html`location.replace`)) };
    const listing = scenario.listing(params.q ?? "", offset, mode, category);
    const body = feedBody(listing, category, call);
    return {
      type: "application/json",
      body: json(mode === "changed_markup" ? { items: body.results } : body),
    };
  }

  function offSite({ request }: MockCall): MockReply | undefined {
    return BANG.test(request.params.q ?? "") ? { location: `${scenario.siteUrl}/bang` } : undefined;
  }

  return (call) => {
    const { request } = call;
    switch (request.path.replace(/(?<=.)\/$/, "")) {
      case "/":
        if (request.params.q) return scriptSite(call);
        return { body: page("DuckDuckGo", html`<form action="/"><input name="q"></form>`) };
      case "/d.js":
        return lateResults(call);
      case "/news.js":
        return feed(call, "news");
      case "/i.js":
        return feed(call, "images");
      case "/v.js":
        return feed(call, "videos");
      case "/html":
        return plainSite(call, pages.htmlPage);
      case "/lite":
        return plainSite(call, pages.litePage);
      case "/l":
        request.kind = request.params.uddg?.includes("/y.js?") ? "ad" : "link";
        return { location: request.params.uddg };
      case "/y.js":
        request.kind = "ad";
        return { location: `${scenario.siteUrl}/advert` };
      case BLOCK_PAGE:
        return { status: 418, body: page("DuckDuckGo", html`<p>Something went wrong.</p>`) };
      default:
        return undefined;
    }
  };
}
