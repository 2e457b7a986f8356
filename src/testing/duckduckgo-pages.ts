import { type Html, hiddenInputs, href, html, json, page } from "./html.js";
import { breadcrumb, dateText, type Listing, relatedTo, topicOf, withAds } from "./results.js";
import type { MockResult } from "./types.js";

/** All that a page of results is made from. */
export interface DuckDuckGoPage extends Listing {
  origin: string;
  /** The parameters that ask for the next page, if there is one. */
  next?: Record<string, string | number>;
}

function adResult({ origin, query }: DuckDuckGoPage): MockResult {
  const url = `${origin}/y.js?ad_domain=advert.example&ad_provider=mock`;
  return { title: `Advert: buy ${topicOf(query)}`, url, snippet: "A made-up offer." };
}

/** The page's rows, ads included. */
function rows(content: DuckDuckGoPage, row: (result: MockResult, isAd: boolean) => Html): Html[] {
  const organic = content.results.map((result) => row(result, false));
  return organic.length > 0 ? withAds(organic, () => row(adResult(content), true)) : [];
}

function redirectLink(origin: string, url: string): string {
  return `//${new URL(origin).host}/l/?uddg=${encodeURIComponent(url)}&rut=mock`;
}

function timestamp(date: string): string {
  return `${date}T00:00:00.0000000`;
}

function noResults(query: string): Html {
  return html`<div class="no-results__container result__title"><span class="no-results"><div class="no-results__message">
    <h1>No results found for <strong>${query}</strong></h1></div></span></div>`;
}

export function htmlPage(content: DuckDuckGoPage): Html {
  const { query, next, origin } = content;
  const block = (kind: string, body: Html): Html =>
    html`<div class="result results_links results_links_deep ${kind}"><div class="links_main links_deep result__body">${body}</div></div>`;
  const list = rows(content, ({ title, url, snippet, date }, isAd) =>
    block(
      isAd ? "result--ad" : "web-result",
      html`<h2 class="result__title"><a rel="nofollow" class="result__a" href="${redirectLink(origin, url)}">${title}</a></h2>
        <div class="result__extras"><div class="result__extras__url">
          <a class="result__url" href="${redirectLink(origin, url)}">${breadcrumb(url)}</a>
          ${date && html`<span>&nbsp; &nbsp; ${timestamp(date)}</span>`}
        </div></div>
        <a class="result__snippet" href="${redirectLink(origin, url)}">${snippet}</a>`,
    ),
  );
  const form = (label: string, fields: Record<string, string | number>): Html =>
    html`<div class="nav-link"><form action="/html/" method="post"><input type="submit" class="btn btn--alt" value="${label}">${hiddenInputs(fields)}</form></div>`;
  return page(
    `${query} at DuckDuckGo`,
    html`<form id="search_form" action="/html/" method="post"><input name="q" value="${query}"></form>
      <div class="serp__results"><div id="links" class="results">
      ${list.length > 0 ? list : block("web-result", noResults(query))}
      ${next && content.page > 1 && form("Previous", { ...next, s: 0, dc: -9 })}${next && form("Next", next)}</div></div>`,
    "body--html",
  );
}

export function litePage(content: DuckDuckGoPage): Html {
  const { query, next, origin } = content;
  const list = rows(content, ({ title, url, snippet, date }, isAd) => {
    const start = html`<tr${isAd && html` class="result-sponsored"`}><td>&nbsp;</td>`;
    return html`${start}<td><a rel="nofollow" href="${redirectLink(origin, url)}" class="result-link">${title}</a></td></tr>
      ${start}<td class="result-snippet">${snippet}</td></tr>
      ${start}<td><span class="link-text">${breadcrumb(url)}</span>${date && html` <span class="timestamp">${timestamp(date)}</span>`}</td></tr>
      <tr><td>&nbsp;</td><td>&nbsp;</td></tr>`;
  });
  return page(
    `${query} at DuckDuckGo`,
    html`<form action="/lite/" method="post"><input class="query" name="q" value="${query}"></form>
      ${list.length > 0 ? html`<table border="0">${list}</table>` : noResults(query)}
      ${next && html`<form class="next_form" action="/lite/" method="post"><input type="submit" class="navbutton" value="Next Page &gt;">${hiddenInputs(next)}</form>`}`,
  );
}

/** The JS site before its script has rendered the reply to `source`. */
export function shellPage(query: string, source: string): Html {
  const plain = href("/html/", { q: query });
  return page(
    `${query} at DuckDuckGo`,
    html`<div class="site-wrapper js-site-wrapper"><div id="header_wrapper" data-testid="header"><div id="react-search-form"></div></div>
      <div id="web_content_wrapper" class="content-wrap"><div id="react-layout"></div></div></div>
      <noscript><meta http-equiv="refresh" content="0;URL=${plain}"><div class="msg msg--noscript"><a href="${plain}">Go on without scripts</a></div></noscript>
      <script>async function load(source) {
        const reply = await fetch(source);
        if (reply.redirected) return location.replace(reply.url);
        const fragment = document.createRange().createContextualFragment(await reply.text());
        const list = document.querySelector(".react-results--main");
        const more = fragment.querySelector(".react-results--main");
        document.querySelector("#more-results, .anomaly-modal__mask")?.remove();
        if (list && more) {
          list.append(...more.children);
          list.after(...fragment.querySelectorAll("#more-results"));
        } else document.getElementById("react-layout").append(fragment);
      }
      load(${json(source)})</script>`,
    "body--serp",
  );
}

/** The tab of a category as it is served, with the token for its feed. */
export function tokenPage(query: string, vqd: string): Html {
  return page(
    `${query} at DuckDuckGo`,
    html`<div id="react-layout"></div><script>var vqd=${json(vqd)}</script>`,
  );
}

/** What the JS site's script renders. */
export function renderedResults(content: DuckDuckGoPage): Html {
  const { query, next } = content;
  const list = rows(content, ({ title, url, snippet, date }, isAd) => {
    return html`<li data-layout="${isAd ? "ad" : "organic"}"><article data-testid="${isAd ? "ad" : "result"}" data-nrn="result">
      <div><a href="${url}" data-testid="result-extras-url-link">${breadcrumb(url)}</a></div>
      <div><h2><a href="${url}" rel="noopener" data-testid="result-title-a"><span>${title}</span></a></h2></div>
      <div data-result="snippet"><div><span>${date && html`<span>${dateText(date)}</span>`}<span>${snippet}</span></span></div></div>
    </article></li>`;
  });
  const links = relatedTo(query).map((q) => html`<div><a href="${href("/", { q })}">${q}</a></div>`);
  const related = html`<li data-layout="related_searches">${links}</li>`;
  const nothing = html`<div data-testid="no-results"><p>No results found for <b>${query}</b></p></div>`;
  return html`<div data-testid="web-vertical"><section data-testid="mainline">
    ${list.length > 0 ? html`<ol class="react-results--main">${list}${content.page === 1 && related}</ol>` : nothing}
    ${next && html`<button type="button" id="more-results" data-source="${href("/d.js", next)}" onclick="this.disabled = true; load(this.dataset.source)">More results</button>`}
  </section></div>`;
}

export function anomalyModal(widget: Html): Html {
  return html`<div class="anomaly-modal__mask" data-testid="anomaly-modal" style="position:fixed;inset:0;padding:40px;background:#fff">
    <div class="anomaly-modal__modal"><div class="anomaly-modal__title">Bots use DuckDuckGo too.</div>
    <div class="anomaly-modal__description">Solve this to go on.</div><div class="anomaly-modal__puzzle">${widget}</div></div></div>`;
}
