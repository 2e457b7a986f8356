import fc from "fast-check";
import { bing, type Category, duckduckgo, google, type QueryFilters, yahoo } from "searchwright";
import { describe, expect, test } from "vitest";

const now = Date.UTC(2026, 10, 16, 12);
const RUNS = { seed: 1, numRuns: 200 };
const attribute = (value: object) => JSON.stringify(value).replaceAll('"', "&quot;");

const googleCard = (
  body = '<div>Snow fell.</div><span>.</span><div><span data-ts="1781768160">1 day ago</span></div>',
) =>
  `<div data-news-cluster-id="0"><a href="https://a.example/"><div><div>The Post</div><div role="heading">Snow</div>${body}</div></a></div>`;
const googlePage = (column: string) => `<div id="search"><div id="rso">${column}</div></div>`;
const bingCard = (date: string, url = "https://a.example/") =>
  `<div class="newsitem" data-url="${url}" data-title="Snow" data-author="The Post"><div class="source"><a aria-label="Search news"></a><span aria-label="${date}"></span></div></div>`;
const bingPicture = (t: string, murl = "https://a.example/1.png") =>
  `<a class="iusc" href="/images/search?expw=700&amp;exph=444" m="${attribute({ t, murl, purl: "https://a.example/" })}"></a>`;
const bingVideo = `<noscript><div class="mc_vtvc"><a href="/videos/riverview"><div vrhm="${attribute({ vt: "Snow", murl: "https://a.example/", du: "4:01:40" })}"></div></a></div></noscript>`;
const yahooRow = (href: string) =>
  `<div class="algo"><div class="compTitle"><a href="${href}"><div>a.example</div><h3>Snow</h3></a></div><div class="compText"><p><span>Mar 18, 2009 · </span> It fell.</p></div></div>`;
const feed = (...results: unknown[]) => JSON.stringify({ results });

const reader = (engine: ReturnType<typeof bing>, url: string) => (html: string, status?: number) =>
  engine.parse({ url, html, status, now });

describe("requests", () => {
  const ENGINES = { google, bing, duckduckgo, yahoo };
  const request = (engine: keyof typeof ENGINES, filters: QueryFilters) =>
    ENGINES[engine]().request("snow", { ...filters, scripts: false });

  test.each([
    ["google", "news", "www.google.com/search?q=snow&tbm=nws&tbs=qdr:w"],
    ["bing", "news", 'www.bing.com/news/search?q=snow&qft=interval="8"'],
    ["bing", "images", "www.bing.com/images/search?q=snow&qft=filterui:age-lt10080"],
    ["bing", "videos", "www.bing.com/videos/search?q=snow&qft=filterui:videoage-lt10080&form=VRFLTR"],
    ["duckduckgo", "news", "duckduckgo.com/?q=snow&ia=news&iar=news&kl=wt-wt&df=w"],
    ["duckduckgo", "images", "duckduckgo.com/?q=snow&ia=images&iar=images&iaf=time:Week&kl=wt-wt&df="],
    ["yahoo", "web", "search.yahoo.com/search?p=snow&btf=w"],
  ] as const)("%s, %s, for a week", (engine, category, expected) => {
    const { url, warnings } = request(engine, { category, freshness: "week" });
    expect([decodeURIComponent(url), warnings]).toEqual([`https://${expected}`, undefined]);
  });

  test.each([
    ["bing", { category: "news", freshness: "year" }, "day, week or month"],
    ["bing", { category: "news", safeSearch: "strict" }, "safeSearch"],
    ["bing", { category: "news", region: "CN" }, "region"],
    ["bing", { category: "images", freshness: { from: "2024-01-01" } }, "freshness"],
    ["duckduckgo", { category: "videos", freshness: "year" }, "freshness"],
    ["yahoo", { safeSearch: "strict" }, "safeSearch"],
    ["yahoo", { language: "de" }, "language"],
    ["yahoo", { region: "JP" }, "region"],
  ] as const)("%s warns of %j", (engine, filters, words) => {
    expect(request(engine, filters).warnings).toEqual([
      { code: "unsupported_option", message: expect.stringContaining(words) },
    ]);
  });

  test("Yahoo's region is a host", () => {
    expect(request("yahoo", { region: "GB" })).toEqual({ url: "https://uk.search.yahoo.com/search?p=snow" });
  });

  test("a category that the engine lacks is refused", () => {
    expect(() => request("google", { category: "images" })).toThrow("It has: web, news.");
    expect(() => yahoo().parse({ url: "", html: "", category: "news" })).toThrow(
      'yahoo has no category "news"',
    );
  });
});

