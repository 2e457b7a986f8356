import type { Category } from "../core/engine.js";
import { sleep } from "../core/util/time.js";
import { CATEGORY_LISTS } from "./bing-categories.js";
import type { Challenges } from "./challenges.js";
import { type Html, href, html, json, page } from "./html.js";
import {
  breadcrumb,
  changedMarkup,
  dateText,
  type Listing,
  PAGE_SIZE,
  questionAbout,
  relatedTo,
  topicOf,
  withAds,
} from "./results.js";
import type { Scenario } from "./scenario.js";
import { type MockCall, type MockReply, type MockRoute, numberParam } from "./server.js";
import type { MockMode, MockResult } from "./types.js";

/** A solved challenge gives way to the results with no navigation. */
const SHOW_RESULTS = html`document.body.innerHTML = await (await fetch(location.href)).text()`;

const CONSENT_BANNER = html`<div id="bnp_container" style="position:fixed;inset:auto 0 0;padding:24px;background:#eee">
  <div id="bnp_cookie_banner" role="dialog">This site uses cookies.
  <button id="bnp_btn_accept" onclick="choose('accept')">Accept</button>
  <button id="bnp_btn_reject" onclick="choose('reject')">Reject</button></div></div>
  <script>function choose(choice) {
    navigator.sendBeacon("/bnp/consent?choice=" + choice);
    document.getElementById("bnp_container").style.display = "none";
  }</script>`;

/** What the provisional first answer holds in each such mode. */
const PROVISIONAL: Partial<Record<MockMode, MockMode>> = {
  provisional: "off_topic",
  provisional_empty: "empty",
};
const RELOAD_PATH = "/rp/reload.js";

/** As on Bing, an inline script sets the cookie and hides the results, and an external one reloads the page. */
function provisionalScripts(cookie: string): Html {
  return html`<script>document.cookie = ${json(cookie)};
    var t = document.getElementById("b_content"); t && (t.style.visibility = "hidden")</script>
    <script async src="${RELOAD_PATH}"></script>`;
}

function clickLink(origin: string, url: string): string {
  return `${origin}/ck/a?!&&p=mock&ptn=3&u=a1${Buffer.from(url).toString("base64url")}&ntb=1`;
}

function row(result: MockResult, index: number, origin: string): Html {
  const link = clickLink(origin, result.url);
  const sitelinks = html`<div class="b_deep"><ul class="b_vList"><li>
    <h3><a href="${clickLink(origin, `${result.url}/About`)}">Sitelink: About</a></h3><p>Another page of this site.</p></li></ul></div>`;
  return html`<li class="b_algo">
    <div class="b_tpcn"><a class="tilk" aria-label="Mock site" href="${link}"><div class="tptxt"><div class="tptt">Mock site</div>
      <div class="b_attribution"><cite>${breadcrumb(result.url)}</cite></div></div></a></div>
    <h2><a target="_blank" href="${link}">${result.title}</a></h2>
    <div class="b_caption"><p class="b_lineclamp2">
      ${result.date && html`<span class="news_dt">${dateText(result.date)}</span>&nbsp;· `}${result.snippet}
    </p></div>${index === 0 && sitelinks}</li>`;
}

function resultList(listing: Listing, { origin, request }: MockCall, siteUrl: string): Html {
  const { query, results } = listing;
  if (results.length === 0) {
    return html`<li class="b_no"><h1>There are no results for <strong>${query}</strong></h1></li>`;
  }
  const ad = html`<li class="b_ad"><ul><li><div class="sb_add sb_adTA">
    <h2><a href="${origin}/aclk?ld=mock">Advert: buy ${topicOf(query)}</a></h2>
    <div class="b_caption"><p><span class="b_adSlug">Sponsored</span> A made-up offer.</p></div></div></li></ul></li>`;
  const next = href("/search", { ...request.params, first: listing.page * PAGE_SIZE + 1, FORM: "PORE" });
  const rows = results.map((result, index) => row(result, index, origin));
  return html`${withAds(rows, () => ad)}
    <li class="b_ans"><h2>People also ask</h2><div class="df_alsoAskCard" data-tag="RelatedQnA.Item" data-query="${questionAbout(query)}"><div class="b_algo">
      <h2><a href="${clickLink(origin, `${siteUrl}/people-also-ask`)}">People also ask: an answer</a></h2></div></div></li>
    <li class="b_ans"><div class="b_rs">${relatedTo(query).map((q) => html`<div><a href="${clickLink(origin, href("/search", { q }))}">${q}</a></div>`)}</div></li>
    <li class="b_pag"><nav role="navigation"><ul class="sb_pagF">
      <li><a class="sb_pagS" aria-label="Page ${listing.page}">${listing.page}</a></li>
      ${listing.hasNext && html`<li><a class="sb_pagN" title="Next page" aria-label="Next page" href="${next}"><div class="sw_next">Next</div></a></li>`}
    </ul></nav></li>`;
}

