import { type Html, hiddenInputs, href, html, page } from "./html.js";
import {
  breadcrumb,
  changedMarkup,
  dateText,
  type Listing,
  PAGE_SIZE,
  relatedTo,
  topicOf,
  withAds,
} from "./results.js";
import type { Scenario } from "./scenario.js";
import { localTarget, type MockCall, type MockReply, type MockRoute, numberParam } from "./server.js";
import type { MockResult } from "./types.js";

const VISITOR_COOKIE = "YBV=mock";
const VISITOR_PATH = "/_bv/v.gif";
const CONSENT_PATH = "/v2/collectConsent";

function row({ title, url, snippet, date }: MockResult, wrapper: string): Html {
  return html`<li><div class="dd algo algo-sr"><div class="compTitle">
    <a href="${wrapper}/RV=2/RU=${encodeURIComponent(url)}/RK=2/RS=mock"><div>${breadcrumb(url)}</div><h3 class="title"><span>${title}</span></h3></a></div>
    <div class="compText"><p>${date && html`<span class="fc-smoke">${dateText(date)} · </span>`}${snippet}</p></div></div></li>`;
}

function resultList(
  { query, results, page, hasNext }: Listing,
  { origin, request }: MockCall,
  siteUrl: string,
): Html {
  if (results.length === 0)
    return html`<div class="zrp"><p>We did not find results for: <b>${query}</b>.</p></div>`;
  const ad = {
    title: `Advert: buy ${topicOf(query)}`,
    url: `${siteUrl}/advert`,
    snippet: "A made-up offer.",
  };
  const rows = results.map((result) => row(result, `${origin}/_ylt=mock`));
  const related = relatedTo(query).map((p) => html`<td><a href="${href("/search", { p })}">${p}</a></td>`);
  const next = href("/search", { ...request.params, b: page * PAGE_SIZE + 1, pz: PAGE_SIZE });
  return html`<ol class="reg searchCenterMiddle">${withAds(rows, () => row(ad, `${origin}/cbclk2/mock`))}</ol>
    <div class="dd AlsoTry"><table><tr>${related}</tr></table></div>${hasNext && html`<a class="next" href="${next}">Next</a>`}`;
}

function consentPage(done: string): Html {
  return page(
    "Your privacy choices",
    html`<h1>This site uses cookies</h1><form method="post" action="${CONSENT_PATH}">${hiddenInputs({ done })}
      <button type="submit" name="agree" value="agree">Accept all</button>
      <button type="submit" name="reject" value="reject">Reject all</button></form>`,
  );
}

export function yahooRoute(scenario: Scenario): MockRoute {
  async function search(call: MockCall): Promise<MockReply> {
    const { params, headers } = call.request;
    const done = href("/search", params);
    // A first visit is sent for a cookie and back, and is no search yet.
    if (!headers.cookie?.includes(VISITOR_COOKIE))
      return { status: 307, location: href(VISITOR_PATH, { done }) };
    const offset = Math.max(0, numberParam(call, "b") - 1);
    const mode = await scenario.search(call, offset);
    if (mode === "blocked") return { status: 500 };
    if (mode === "consent") return { location: href(CONSENT_PATH, { done }) };
    const listing = scenario.listing(params.p ?? "", offset, mode);
    if (mode === "changed_markup") return { body: changedMarkup(listing) };
    const list = resultList(listing, call, scenario.siteUrl);
    return {
      body: page(
        `${listing.query} - Yahoo Search Results`,
        html`${searchBox(listing.query)}<div id="web">${list}</div>`,
      ),
    };
  }

  return (call) => {
    const { request } = call;
    const done = localTarget(call, request.params.done);
    switch (request.path) {
      case "/":
        return { body: page("Yahoo Search", searchBox("")) };
      case "/search":
        return search(call);
      case VISITOR_PATH:
        return { status: 307, location: done, cookie: `${VISITOR_COOKIE}; Path=/; HttpOnly` };
      case CONSENT_PATH:
        if (request.method === "GET") return { body: consentPage(done) };
        return { ...scenario.consent(call, "reject" in request.params), status: 303, location: done };
      default:
        return followLink(call);
    }
  };
}

function searchBox(query: string): Html {
  return html`<form action="/search"><input name="p" value="${query}"></form>`;
}

function followLink({ request }: MockCall): MockReply | undefined {
  const target = /\/RU=([^/]+)/.exec(request.path)?.[1];
  if (!target) return undefined;
  request.kind = request.path.startsWith("/cbclk") ? "ad" : "link";
  return { location: decodeURIComponent(target) };
}
