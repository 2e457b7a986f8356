import { load } from "cheerio/slim";
import { duckduckgo } from "searchwright";
import { expect, test } from "vitest";
import { duckApp, duckAppRow, duckHtmlRow } from "./fixtures.js";

const SEARCH = "https://duckduckgo.com/?q=query";
const parse = (html: string, status?: number, url = SEARCH) => duckduckgo().parse({ url, html, status });
const wrapped = (target: string) => `//duckduckgo.com/l/?uddg=${encodeURIComponent(target)}&amp;rut=1`;

test("reads the html site, decoding each link once and leaving out ads", () => {
  const rows = [
    duckHtmlRow({ href: "https://ad.example/" }, "result--ad"),
    duckHtmlRow({ href: wrapped("https://duckduckgo.com/y.js?ad_domain=ad.example") }),
    duckHtmlRow({ href: wrapped("https://a.example/a%20b?c=%26"), snippet: "" }),
    duckHtmlRow({ href: "https://b.example/" }),
    duckHtmlRow({ href: "http://www.google.com/search?q=query", title: "EOF" }),
  ];
  expect(parse(rows.join("")).results).toEqual([
    { title: "Title", url: "https://a.example/a%20b?c=%26", snippet: "" },
    { title: "Title", url: "https://b.example/", snippet: "Text." },
  ]);
});

test("reads the JavaScript site, whose dates run into the text", () => {
  const rows = [
    duckAppRow({ href: "https://ad.example/" }, "ad"),
    duckAppRow({ snippet: "<span>Mar 17, 2026</span><span>Text.</span>" }),
    duckAppRow({ href: "https://b.example/", snippet: "<span><b>2024</b> was a year.</span>" }),
  ];
  expect(parse(duckApp(`${rows.join("")}<button id="more-results"></button>`))).toEqual({
    kind: "results",
    next: { selector: "#more-results:not([disabled])" },
    results: [
      {
        title: "Title",
        url: "https://a.example/",
        snippet: "Text.",
        date: "2026-03-17",
        dateText: "Mar 17, 2026",
      },
      { title: "Title", url: "https://b.example/", snippet: "2024 was a year." },
    ],
  });
});

test("reads the lite site without giving one result the next one's snippet", () => {
  const title = (name: string, kind = "") =>
    `<tr class="${kind}"><td><a class="result-link" href="https://${name}.example/">${name}</a></td></tr>`;
  const html = `<table>${title("ad", "result-sponsored")}${title("a")}${title("b")}<tr><td class="result-snippet">Text.</td></tr>
    <tr><td><span class="timestamp">2024-12-16T00:00:00.0000000</span></td></tr></table>`;
  expect(parse(html).results).toMatchObject([
    { title: "a", snippet: "" },
    { title: "b", snippet: "Text.", date: "2024-12-16" },
  ]);
});

test("next is the form that goes forwards", () => {
  const form = (id: string, s: number, dc: number) =>
    `<form><input type="submit" id="${id}"><input name="s" value="${s}"><input name="dc" value="${dc}"></form>`;
  const html = duckHtmlRow() + form("back", 10, -14) + form("on", 40, 41);
  expect(load(html)(parse(html).next?.selector).attr("id")).toBe("on");
  expect(parse(duckHtmlRow() + form("back", 10, -14)).next).toBeUndefined();
});

test.each([
  ["results", duckHtmlRow({ snippet: "No results found. Bots use DuckDuckGo too." }), 200],
  ["empty", '<div id="links"><div class="result result--no-result"></div></div>', 200],
  ["empty", duckApp("<p>Nichts zu <b>query</b></p><ul><li>Eins</li><li>Zwei</li></ul>"), 200],
  ["pending", duckApp(""), 200],
  ["pending", duckApp('<div data-testid="sidebar"><a href="https://a.example/">Answer</a></div>'), 200],
  ["unknown", duckApp('<div><a href="https://a.example/">Title</a></div>'), 200],
  ["unknown", '<div id="links"></div>', 200],
  ["captcha", '<form id="challenge-form"></form>', 202],
  ["captcha", duckApp(`${duckAppRow()}<div data-testid="anomaly-modal"></div>`), 200],
  ["blocked", "Try later", 202],
  ["blocked", "No", 403],
])("knows a page that is %s", (kind, html, status) => {
  expect(parse(html, status).kind).toBe(kind);
});

test("knows the page that a refusal redirects to", () => {
  expect(parse("<p>Error</p>", 200, "https://duckduckgo.com/static-pages/418.html").kind).toBe("blocked");
});
