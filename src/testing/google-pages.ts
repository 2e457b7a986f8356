import { type Html, hiddenInputs, href, html, json, page } from "./html.js";
import {
  ageText,
  breadcrumb,
  dateText,
  type Listing,
  questionAbout,
  relatedTo,
  topicOf,
  withAds,
} from "./results.js";
import type { MockResult } from "./types.js";

/** Makes the links that a page has for a destination. */
export interface LinkMaker {
  result(url: string): string;
  /** The link in the page's script data. */
  inline(url: string): string;
  ad(url: string): string;
}

/** All that a page of results is made from. */
interface GooglePage extends Listing {
  links: LinkMaker;
  siteUrl: string;
  next?: string;
  /** A dialog that covers the page. */
  overlay?: Html;
  /** Whether a page without results says so in words. */
  hasNotice: boolean;
  isNews: boolean;
}

/** The index of the link in a record of the page's script data. */
const INLINE_LINK_INDEX = 17;

function frame({ query, overlay }: GooglePage, body: Html): Html {
  return page(
    `${query} - Google Search`,
    html`<form action="/search" role="search"><input name="q" value="${query}"></form>${body}${overlay}`,
  );
}

function noMatch(query: string): Html {
  return html`<p aria-level="3" role="heading">Your search - <span><em>${query}</em></span> - did not match any documents.</p>
    <p>Suggestions:</p><ul><li>Try other words.</li><li>Try fewer words.</li></ul>`;
}

function googleAd({ links, query, siteUrl }: GooglePage): Html {
  return html`<div data-text-ad="1" data-ta-slot="0"><span>Sponsored</span><div class="v5yQqb">
    <a class="sVXRqc" data-pcu="${siteUrl}/" href="${links.ad(`${siteUrl}/advert`)}">
    <div aria-level="3" role="heading"><span>Advert: buy ${topicOf(query)}</span></div></a></div>
    <div class="p4wth">A made-up offer.</div></div>`;
}

function desktopResult(result: MockResult, index: number, links: LinkMaker): Html {
  const link = links.result(result.url);
  const ping = link.startsWith("/goto?") && html` ping="/url?sa=t&amp;source=web&amp;${link.slice(6)}"`;
  const sitelinks = ["About", "Contact"].map(
    (
      name,
    ) => html`<tr class="mslg"><td><h3><a class="l" href="${links.result(`${result.url}/${name}`)}">Sitelink: ${name}</a></h3>
      <div class="zz3gNc">Another page of this site.</div></td></tr>`,
  );
  return html`<div class="MjjYud"><div class="A6K0A" data-rpos="${index}">
    <div${result.video && html` data-curl="${result.url}"`} jscontroller="SC7lYd" class="wHYlTd tF2Cxc" lang="en" data-hveid="CA${index}QAA"><div class="N54PNb" data-snc="r${index}">
      <div class="kb0PBd" data-snf="x5WNvb" data-snhf="0"><div class="yuRUbf"><div class="b8lM7">
        <span class="V9tjod"><a jsname="UWckNb" class="zReHs" href="${link}"${ping}>
          <h3 class="LC20lb">${result.title}</h3>
          <div class="notranslate"><div><span class="VuuXrf">Mock site</span></div>
          <div class="byrV5b"><cite role="text">${breadcrumb(result.url)}</cite></div></div>
        </a></span>
        <div class="B6fmyf"><div jsdata="l7Bhpb;_;mock${index}"></div></div>
      </div></div></div>
      <div class="kb0PBd" data-snf="nke7rc" data-sncf="1"><div class="VwiC3b" style="-webkit-line-clamp:2">
        ${result.date && html`<span class="YrbPuc"><span>${dateText(result.date)}</span> — </span>`}
        <span>${result.snippet}</span>
        ${index === 2 && html`<a class="vzmbzf" href="${links.result(`${result.url}#:~:text=made`)}"><span>Read more</span></a>`}
      </div></div>
    </div></div>
    ${index === 0 && html`<table class="jmjoTe" role="group"><tbody>${sitelinks}</tbody></table>`}
  </div></div>`;
}

function peopleAlsoAsk({ links, query, siteUrl }: GooglePage): Html {
  const question = questionAbout(query);
  return html`<div class="MjjYud"><div data-initq="${query}"><div role="heading" aria-level="2">People also ask</div>
    <div class="wQiwMc related-question-pair" data-q="${question}">
      <div role="button" aria-expanded="false" aria-controls="answer"><span>${question}</span></div>
      <div id="answer" style="display:none"><div class="tF2Cxc"><div class="yuRUbf">
        <a jsname="UWckNb" href="${links.result(`${siteUrl}/people-also-ask`)}">
        <h3 class="LC20lb">People also ask: an answer</h3><cite>${breadcrumb(siteUrl)}</cite></a>
      </div></div></div>
    </div></div></div>`;
}

