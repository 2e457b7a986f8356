/** Pages that have one signal each and nothing around it, as mirrors, mocks and rarer layouts do. */
import { bing, duckduckgo, google } from "searchwright";
import { describe, expect, test } from "vitest";
import { basicPage, basicRow, googlePage, NOW } from "./fixtures.js";

const baseUrl = "http://127.0.0.1:9";
const engines = { google, bing, duckduckgo };
const parse = (name: keyof typeof engines, html: string, path = "/search?q=query") =>
  engines[name]({ baseUrl }).parse({ url: baseUrl + path, html, now: NOW });

const A = "https://a.example/";
const B = "https://b.example/";
const ROWS = [A, B].map((url) => ({ title: "Title", url, snippet: "Text." }));
const twice = (row: (href: string) => string) => row(A) + row(B);
const rso = (rows: string) => `<div id="search"><div id="rso">${rows}</div></div>`;
const linked = (href: string) => `<a href="${href}"><h3>Title</h3></a>`;
const plain = (href: string) => `<div>${linked(href)}<div>Text.</div></div>`;
const wrapped = (href: string) => `/url?q=${href}&amp;sa=U`;
const ARTICLE = `<p>${"A sentence of an article. ".repeat(200)}</p>`;

describe("reads", () => {
  test.each(
    Object.entries({
      "bare rows": rso(twice(plain)),
      "rows without wrappers": rso(twice((href) => `${linked(href)}<div>Text.</div>`)),
      "a URL beside the link": rso(
        twice((href) => `<div>${linked(href)}<cite>a.example</cite><div>Text.</div></div>`),
      ),
      "a URL in the snippet's block": rso(
        twice(
          (href) =>
            `<div><a href="${href}"><h3>Title</h3><cite>a.example</cite></a><div><cite>a.example</cite><div data-sncf="1">Text.</div></div></div>`,
        ),
      ),
      "a link deep inside its heading": rso(
        twice(
          (href) =>
            `<div><h3><span><a href="${href}">Title</a></span></h3><cite>a.example</cite><div>Text.</div></div>`,
        ),
      ),
      "links inside headings, without URLs": rso(
        twice((href) => `<div><h3><a href="${href}">Title</a></h3><div>Text.</div></div>`),
      ),
      "named parts with an unmarked snippet": rso(
        twice(
          (href) =>
            `<div data-snc="a"><div data-snf="h">${linked(href)}</div><div data-snf="s"><div>Text.</div></div></div>`,
        ),
      ),
      "a list whose container is unnamed": `<div>${twice((href) => plain(wrapped(href)))}</div>`,
      "a list after an empty container": `<div id="main"><div id="search"></div><div id="rso">${twice(plain)}</div></div>`,
      "the table layout for simple browsers": twice(
        (href) =>
          `<div><div><div><a href="${wrapped(href)}"><span>Title</span> <span><span>a.example › b</span></span></a></div><div><table><tr><td><div><span><span>Text.</span></span></div></td></tr></table></div></div></div>`,
      ),
      "a basic page without headings, but for a section's": basicPage(
        `<div><h3>Related</h3></div>${twice((href) => `<div><div><div><a href="${wrapped(href)}"><div>Title</div><div>a.example</div></a></div><div>Text.</div></div></div>`)}`,
      ),
      "a basic page with a question that is folded away": basicPage(
        `${basicRow("Text.")}<div><div class="xpc"><div role="button" aria-expanded="false">Why?</div><div><div>Because.</div><a href="${wrapped("https://ask.example/")}"><span><div>Answer</div></span><span><div>ask.example</div></span></a></div></div></div>${basicRow("Text.", wrapped(B))}`,
      ),
    }),
  )("Google: %s", (_, html) => {
    expect(parse("google", html).results).toEqual(ROWS);
  });

  test.each(
    Object.entries({
      "a caption": (href: string) =>
        `<h2><a href="${href}">Title</a></h2><div class="b_caption"><p>Text.</p></div>`,
      "a caption without a paragraph": (href: string) =>
        `<h2><a href="${href}">Title</a></h2><div class="b_caption"><div class="b_attribution"><cite>a.example</cite></div>Text.</div>`,
      "a paragraph without a caption": (href: string) =>
        `<h2><a href="${href}">Title</a></h2><div><p>Text.</p></div>`,
      "a header without a heading": (href: string) =>
        `<div class="b_algoheader"><a href="${href}">Title</a></div><p>Text.</p>`,
    }),
  )("Bing: %s", (_, row) => {
    const html = `<ol id="b_results">${twice((href) => `<li class="b_algo">${row(href)}</li>`)}</ol>`;
    expect(parse("bing", html).results).toEqual(ROWS);
  });

  test.each(
    Object.entries({
      "the html site": (href: string) =>
        `<div class="web-result"><a class="result__a" href="/l/?uddg=${href}">Title</a><div class="result__snippet">Text.</div></div>`,
      "a snippet after the title": (href: string) =>
        `<li data-layout="organic"><article data-testid="result"><a data-testid="result-title-a" href="${href}">Title</a><div data-result="snippet">Text.</div></article></li>`,
      "a title without its mark": (href: string) =>
        `<article data-testid="result"><h2><a href="${href}">Title</a></h2><div data-result="snippet">Text.</div></article>`,
    }),
  )("DuckDuckGo: %s", (_, row) => {
    expect(parse("duckduckgo", twice(row)).results).toEqual(ROWS);
  });
});