describe("Google's news", () => {
  const parse = reader(google(), "https://www.google.com/search?q=snow&tbm=nws");

  test("a card has its publisher and time, and may lack its snippet or timestamp", () => {
    const common = { title: "Snow", url: "https://a.example/", source: "The Post", dateText: "1 day ago" };
    expect(parse(googlePage(googleCard())).results).toEqual([
      { ...common, snippet: "Snow fell.", date: "2026-06-18T07:36:00Z" },
    ]);
    expect(parse(googlePage(googleCard("<div>1 day ago</div>"))).results).toEqual([
      { ...common, snippet: "", date: "2026-11-15" },
    ]);
  });

  test("the top stories of a web page are not the news tab", () => {
    expect(parse(googlePage(`${googleCard()}<a href="https://b.example/"><h3>A page</h3></a>`)).kind).toBe(
      "unknown",
    );
  });
});

describe("Bing", () => {
  const parse = (category: Category, html: string, query = "snow") =>
    reader(bing(), `https://www.bing.com/${category}/search?q=${query}`)(html);

  test("the order of day and month is taken from the market or the other dates, and never guessed", () => {
    const dateOf = (extra: string) => parse("news", bingCard("11/5/2026") + extra).results[0]?.date;
    expect(dateOf("")).toBe("2026");
    expect(dateOf(bingCard("10/24/2026", "https://b.example/"))).toBe("2026-11-05");
    expect(dateOf('<script>_G={Mkt:"en-GB"}</script>')).toBe("2026-05-11");
  });

  test("a compact card has a wrapped link and a short age", () => {
    const link = "http://www.bing.com/news/apiclick.aspx?url=https%3a%2f%2fa.example%2f";
    const card = `<div class="newscard" data-url="${link}" data-title="Snow"><span class="timestamp">2d</span></div>`;
    expect(parse("news", card).results).toMatchObject([{ url: "https://a.example/", date: "2026-11-14" }]);
  });

  test("pictures of one page are kept apart, without the marks around the query's words", () => {
    const tiles = bingPicture("\ue000Snow\ue001 hill") + bingPicture("Snow", "https://a.example/2.png");
    expect(parse("images", tiles + tiles).results).toMatchObject([
      { title: "Snow hill", width: 700, height: 444 },
      { imageUrl: "https://a.example/2.png" },
    ]);
  });

  test("a lone picture is off topic unless it has most of the query's words", () => {
    expect(parse("images", bingPicture("Snow map"), "snow+leopard").offTopic).toContain("one picture");
    expect(parse("images", bingPicture("A snow leopard"), "snow+leopard").offTopic).toBeUndefined();
  });

  test("a link to more pictures on another host is not followed", () => {
    expect(
      parse("images", `<div data-nexturl="https://other.example/">${bingPicture("Snow")}</div>`).nextUrl,
    ).toBeUndefined();
  });

  test("video tiles are read inside noscript", () => {
    expect(parse("videos", bingVideo).results).toMatchObject([
      { url: "https://a.example/", durationSeconds: 14_500 },
    ]);
  });

  test("a blank page ends a list, but is no answer to a search", () => {
    expect(parse("news", "").kind).toBe("unknown");
    expect(parse("news", "", "snow&first=11").kind).toBe("empty");
  });
});

