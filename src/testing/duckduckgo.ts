import { createHash } from "node:crypto";
import { sleep } from "../core/util/time.js";
import type { Challenges } from "./challenges.js";
import * as pages from "./duckduckgo-pages.js";
import { type Html, href, html, json, page } from "./html.js";
import { modeSchema } from "./options.js";
import { changedMarkup, PAGE_SIZE } from "./results.js";
import type { Scenario } from "./scenario.js";
import { numberParam, type Reply, type Route, type Visit } from "./server.js";
import type { MockMode } from "./types.js";

const BLOCK_PAGE = "/static-pages/418.html";
const BANG = /(^|\s)![a-z]|^\\/i;

/** The token that later pages must bring. As the real one, it is tied to the query and the user agent. */
function vqdOf({ request }: Visit): string {
  const hash = createHash("sha256").update(`${request.params.q} ${request.headers["user-agent"]}`);
  return `4-${hash.digest("hex").slice(0, 32)}`;
}

export function duckDuckGoRoute(scenario: Scenario, challenges: Challenges): Route {
  async function begin(visit: Visit): Promise<MockMode> {
    const offset = numberParam(visit, "s");
    const mode = await scenario.search(visit, offset);
    if (offset === 0 || visit.request.params.vqd === vqdOf(visit)) return mode;
    visit.request.mode = "blocked";
    return "blocked";
  }

  function draw(visit: Visit, mode: MockMode, layout: (content: pages.DuckDuckGoPage) => Html): Reply {
    const { drawn: _drawn, ...params } = visit.request.params;
    const offset = numberParam(visit, "s");
    const listing = scenario.listing(params.q ?? "", offset, mode);
    if (mode === "changed_markup") return { body: changedMarkup(listing) };
    const s = offset + PAGE_SIZE;
    const next = {
      ...params,
      s,
      nextParams: "",
      v: "l",
      o: "json",
      dc: s + 1,
      api: "d.js",
      vqd: vqdOf(visit),
    };
    return { body: layout({ ...listing, origin: visit.origin, next: listing.hasNext ? next : undefined }) };
  }

  /** A challenge that, once solved, gives this request's address to `load`, a function in the page. */
  function challenge(visit: Visit, load: Html): Html {
    const { drawn: _drawn, ...params } = visit.request.params;
    const again = html`${load}(${json(href(visit.request.path, params))})`;
    return pages.anomalyModal(challenges.widget(challenges.open(visit), again));
  }

  async function plainSite(visit: Visit, layout: (content: pages.DuckDuckGoPage) => Html): Promise<Reply> {
    const mode = await begin(visit);
    if (mode === "blocked") return { status: 403, body: page("Forbidden", html`<h1>Forbidden</h1>`) };
    if (mode !== "challenge") return offSite(visit) ?? draw(visit, mode, layout);
    const form = html`<form id="challenge-form" action="/anomaly.js" method="POST">${challenge(visit, html`location.replace`)}</form>`;
    return { status: 202, body: page("DuckDuckGo", form) };
  }

  async function scriptSite(visit: Visit): Promise<Reply> {
    const { params } = visit.request;
    const mode = await begin(visit);
    if (mode === "blocked") return { location: BLOCK_PAGE };
    if (mode === "changed_markup") return draw(visit, mode, pages.drawnResults);
    return (
      offSite(visit) ?? { body: pages.shellPage(params.q ?? "", href("/d.js", { ...params, drawn: mode })) }
    );
  }

  /** The first page's results belong to the search that loaded the shell, whose mode `drawn` carries. */
  async function lateResults(visit: Visit): Promise<Reply> {
    const mode = modeSchema.safeParse(visit.request.params.drawn).data ?? (await begin(visit));
    await sleep(scenario.options.duckduckgo?.lateMs ?? 50, visit.signal);
    if (mode === "blocked") return { location: BLOCK_PAGE };
    return mode === "challenge"
      ? { body: challenge(visit, html`load`) }
      : draw(visit, mode, pages.drawnResults);
  }

  function offSite({ request }: Visit): Reply | undefined {
    return BANG.test(request.params.q ?? "") ? { location: `${scenario.siteUrl}/bang` } : undefined;
  }

  return (visit) => {
    const { request } = visit;
    switch (request.path.replace(/(?<=.)\/$/, "")) {
      case "/":
        if (request.params.q) return scriptSite(visit);
        return { body: page("DuckDuckGo", html`<form action="/"><input name="q"></form>`) };
      case "/d.js":
        return lateResults(visit);
      case "/html":
        return plainSite(visit, pages.htmlPage);
      case "/lite":
        return plainSite(visit, pages.litePage);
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