function newsCard({ title, url, snippet, source, date }: MockResult, index: number, links: LinkMaker): Html {
  return html`<div class="SoaBEf"><div data-news-cluster-id="${index}"><a class="WlydOe" href="${links.result(url)}"><div class="SoAPf">
    <div><div class="MgUUmf"><span>${source}</span></div></div>
    <div class="n0jPhd" aria-level="3" role="heading">${title}</div><div class="UqSP2b">${snippet}</div><span tabindex="-1">.</span>
    ${date && html`<div><span data-ts="${Date.parse(date) / 1000}">${ageText(date)}</span></div>`}
  </div></a></div></div>`;
}

function relatedSearches({ query }: GooglePage): Html {
  const links = relatedTo(query).map((q) => html`<div><a href="${href("/search", { q })}">${q}</a></div>`);
  return html`<div id="bres">${links}</div>`;
}

export function desktopPage(content: GooglePage): Html {
  const { results, links, next, isNews } = content;
  const rows = results.map((result, index) => (isNews ? newsCard : desktopResult)(result, index, links));
  const [topAd, ...rest] = withAds(rows, () => googleAd(content));
  if (!isNews) rest.splice(2, 0, peopleAlsoAsk(content));
  const records = results.map((result, index) => [
    `mock${index}`,
    [...Array(INLINE_LINK_INDEX).fill(null), links.inline(result.url)],
  ]);
  const found = results.length > 0;
  const picture = html`<div role="img" aria-label="A picture of someone fishing"></div>`;
  return frame(
    content,
    html`<div id="main"><div id="cnt">${!found && !content.hasNotice && html`<div id="result-stats">About 0 results</div>`}
      <div id="rcnt"><div id="center_col">
      <div id="taw">${found && html`<div id="tads" aria-label="Ads" role="region">${topAd}</div>`}</div>
      <div id="res" role="main"><div id="topstuff"></div><div id="search">
        ${found && html`<div><div id="rso" data-async-context="query:${encodeURIComponent(content.query)}">${rest}</div></div>`}
      </div></div>
      <div id="botstuff">
        ${!found && html`<div class="mnr-c"><div class="JPMJ2c">${content.hasNotice ? noMatch(content.query) : picture}</div></div>`}
        ${found && !isNews && relatedSearches(content)}
        ${next && html`<div role="navigation"><table role="presentation"><tr><td>${content.page}</td><td><a id="pnnext" href="${next}"><span>Next</span></a></td></tr></table></div>`}
      </div>
    </div></div></div></div>
    <script>(function(){var m=${json(Object.fromEntries(records))};var a=m;window.W_jd=a;})();</script>`,
  );
}

function basicResult(result: MockResult, index: number, links: LinkMaker): Html {
  const text = (content: Html): Html => html`<div class="BNeawe s3v9rd AP7Wnd">${content}</div>`;
  const date =
    result.date &&
    html`<span class="r0bn4c rQMQod">${dateText(result.date)}</span><span class="r0bn4c rQMQod"> · </span>`;
  const sitelink = html`<span class="BNeawe"><a href="${links.result(`${result.url}/About`)}"><span>Sitelink: About</span></a></span>`;
  return html`<div><div class="Gx5Zad fP1Qef xpd EtOod pkphOe">
    <div class="egMi0 kCrYT"><a href="${links.result(result.url)}"><div class="DnJfK">
      <div class="j039Wc"><h3 class="zBAuLc"><div class="BNeawe vvjwJb AP7Wnd">${result.title}</div></h3></div>
      <div class="sCuL3"><div class="BNeawe UPmit AP7Wnd">${breadcrumb(result.url)}</div></div>
    </div></a></div>
    <div class="kCrYT"><div>${text(html`<div><div>${text(html`${date}${result.snippet}`)}</div>${index === 0 && html`<div>${text(sitelink)}</div>`}</div>`)}</div></div>
  </div></div>`;
}

