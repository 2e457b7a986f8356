import { bing } from "searchwright";
import { expect, test } from "vitest";
import { bingPage, bingRow } from "./fixtures.js";

const SEARCH = "https://www.bing.com/search?q=query";
const parse = (html: string, url = SEARCH, status?: number) => bing().parse({ url, html, status });
const wrapped = (target: string) =>
  `/ck/a?!&amp;&amp;p=1&amp;u=a1${Buffer.from(target).toString("base64url")}&amp;ntb=1`;
const NOTHING = '<li class="b_no"><h1>Keine Ergebnisse</h1></li>';

test("unwraps links, and leaves out ads, answers and Bing's own searches", () => {
  const rows = [
    `<li class="b_ad"><ul>${bingRow({ href: "https://ad.example/" })}</ul></li>`,
    bingRow({ href: wrapped("https://a.example/größe?a=>") }),
    `<li class="b_ans"><ul>${bingRow({ href: "https://answer.example/" })}</ul></li>`,
    bingRow({ href: wrapped("/videos/search?q=query") }),
    bingRow({ href: wrapped("javascript:alert(1)") }),
    bingRow({ href: "https://www.bing.com/aclick?ld=1" }),
    bingRow({ href: `https://cn.bing.com${wrapped("https://b.example/größe")}` }),
    bingRow({ href: "/ck/a?u=new-format" }),
  ];
  expect(parse(bingPage(rows.join(""))).results).toMatchObject([
    { url: "https://a.example/gr%C3%B6%C3%9Fe?a=%3E" },
    { url: "https://b.example/größe" },
    { url: "https://www.bing.com/ck/a?u=new-format", unresolved: true },
  ]);
});

test("takes labels, the date and a closing link off the snippet", () => {
  const snippet =
    '<span class="algoSlug_icon">WEB</span><span class="news_dt">Jun 24, 2024</span>&nbsp;· Some <strong>text</strong>. <a href="https://a.example/">See more</a>';
  expect(parse(bingPage(bingRow({ snippet }))).results).toEqual([
    {
      title: "Title",
      url: "https://a.example/",
      snippet: "Some text.",
      date: "2024-06-24",
      dateText: "Jun 24, 2024",
    },
  ]);
});

test("reads a title that is only a label, or that is inside its link", () => {
  const rows = `<li class="b_algo"><h2><a aria-label="One" href="https://a.example/"></a></h2></li>
    <li class="b_algo"><a href="https://b.example/"><h2>Two</h2></a></li>`;
  expect(parse(bingPage(rows)).results.map(({ title }) => title)).toEqual(["One", "Two"]);
});

test.each([
  ["results", bingPage(bingRow({ snippet: "One last step. There are no results for rdr=1" })), 200],
  ["empty", bingPage(NOTHING), 200],
  ["unknown", bingPage('<li class="new"><a href="https://a.example/">Title</a></li>'), 200],
  ["unknown", bingPage(`${NOTHING}<li class="new"><a href="https://a.example/">Title</a></li>`), 200],
  ["captcha", '<div class="captcha"><div id="turnstile-widget"></div></div>', 403],
  ["blocked", "Too many requests", 429],
  ["pending", '<script>location.replace(location.href + "&rdr=1&rdrig=A")</script>', 200],
  ["pending", '<meta http-equiv="refresh" content="0;url=/search?q=query&amp;rdr=1">', 200],
  ["consent", '<div id="bnp_cookie_banner"><button id="bnp_btn_reject"></button></div>', 200],
])("knows a page that is %s", (kind, html, status) => {
  expect(parse(html, SEARCH, status).kind).toBe(kind);
});

test("an empty page is final once it has been loaded again", () => {
  const html = bingPage(NOTHING, '<a href="/search?q=query&amp;rdr=1">All</a>');
  expect(parse(html).kind).toBe("empty");
  expect(bing().confirmEmpty).toBe(true);
});

test("does not follow a next link that points backwards", () => {
  const html = bingPage(bingRow(), '<a class="sb_pagN" href="/search?q=query&amp;first=21">Next</a>');
  expect(parse(html, `${SEARCH}&first=11`).next).toBeDefined();
  expect(parse(html, `${SEARCH}&first=31`).next).toBeUndefined();
});

test("declines the consent banner only when it shows", () => {
  const page = (name: string) =>
    bingPage(bingRow(), `<div class="${name}"><div id="bnp_btn_reject"><a>No</a></div></div>`);
  expect(parse(page("shown")).decline).toEqual({ selector: "#bnp_btn_reject a" });
  expect(parse(page("b_hide")).decline).toBeUndefined();
});

test("tells the corrected query", () => {
  const notice = '<div id="sp_requery">Including results for <a href="/search?q=quarry">quarry</a>.</div>';
  expect(parse(bingPage(bingRow(), notice)).correctedQuery).toBe("quarry");
});

test("a page is provisional while a script is to hide it, until it is reloaded or shown again", () => {
  const hide = 't=document.getElementById("b_content"),t&&(t.style.visibility="hidden")';
  const page = (style = "") =>
    `<script>${hide}</script><div id="b_content" style="${style}">${bingPage(bingRow())}</div>`;
  expect(parse(page())).toMatchObject({ kind: "results", reloadWaitMs: 4000 });
  expect(parse(page("visibility: hidden;")).reloadWaitMs).toBe(10_000);
  expect(parse(page("visibility: visible;")).reloadWaitMs).toBeUndefined();
  expect(parse(page(), `${SEARCH}&rdr=1`).reloadWaitMs).toBeUndefined();
  expect(parse(bingPage(bingRow({ snippet: hide }))).reloadWaitMs).toBeUndefined();
});