test.each<[keyof typeof engines, string, string, string?]>([
  ["google", "captcha", '<div class="g-recaptcha"></div>'],
  ["google", "captcha", `<form id="captcha-form"></form>${ARTICLE}`],
  ["google", "unknown", `${ARTICLE}<form><div class="g-recaptcha"></div></form>`],
  [
    "google",
    "unknown",
    `<div id="main">${ARTICLE}<div><h3><a href="${A}">Title</a></h3><cite>Name</cite></div>${plain(B)}</div>`,
    "/article",
  ],
  [
    "google",
    "pending",
    '<noscript><a href="/httpservice/retry/enablejs">Here</a></noscript><div id="main"></div>',
  ],
  [
    "google",
    "pending",
    '<title>Verifying your request</title><div role="button" aria-disabled="true">Continue</div><script>const delayMillis = 900;</script>',
  ],
  ["google", "pending", rso('<div class="tF2Cxc"></div>')],
  ["google", "consent", '<div id="xe7COe"><button id="W0wltc">No</button></div>'],
  [
    "google",
    "consent",
    '<form action="https://consent.google.de/s"><input type="submit" value="Ich stimme zu"></form>',
  ],
  ["google", "empty", '<div id="topstuff">Your search did not match any documents.</div>'],
  [
    "google",
    "empty",
    '<div id="search"><p>Your search - <b>query</b> - did not match any documents.</p></div>',
  ],
  [
    "google",
    "empty",
    '<div id="main"><p>Your search - <b>query</b> - did not match any documents.</p></div>',
  ],
  ["google", "empty", "<div><span>Your search - <b>query</b> - did not match any documents.</span></div>"],
  [
    "google",
    "empty",
    googlePage("", {
      top: '<div role="heading">Nichts zu <em>query</em></div><div><ul><li>Eins</li><li>Zwei</li></ul></div>',
    }),
  ],
  [
    "google",
    "empty",
    googlePage("", {
      top: '<div role="heading">It looks like there aren\'t any great matches for your search</div>',
    }),
  ],
  [
    "google",
    "unknown",
    googlePage("", { top: '<p>Showing results for <a href="/search?q=query"><b>query</b></a></p>' }),
  ],
  [
    "google",
    "empty",
    googlePage("", { top: '<div id="result-stats">Ungefähr 0 Ergebnisse (0,2 Sekunden)</div>' }),
  ],
  [
    "google",
    "unknown",
    googlePage("", { top: '<div id="result-stats">About 10 results (0.2 seconds)</div>' }),
  ],
  ["bing", "captcha", '<div class="captcha">One last step</div>'],
  ["bing", "unknown", `${ARTICLE}<div class="captcha"></div>`],
  [
    "bing",
    "empty",
    '<ol id="b_results"><li><h1>There are no results for <strong>query</strong></h1></li></ol>',
  ],
  ["bing", "empty", "<p>There are no results for query</p>"],
  ["bing", "unknown", `<ol id="b_results"><li><a href="${A}">There are no results for query</a></li></ol>`],
  ["bing", "unknown", "<h1>Results for <b>There are no results for</b></h1>"],
  ["duckduckgo", "captcha", '<div class="anomaly-modal__title">Bots</div>'],
  ["duckduckgo", "captcha", '<div class="anomaly-modal">Bots</div>'],
  ["duckduckgo", "unknown", `${ARTICLE}<div class="no-results"></div>`],
  ["duckduckgo", "pending", "<div></div><script>draw()</script>"],
  ["duckduckgo", "blocked", "If this error persists, please let us know: error-lite@duckduckgo.com"],
  ["duckduckgo", "empty", '<div class="no-results">No results.</div>'],
  [
    "duckduckgo",
    "empty",
    '<form action="/lite/"><input name="q"></form><table><tr><td>No results found for <b>query</b>.</td></tr></table>',
  ],
  ["duckduckgo", "empty", '<div id="react-layout"><p>No results found for <b>query</b></p></div>'],
  [
    "duckduckgo",
    "pending",
    '<script src="https://links.duckduckgo.com/d.js?q=query"></script><div id="links"></div>',
  ],
  ["duckduckgo", "pending", '<ol class="react-results--main"></ol><script>draw()</script>'],
])("%s: %s, page %#", (name, kind, html, path = undefined) => {
  expect(parse(name, html, path).kind).toBe(kind);
});

test("Bing follows a next link that gives no offset", () => {
  const html = `<li class="b_algo"><h2><a href="${A}">Title</a></h2></li><a class="sb_pagN" href="/search?q=query&amp;page=2">Next</a>`;
  expect(parse("bing", html).next).toBeDefined();
});

test("Google's inline data is found by a key on the result's own wrapper, and not on the list's", () => {
  const record = (url: string) => JSON.stringify([...Array(17).fill(null), url]);
  const rows = `<div jsdata="t;_;one">${plain("/goto?url=CAESa")}</div>${plain("/goto?url=CAESb")}`;
  const script = `<script>window.W_jd={"one":${record(A)},"list":${record(B)}}</script>`;
  const { results } = parse("google", rso(`<div jsdata="t;_;list">${rows}</div>`) + script);
  expect(results.map(({ url }) => url)).toEqual([A, `${baseUrl}/goto?url=CAESb`]);
});
