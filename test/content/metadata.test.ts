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

describe("the author and the date", () => {
  const link = (href: string) => `<a href="${href}">Ana Lima</a>`;
  const tags = times(20, (number) => `<a href="/tag/${number}">Harbours ${number}</a>, `);
  test.each([
    ["deeply indented markup", `<div>${" ".repeat(600)}<p>By Ana Lima, 5 March 2024</p></div>`],
    ["a line with many tags", `<p>5 March 2024 by ${link("/x")} | ${tags}</p>`],
    ["WordPress", `<p>This entry was posted in <a href="/n">News</a> on March 5, 2024 by ${link("/x")}.</p>`],
    [
      "WordPress in German",
      `<p>Veröffentlicht am 5. März 2024 von ${link("/x")} in <a href="/n">Häfen</a></p>`,
    ],
    ["a category between them", "<p>Posted on March 5, 2024 in News by Ana Lima</p>"],
    [
      "a date in stacked blocks",
      '<div class="entry-date"><div>05</div><div>Mar</div><div>2024</div></div><p>by Ana Lima</p>',
    ],
    [
      "hAtom that calls every date an update",
      '<span class="vcard author"><span class="fn">Ana Lima</span></span> <span class="date updated">March 5, 2024</span>',
    ],
    [
      "Blogger",
      `<span class="post-author vcard">Posted by <span class="fn">${link("/profile/1")}</span></span>
      at <abbr class="published" title="2024-03-05T10:15:00+01:00">10:15</abbr>`,
    ],
    [
      "Drupal",
      `<span property="dc:date dc:created" content="2024-03-05T10:15:00+01:00">Submitted by
      <span class="username">Ana Lima</span> on Tue, 03/05/2024 - 10:15</span>`,
    ],
    [
      "Joomla",
      `<dl><dt>Details</dt><dd class="createdby">Geschrieben von Ana Lima</dd>
      <dd class="modified">Zuletzt aktualisiert: 09. April 2024</dd><dd>Veröffentlicht: 05. März 2024</dd></dl>`,
    ],
    ["Medium", `<a data-testid="authorName" href="/x">Ana Lima</a><p>4 min read · Mar 5, 2024</p>`],
    ["Substack", `<div>${link("https://substack.example/@ana")}</div><div>Mar 05, 2024</div>`],
    ["a definition list", "<dl><dt>Autorin</dt><dd>Ana Lima</dd><dt>Datum</dt><dd>05.03.2024</dd></dl>"],
    [
      "labels on lines of their own",
      "<p>Written by</p><p>Ana Lima</p><p>Updated</p><p>9 April 2024</p><p>Published</p><p>5 March 2024</p>",
    ],
    ["an update before them", "<p>By Ana Lima | Updated 9 April 2024 | Published 5 March 2024</p>"],
    ["a name that runs into the date", '<div class="byline">By Ana Lima March 5, 2024</div>'],
    ["a job title in its own element", `<p>By ${link("/x")}<span>Harbour Desk</span></p><p>2024-03-05</p>`],
    ["a job title after a comma", "<p>By Ana Lima, Senior Writer</p><p>Tuesday, March 5, 2024</p>"],
    ["the site's name after a comma", '<p class="byline">Ana Lima, Site</p><p>5 Mar 2024</p>'],
    ["a photographer beside them", "<p>Text: Ana Lima Fotos: Bo Berg</p><p>Stand: 5.3.2024</p>"],
    ["the end of a lead", `<p>${"Die Flut kommt früher. ".repeat(8)}Von Ana Lima</p><p>05.03.2024</p>`],
    ["French", "<p>Publié le mardi 5 mars 2024 à 10h15 par Ana Lima</p>"],
    ["Spanish", "<p>Por Ana Lima - 5 marzo, 2024</p>"],
    ["Italian", "<p>di Ana Lima martedì 5 marzo 2024</p>"],
    ["Portuguese", "<p>Por Ana Lima em 5 de março de 2024</p>"],
    ["Dutch", "<p>Geplaatst op dinsdag 5 maart 2024 door Ana Lima</p>"],
    ["Polish", "<p>Autor: Ana Lima</p><p>5 marca 2024 roku</p>"],
    ["Russian", "<p>Текст: Ana Lima</p><p>5 марта 2024 года</p>"],
  ])("are read from %s", async (_name, header) => {
    const { author, date } = await read(article(header));
    expect([author, date?.slice(0, 10)]).toEqual(["Ana Lima", "2024-03-05"]);
  });

  test.each([
    ["2024年3月5日 作者：张三 来源：港口日报", "张三"],
    ["2024/03/05 文／山田 太郎", "山田 太郎"],
    ["5. März 2024 von Ana Le Blanc und Bo van den Berg", "Ana Le Blanc, Bo van den Berg"],
    ["05.03.2024, 16:20 von harbour_cat", "harbour_cat"],
    ['<span class="author">Redaktion</span> 05.03.2024', "Redaktion"],
    ["By admin - 2024-03-05", undefined],
  ])("are read from %s", async (line, author) => {
    const page = await read(article(`<p>${line}</p>`));
    expect([page.author, page.date]).toEqual([author, "2024-03-05"]);
  });

  test("are found beside a headline that has no heading tag", async () => {
    const before = `<div>${prose("Welcome")}${prose("Visit")}${prose("Join")}</div>`;
    const html = `<title>Spring tides</title>${before}<div>Spring tides</div><p>5.3.2024</p>${text}`;
    expect((await read(html)).date).toBe("2024-03-05");
  });

  test("are those under the text, not those of the boxes after it", async () => {
    const credit = (name: string, day: number) => `<p>Posted on ${day} March 2024 by ${name}</p>`;
    const html = `<div><h1>Tides</h1>${text}${credit("Ana Lima", 5)}</div><div>${credit("Bo Berg", 9)}</div>`;
    expect(await read(html)).toMatchObject({ author: "Ana Lima", date: "2024-03-05" });
  });

  const posting = { "@type": "BlogPosting", datePublished: "2024-03-05" };
  test.each([
    [
      "JSON-LD in a CDATA section",
      `<script type="application/ld+json">/*<![CDATA[*/${JSON.stringify({ ...posting, author: "Ana Lima" })}/*]]>*/</script>`,
    ],
    [
      "JSON-LD with objects in place of text",
      jsonLd([{ "@type": { toString: 1 } }, { ...posting, author: [{ name: { toString: 1 } }, "Ana Lima"] }]),
    ],
    ["a name in parts", jsonLd({ ...posting, author: { givenName: "Ana", familyName: "Lima" } })],
    [
      "a Twitter card",
      meta("twitter:label1", "Written by") +
        meta("twitter:data1", "Ana Lima") +
        meta("og:pubdate", "2024-03-05"),
    ],
    [
      "microdata",
      `<div itemprop="review"><meta itemprop="datePublished" content="2024-04-09"></div>
      <span itemprop="author"><meta itemprop="name" content="Ana Lima"></span>${meta("DC.Date.Issued", "2024-03-05")}`,
    ],
  ])("are read from %s", async (_name, markup) => {
    expect(await read(article("", markup))).toMatchObject({ author: "Ana Lima", date: "2024-03-05" });
  });
});