export function basicPage(content: GooglePage): Html {
  const { results, links, next, query } = content;
  const rows = results.map((result, index) => basicResult(result, index, links));
  const nothing = html`<div><div class="Gx5Zad xpd EtOod pkphOe"><div class="kCrYT"><div class="BNeawe tAd8D AP7Wnd">
    <span class="r0bn4c">Your search - </span><span class="JZCD0c r0bn4c">${query}</span>
    <span class="r0bn4c"> - did not match any documents.</span></div></div></div></div>`;
  return frame(
    content,
    html`<div id="main">${rows.length > 0 ? withAds(rows, () => googleAd(content)) : nothing}
      <footer>${next && html`<div><div class="nMymef"><a class="nBDE1b" href="${next}" aria-label="Next page">Next &gt;</a></div></div>`}</footer></div>`,
  );
}

export const consentOverlay = html`<div id="xe7COe" role="dialog" aria-modal="true" aria-label="Before you continue to Google Search"
  ${" "}style="position:fixed;inset:0;padding:80px;background:#fffe"><h1>Before you continue</h1>
  <button id="W0wltc" onclick="choose(true)"><div role="none">Reject all</div></button>
  <button id="L2AGLb" onclick="choose(false)"><div role="none">Accept all</div></button></div>
  <script>function choose(declined) {
    navigator.sendBeacon("/save?set_eom=" + declined);
    document.getElementById("xe7COe").style.display = "none";
  }</script>`;

/** Google challenges a background request of the page in a frame, over results that are already there. */
export const captchaDialog = html`<div style="position:fixed;inset:0;padding:80px;background:#0008">
  <div role="dialog" aria-label="Captcha Dialog"><iframe src="/sorry/index?continue=/async/callback"></iframe></div></div>`;

export function consentPage(next: string): Html {
  const form = (label: string, declines: boolean): Html =>
    html`<form action="/save" method="POST">${hiddenInputs({ pc: "srp", continue: next, set_eom: String(declines) })}
      <input type="submit" value="${label}" aria-label="${label}"></form>`;
  return page(
    "Before you continue to Google Search",
    html`<h1>Before you continue</h1>${form("Accept all", false)}${form("Reject all", true)}`,
  );
}

export function sorryPage(id: string, next: string, widget: Html): Html {
  return page(
    next,
    html`<div><b>About this page</b><p>Our systems have detected unusual traffic from your computer network.</p>
      <form id="captcha-form" action="index" method="post">
      <div id="recaptcha" class="g-recaptcha" data-sitekey="mock">${widget}</div>
      ${hiddenInputs({ q: id, continue: next })}</form></div>`,
  );
}

export const blockedPage = page(
  "Error 403 (Forbidden)!!1",
  html`<p><b>403.</b> <ins>That’s an error.</ins></p><p>Your client may not have this page.</p>`,
);

/** Sends a browser on with a cookie, and a client without scripts to a page of advice. */
export function scriptGate(query: string, cookie: string): Html {
  const advice = "/httpservice/retry/enablejs?sei=mock";
  return page(
    "Google Search",
    html`<noscript><meta content="0;url=${advice}" http-equiv="refresh"><div>Go <a href="${advice}">here</a> if nothing happens.</div></noscript>
      <script>document.cookie = ${json(cookie)}; setTimeout(() => location.replace(location.href + "&sei=mock"), 100)</script>
      <div id="yvlrue" style="display:none">Or <a href="${href("/search", { q: query, emsg: "SG_REL" })}">try again</a>.</div>`,
  );
}

export const enableScriptsPage = page(
  "Enable JavaScript to use search",
  html`<h1>Turn on JavaScript to keep searching</h1>`,
);

/** The wait page. With `cookie` it is for a search and has a button to press; without, it is for a link and refreshes. */
export function waitPage(delayMs: number, next: string, cookie?: string): Html {
  const refresh = html`<meta content="${Math.ceil(delayMs / 1000)};url=${next}" http-equiv="refresh">`;
  return html`<html lang="en"><head><title>Google</title>${!cookie && refresh}</head><body><div class="yKKqVd">
    <g-loading-icon><div role="progressbar" aria-label="Loading..."></div></g-loading-icon>
    <div class="BlvV4c">Verifying your request</div>
    <div id="proceed" class="Khi4Dc" role="button" tabindex="0" disabled aria-disabled="true">Continue</div></div>
    <script>(function(){var delayMillis=${delayMs};
      const button = document.getElementById("proceed");
      setTimeout(() => {
        button.removeAttribute("disabled");
        button.removeAttribute("aria-disabled");
        button.onclick = () => {
          ${cookie && html`document.cookie = ${json(cookie)};`}
          location.replace(${json(next)});
        };
      }, delayMillis);
    })()</script></body></html>`;
}