describe("DuckDuckGo's feeds", () => {
  const parse = reader(duckduckgo(), "https://duckduckgo.com/news.js?q=snow&vqd=4-1");
  const article = {
    title: "Snow <3",
    url: "https://a.example/",
    excerpt: "It&#x27;s <b>snow</b>",
    date: 1781768160,
  };

  test("an excerpt is HTML and a title is text, also as a browser saves the feed", () => {
    const expected = [
      { title: "Snow <3", url: "https://a.example/", snippet: "It's snow", date: "2026-06-18T07:36:00Z" },
    ];
    expect(parse(`\uFEFF${feed(article)}`).results).toEqual(expected);
    expect(
      parse(`<pre>${feed(article).replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</pre>`).results,
    ).toEqual(expected);
  });

  test.each([
    [feed(), 200, "empty"],
    [feed(), 403, "blocked"],
    [feed(), 202, "blocked"],
    [feed({ ...article, url: "javascript:1" }), 200, "unknown"],
    ['{"error":"later"}', 200, "unknown"],
  ])("%s with status %i is %s", (html, status, kind) => {
    expect(parse(html, status).kind).toBe(kind);
  });

  test("a tab leads to its feed, and is a refusal without the token", () => {
    const tab = (kp: string, script: string) =>
      reader(
        duckduckgo(),
        `https://duckduckgo.com/?q=snow&iar=images&kp=${kp}`,
      )(`<div id="react-layout"></div><script>${script}</script>`);
    expect(tab("-1", 'vqd="4-12"')).toMatchObject({
      kind: "pending",
      feedUrl: "https://duckduckgo.com/i.js?q=snow&o=json&p=1&vqd=4-12",
    });
    expect(tab("-2", 'vqd="4-12"').feedUrl).toContain("p=-1");
    expect(tab("-1", "").kind).toBe("blocked");
  });

  test("items of any shape give well-formed rows or none", () => {
    const names = [
      "title",
      "url",
      "content",
      "excerpt",
      "date",
      "image",
      "images",
      "thumbnail",
      "width",
      "duration",
      "published",
    ];
    const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.webUrl());
    const items = fc.array(
      fc.record(Object.fromEntries(names.map((name) => [name, value])), { requiredKeys: [] }),
      { minLength: 1 },
    );
    fc.assert(
      fc.property(items, fc.constantFrom("news", "images", "videos"), (list, category) => {
        const { kind, results } = duckduckgo().parse({
          url: "https://duckduckgo.com/",
          html: feed(...list),
          category,
        });
        expect(kind).toBe(results.length > 0 ? "results" : "unknown");
        for (const { url, imageUrl = url, thumbnailUrl = url } of results) {
          for (const link of [url, imageUrl, thumbnailUrl]) expect(link).toMatch(/^https?:\/\/\S+$/);
        }
      }),
      RUNS,
    );
  });
});

describe("Yahoo", () => {
  const parse = reader(yahoo(), "https://search.yahoo.com/search?p=snow");
  const page = (list: string) => `<div id="web">${list}</div>`;

  test.each([
    [
      "https://r.search.yahoo.com/_ylt=A/RV=2/RU=https%3a%2f%2fa.example%2fa%2520b/RK=2/RS=x",
      "https://a.example/a%20b",
    ],
    ["https://finance.yahoo.com/quote/A/;_ylt=A;_ylu=B?p=1", "https://finance.yahoo.com/quote/A/?p=1"],
  ])("%s leads to %s", (href, url) => {
    expect(parse(page(yahooRow(href))).results).toEqual([
      { title: "Snow", url, snippet: "It fell.", date: "2009-03-18", dateText: "Mar 18, 2009" },
    ]);
  });

  test("a regional page has the link inside the heading", () => {
    const row =
      '<div class="algo"><h3><a href="https://a.example/" aria-label="Snow"><span>a.example</span>Snow</a></h3></div>';
    expect(parse(page(row)).results).toMatchObject([{ title: "Snow" }]);
  });

  test.each([
    ["", 500, "blocked"],
    ["<h1>Server error</h1>", 500, "unknown"],
    [
      page('<div class="zrp zrp_yst"><h2 class="zrpmsg">We had temporary problems searching.</h2></div>'),
      200,
      "blocked",
    ],
    [page("<p>We did not find results for: <b>snow</b></p>"), 200, "empty"],
    [page(""), 200, "unknown"],
  ])("%j with status %i is %s", (html, status, kind) => {
    expect(parse(html, status).kind).toBe(kind);
  });
});

test.each([
  [google(), "news", googlePage(googleCard())],
  [bing(), "news", bingCard("2 days ago")],
  [bing(), "images", bingPicture("Snow")],
  [bing(), "videos", bingVideo],
  [duckduckgo(), "videos", feed({ title: "Snow", content: "https://a.example/" })],
  [yahoo(), "web", `<div id="web">${yahooRow("https://a.example/")}</div>`],
] as const)("answer %# cut anywhere is never empty, and has no other URL", (engine, category, whole) => {
  const parse = (html: string) =>
    engine.parse({ url: "https://engine.example/search?q=snow", html, category });
  expect(parse(whole).results).toHaveLength(1);
  for (let length = 0; length < whole.length; length++) {
    const { kind, results } = parse(whole.slice(0, length));
    expect(kind).not.toBe("empty");
    for (const { url } of results) expect(url).toBe("https://a.example/");
  }
});
