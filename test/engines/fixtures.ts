/** Small pages with the structure of the engines' own. */

export const NOW = Date.UTC(2026, 2, 15, 12);

export interface Row {
  href?: string;
  title?: string;
  snippet?: string;
  key?: string;
}

export function googleRow({
  href = "https://a.example/",
  title = "Title",
  snippet = "Text.",
  key,
}: Row = {}) {
  return `<div data-rpos="1"><div lang="en" data-hveid="A"><div data-snc="a">
    <div data-snf="h" data-snhf="0"><div><span><a href="${href}"><h3>${title}</h3><br><cite>a.example</cite></a></span>
      <div><div><span>Site name</span></div><cite>a.example</cite>${key ? `<div jsdata="type;_;${key}"></div>` : ""}</div></div></div>
    ${snippet && `<div data-snf="s" data-sncf="1"><div style="-webkit-line-clamp:2">${snippet}</div></div>`}
  </div></div></div>`;
}

export function googlePage(rows: string, { top = "", bottom = "", after = "", lang = "en" } = {}) {
  return `<!doctype html><html lang="${lang}"><body>
    <noscript><meta http-equiv="refresh" content="0;url=/httpservice/retry/enablejs?sei=1"></noscript>
    <form action="/search"><textarea name="q">query</textarea></form>
    <div id="main"><div id="center_col"><div id="topstuff">${top}</div>
    <div id="search">${rows && `<div id="rso">${rows}</div>`}</div><div id="botstuff">${bottom}</div></div></div>${after}</body></html>`;
}

export function basicRow(body: string, href = "/url?q=https://a.example/&amp;sa=U") {
  return `<div><div><div><a href="${href}"><div><h3><div>Title</div></h3><div>a.example</div></div></a></div><div><div>${body}</div></div></div></div>`;
}

export function basicPage(cards: string, footer = "") {
  return `<form><input name="q" value="query"></form><div id="main">${cards}<footer>${footer}</footer></div>`;
}

export function bingRow({ href = "https://a.example/", title = "Title", snippet = "Text." }: Row = {}) {
  return `<li class="b_algo"><div class="b_tpcn"><a href="${href}"><cite>a.example</cite></a></div>
    <h2><a href="${href}">${title}</a></h2><div class="b_caption"><p class="b_lineclamp2">${snippet}</p></div></li>`;
}

export function bingPage(rows: string, after = "") {
  return `<script src="https://challenges.cloudflare.com/turnstile/v0/api.js"></script><ol id="b_results">${rows}</ol>${after}`;
}

export function duckHtmlRow(
  { href = "https://a.example/", title = "Title", snippet = "Text." }: Row = {},
  kind = "web-result",
) {
  return `<div class="result ${kind}"><h2><a class="result__a" href="${href}">${title}</a></h2>
    ${snippet && `<a class="result__snippet" href="${href}">${snippet}</a>`}</div>`;
}

export function duckAppRow(
  { href = "https://a.example/", title = "Title", snippet = "Text." }: Row = {},
  layout = "organic",
) {
  return `<li data-layout="${layout}"><article data-testid="result"><div><h2><a data-testid="result-title-a" href="${href}">${title}</a></h2></div>
    <div><div data-result="snippet"><span>${snippet}</span></div></div></article></li>`;
}

export function duckApp(content: string) {
  return `<div data-testid="mainline"><div id="react-layout">${content}</div></div>`;
}