describe("the author", () => {
  test("of a paper is all who have a citation tag", async () => {
    const tags = ["Lima, Ana", "van Berg, Bo", "Cy Dunn"].map((name) => meta("citation_author", name));
    expect((await read(article("", "", tags.join("")))).author).toBe("Ana Lima, Bo van Berg, Cy Dunn");
  });

  test("is read from a box beside the text", async () => {
    const box = '<aside class="author-box"><h3><a href="/author/ana">About Ana Lima</a></h3></aside>';
    expect((await read(article("", box))).author).toBe("Ana Lima");
  });

  test("is not that of a book under review, where the page also shows its own", async () => {
    const html = article(`<p>By Bo Berg</p>${text}<p>Yours, Ana Lima</p>`, "", meta("author", "Ana Lima"));
    expect((await read(html)).author).toBe("Ana Lima");
  });

  test("of a personal site may have the site's name", async () => {
    expect((await read(article("<p>By Ana Lima</p>"), { url: "https://analima.example/" })).author).toBe(
      "Ana Lima",
    );
  });

  test.each([
    ["the account that uploaded the text", "Bo Berg", "By Ana Lima", "Ana Lima"],
    ["only the first author", "Ana Lima", "By Ana Lima and Bo Berg", "Ana Lima, Bo Berg"],
    ["the same person", "Ana Lima", "By ANA LIMA", "Ana Lima"],
  ])("is the byline's, where the metadata names %s", async (_name, stated, byline, author) => {
    expect((await read(article(`<p>${byline}</p>`, "", meta("author", stated)))).author).toBe(author);
  });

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
    ["a photographer in a byline's markup", article('<p class="author">Photo by Bo Berg</p>')],
    ["the last editor", article("<p>Last updated on 5 March 2024 by Bo Berg</p>")],
    ["a heading", article('<h3 class="author-title">About the Author</h3>')],
    ["a web agency", article("", "", meta("author", "Pixelwerk GmbH"))],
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
    "2024. 3. 5.",
    '<time class="updated" datetime="2024-04-09">9 April 2024</time><time datetime="2024-03-05">5 March 2024</time>',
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

  test.each([
    ["a tag that may hold the last change", meta("date", "2024-04-09"), "<p>5 March 2024</p>"],
    ["a later import", meta("article:published_time", "2024-04-09"), "<p>Published 5 March 2024</p>"],
    ["a year alone", meta("citation_date", "2024"), "<p>5 March 2024</p>"],
    ["a template's attribute", "", '<time datetime="2011-01-12">5 March 2024</time>'],
  ])("that the page shows overrules %s", async (_name, head, header) => {
    expect((await read(article(header, "", head))).date).toBe("2024-03-05");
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
    ["a list's entries", article(times(3, (day) => `<p>${day} March 2024</p>`))],
    ["a range of days", article("<p>5.–7. März 2024</p><p>05.03.2024 - 07.03.2024</p>")],
    ["the site's header", `<div id="header">Tuesday, 5 March 2024</div>${article("")}`],
    ["an update under its label", article("<p>Last updated</p><p>5 March 2024</p>")],
    ["a version number", article("<p>Version 10.11.12</p><p>v18.12.10</p>")],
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
