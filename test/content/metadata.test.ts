import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { prose, read, times } from "./support.js";

const text = times(3, () => prose("Text"));
const meta = (name: string, content: string) => `<meta property="${name}" content="${content}">`;
const jsonLd = (data: object) => `<script type="application/ld+json">${JSON.stringify(data)}</script>`;
const article = (header: string, after = "", head = "") =>
  `${head}<title>Tides</title><article><h1>Tides</h1>${header}${text}</article>${after}`;

describe("the title", () => {
  test.each([
    ["<title>Spring tides | Harbour Gazette</title><h1>Harbour Gazette</h1><h2>Spring tides</h2>"],
    ["<title>Spring tides - Site</title>"],
    [
      "<title>site.example: the news - Spring tides</title><h1>Spring tides</h1><meta property='og:title' content='Spring tides'>",
    ],
    [`<title>Harbour » Spring tides</title>${meta("og:site_name", "Harbour")}`],
    [`<title>Harbour</title>${meta("og:site_name", "Harbour")}${meta("og:title", "Spring tides")}`],
    [
      '<title>Spring tides — Gazette</title><h1><a href="/">Gazette</a></h1><h1>Spring tides<a href="#t">¶</a></h1>',
    ],
  ])("has no site name (%#)", async (html) => {
    expect((await read(html + text)).title).toBe("Spring tides");
  });

  test("is the headline, where <title> rewords it for search engines", async () => {
    const html = "<title>Spring tides 2024: times, heights</title><h1>When the spring tides come</h1>";
    expect((await read(html + text)).title).toBe("When the spring tides come");
  });

  test("keeps a dash that is its own", async () => {
    expect((await read(`<title>Dover - Calais by night</title>${text}`)).title).toBe(
      "Dover - Calais by night",
    );
  });
});

describe("the author", () => {
  test.each([
    "<p>By Ana Lima | 5 March 2024</p>",
    "<p>05.03.2024, 10:15 Uhr von Ana Lima</p>",
    "<p>Auteur : Ana Lima</p>",
    '<div class="byline">Written by <a href="/x">Ana Lima</a> on March 5, 2024</div>',
    '<a href="/author/ana">Ana Lima</a>',
  ])("of %s overrules the site's name", async (byline) => {
    const head = meta("og:site_name", "The Gazette") + meta("author", "The Gazette");
    expect((await read(article(byline, "", head))).author).toBe("Ana Lima");
  });

  test.each([
    ["a reader", article("", '<div class="comments"><span class="author">Bo Berg</span> Nice.</div>')],
    ["a sentence", article("<p>By Monday the tide had turned.</p>")],
    ["a photographer", article('<figure><img src="a"><figcaption>By Bo Berg</figcaption></figure>')],
    ["the site", article("", "", meta("og:site_name", "Gazette") + meta("author", "Gazette"))],
  ])("is not %s", async (_name, html) => {
    expect((await read(html)).author).toBeUndefined();
  });
});

describe("the date", () => {
  test.each([
    "Published March 5th, 2024",
    "Dienstag, 5. März 2024, 10:15 Uhr",
    "05.03.24",
    "Publié le 5 mars 2024",
    "5 de marzo de 2024",
    "5 марта 2024",
    "2024年3月5日",
    "Updated 9 April 2024</p><p>Posted 5 Mar 2024",
    `Berlin, 5 March 2024 – ${"The board met again and decided nothing at all. ".repeat(4)}`,
  ])("is read from %s", async (line) => {
    expect((await read(article(`<p>${line}</p>`))).date).toBe("2024-03-05");
  });

  test("is read from the URL", async () => {
    expect((await read(article(""), { url: "https://site.example/2024/03/05/tides" })).date).toBe(
      "2024-03-05",
    );
  });

  test("is the day that the page shows, where the timestamp is in another time zone", async () => {
    const head = meta("article:published_time", "2024-03-04T23:30:00Z");
    expect((await read(article("<p>5 March 2024</p>", "", head))).date).toBe("2024-03-05");
  });

  const time = '<time datetime="2024-03-05">5 March</time>';
  test.each([
    ["a comment", article("", `<div id="comments"><p>${time} Nice.</p></div>`)],
    [
      "a comment's microdata",
      article(
        "",
        '<div itemtype="https://schema.org/Comment"><meta itemprop="datePublished" content="2024-03-05"></div>',
      ),
    ],
    ["a comment's JSON-LD", article("", jsonLd({ "@type": "Comment", datePublished: "2024-03-05" }))],
    ["another article", article("", `<aside><a href="/other">Other</a> ${time}</aside>`)],
    ["an update", article("<p>Last updated 5 March 2024</p>")],
    ["an event", article("<p>Open until 5 March 2024</p>")],
    ["a sentence", article("<p>The lock was opened on 5 March 2024.</p>")],
    ["a day and a month that could be swapped", article("<p>3/5/2024</p>")],
    ["a placeholder", article("", "", meta("article:published_time", "1970-01-01T00:00:00Z"))],
  ])("is not that of %s", async (_name, html) => {
    expect((await read(html)).date).toBeUndefined();
  });

  test("is read as Intl writes it, in any of these languages", async () => {
    const languages = "en-US en-GB de fr es pt it nl pl ru tr sv cs ja zh".split(" ");
    const days = fc.date({ min: new Date("1995-01-01"), max: new Date("2024-12-31"), noInvalidDate: true });
    const property = fc.asyncProperty(fc.constantFrom(...languages), days, async (language, day) => {
      const written = day.toLocaleDateString(language, { dateStyle: "long", timeZone: "UTC" });
      const { date } = await read(`<html lang="${language}">${article(`<p>${written}</p>`)}`);
      expect(date, written).toBe(day.toISOString().slice(0, 10));
    });
    await fc.assert(property, { seed: 14, numRuns: 150 });
  });
});