function searchBox(query: string): Html {
  return html`<header id="b_header"><form id="sb_form" action="/search"><input id="sb_form_q" name="q" value="${query}"></form></header>`;
}

export function bingRoute(scenario: Scenario, challenges: Challenges): MockRoute {
  /** A part of an endless list has only its results, with no page around them. */
  async function search(call: MockCall, category: Category, isPart = false): Promise<MockReply> {
    const query = call.request.params.q ?? "";
    const offset = Math.max(0, numberParam(call, "first") - 1);
    const mode = await scenario.search(call, offset, category);
    const title = `${query} - Search`;
    if (mode === "blocked")
      return { status: 403, body: page("Forbidden", html`<h1>The request is blocked.</h1>`) };
    if (mode === "challenge") {
      const challenge = html`<div class="captcha"><div class="captcha_header">One last step</div>
        <div class="captcha_text">Solve this to go on.</div>
        <div class="checkbox"><div id="turnstile-widget">${challenges.widget(challenges.open(call), SHOW_RESULTS)}</div></div></div>`;
      return { body: page(title, html`${searchBox(query)}${challenge}`) };
    }
    const shown = PROVISIONAL[mode] ?? mode;
    const asked = scenario.listing(query, offset, shown, category);
    // Past the last page, Bing serves the first again.
    const listing = asked.results.length > 0 ? asked : scenario.listing(query, 0, shown, category);
    if (mode === "changed_markup") return { body: changedMarkup(listing) };
    const list =
      category === "web" || listing.results.length === 0
        ? html`<ol id="b_results">${resultList(listing, call, scenario.siteUrl)}</ol>`
        : CATEGORY_LISTS[category](listing, call, shown);
    if (isPart) return { body: list };
    const body = html`${searchBox(query)}
      <div id="b_content"><main aria-label="Search Results">${list}</main></div>
      ${(mode === "consent" || mode === "consent_overlay") && CONSENT_BANNER}
      ${mode in PROVISIONAL && provisionalScripts(scenario.grant(call, "known"))}`;
    return { body: page(title, body) };
  }

  async function reloadScript(call: MockCall): Promise<MockReply> {
    await sleep(scenario.delayMs(call), call.signal);
    return { type: "text/javascript", body: html`location.replace(location.href + "&rdr=1&rdrig=MOCK")` };
  }

  return (call) => {
    const { request } = call;
    switch (request.path) {
      case "/":
        return { body: page("Bing", searchBox("")) };
      case "/search":
        return search(call, "web");
      case "/news/search":
        return search(call, "news");
      case "/news/infinitescrollajax":
        return search(call, "news", true);
      case "/images/search":
        return search(call, "images");
      case "/images/async":
        return search(call, "images", true);
      case "/videos/search":
        return search(call, "videos");
      case "/videos/asyncv2":
        return search(call, "videos", true);
      case RELOAD_PATH:
        return reloadScript(call);
      case "/ck/a":
        request.kind = "link";
        return { location: Buffer.from(request.params.u?.slice(2) ?? "", "base64url").toString() };
      case "/aclk":
        request.kind = "ad";
        return { location: `${scenario.siteUrl}/advert` };
      case "/bnp/consent":
        return scenario.consent(call, request.params.choice === "reject");
      default:
        return undefined;
    }
  };
}
