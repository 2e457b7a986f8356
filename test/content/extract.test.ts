import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { extract } from "searchwright";
import { describe, expect, test } from "vitest";
import { failure } from "../support/resources.js";
import { markdownOf, prose, read, site, times, URL_OF_PAGE } from "./support.js";

const ARTICLE = '<meta property="og:type" content="article">';
const cards = (label: string) =>
  times(
    4,
    (n) =>
      `<li><h3><a href="/p/${n}">${label} ${n}</a></h3><p>A short note on what that page is about.</p></li>`,
  );

describe("main content", () => {
  test("an article loses what surrounds it", async () => {
    const html = site(
      `<div id="cookie-notice">${prose("NOISE")}</div><article><h1>Lighthouses</h1><p class="byline">NOISE</p>
      <div class="body">${prose("First")}<div class="ad">NOISE</div><h2>Lamps</h2>${prose("Second")}
      <p><a href="/other">NOISE a headline of another story</a></p><p>Short.</p>
      <ul><li><a href="https://elsewhere.example/">The study on which this is based</a></ul></div>
      <div class="share"><a href="/s">NOISE</a></div></article><ul>${cards("NOISE")}</ul>
      <section id="comments">${times(9, () => `<div class="comment-body">${prose("NOISE", 5)}</div>`)}</section>`,
      ARTICLE,
    );
    const { text } = await read(html);
    expect(text).toMatch(/^First.*\n\nLamps\n\nSecond.*\n\nShort\.\n\nThe study on which this is based$/);
    expect((await read(html, { fullPage: true })).text).toMatch(/NAV.*NOISE.*First.*FOOTER/s);
  });

  test("an article in several parts stays whole", async () => {
    const part = (label: string, length: number) =>
      `<div><div class="text">${prose(label, length)}</div></div>`;
    const { text } = await read(
      site(`<div>${part("First", 1)}${part("Second", 20)}${part("Third", 1)}</div>`, ARTICLE),
    );
    expect(text).toMatch(/First.*Second.*Third/s);
  });

  test("documentation keeps short sections, notes, link lists and topics named like boilerplate", async () => {
    const markdown = await markdownOf(
      site(`<div class="sidebar"><a href="/i">NOISE</a></div><main><h1>API</h1><section>${prose("Intro", 30)}</section>
      <section id="cookies"><h2>Cookies</h2><p>Set one.</p></section><aside class="note">Careful.</aside>
      <h2 id="navigation">Navigation</h2><pre>go()</pre><ul><li><a href="a">A</a><li><a href="b">B</a><li><a href="c">C</a></ul></main>`),
    );
    expect(markdown).toMatch(/^# API.*## Cookies\n\nSet one.*Careful.*## Navigation.*go\(\).*- \[C\]/s);
    expect(markdown).not.toMatch(/NOISE|NAV|FOOTER/);
  });

  test.each([1, 20])(
    "a product keeps its name, price, description and specifications (%i)",
    async (length) => {
      const { markdown } = await read(
        site(`<main><div class="product-sidebar"><h1>Brass lamp</h1><form><span>$49.00</span><p>In stock</p><button>Add to cart</button></form></div>
      <div class="description">${prose("Solid brass", length)}</div><h2>Specifications</h2><table><tr><th>Weight<td>2 kg</table>
      <section><h2>You may also like</h2><ul>${cards("NOISE")}</ul></section>
      <div class="reviews">${times(9, () => prose("NOISE"))}</div></main>`),
      );
      expect(markdown).toMatch(/# Brass lamp.*\$49\.00.*In stock.*Solid brass.*\| Weight \| 2 kg \|/s);
      expect(markdown).not.toContain("NOISE");
    },
  );

  test("a listing keeps its cards", async () => {
    const markdown = await markdownOf(
      site(
        `<main><h1>News</h1><section><h2>Latest news</h2><ul>${cards("Story")}</ul></section></main>`,
        ARTICLE,
      ),
    );
    expect(markdown.match(/\[Story \d\]\(https:/g)).toHaveLength(4);
  });

  test.each([
    ["Just this.", "Just this."],
    ["<title>T</title><p>No html or body tag.", "No html or body tag."],
    ["<head><title>T</title><div>The head is never closed.", "The head is never closed."],
    ["<body><p>Before.</p></body></html><p>After.", "Before.\n\nAfter."],
    ["<nav>Only a menu.</nav>", "Only a menu."],
    [site("<div>One sentence.</div>"), "One sentence."],
    [site("<main></main><p>Beside an empty main.</p>"), "Beside an empty main."],
    ['<form id="page"><p>All in a form.</p></form>', "All in a form."],
  ])("a tiny page comes out: %s", async (html, text) => {
    expect((await read(html)).text).toBe(text);
  });

  test("Chinese text counts for what it says, not its length", async () => {
    const paragraph = "<p>灯塔的守护人每天黄昏登上塔顶，修剪灯芯，并把天气写进日志。</p>";
    const { text } = await read(
      site(
        `<div>${paragraph.repeat(6)}</div><div><p>NOISE Copyright and other small print here.</p></div>`,
        ARTICLE,
      ),
    );
    expect(text.split("\n\n")).toHaveLength(6);
  });
});

describe("threads", () => {
  const said = (n: number) => (n === 2 ? prose("POST2", 25) : `<p>POST${n} Thanks.</p>`);
  const threads = {
    "questions and answers": times(
      5,
      (n) => `<div class="${n === 1 ? "question" : "answer"}"><div class="js-voting-container">NOISE</div>
      <div class="s-prose js-post-body">${said(n)}</div><div class="user-details"><a href="/users/${n}">user${n}</a></div></div>`,
    ),
    "posts in noscript": `<noscript><div id="main-outlet">${times(
      5,
      (n) => `<div class="topic-body crawler-post">
      <span class="creator" itemprop="author"><a href="/u/${n}">user${n}</a></span><div class="post" itemprop="text">${said(n)}</div></div>`,
    )}</div></noscript>`,
    "an issue": times(
      5,
      (n) => `<div class="timeline-comment"><a class="author" href="/${n}">user${n}</a>
      <table><tr><td class="comment-body markdown-body">${said(n)}</table></div>`,
    ),
    "a bulletin board": times(
      5,
      (
        n,
      ) => `<div class="post"><dl class="postprofile"><dt><a class="username" href="m">user${n}</a><dd>NOISE</dl>
      <div class="postbody"><div class="content">${said(n)}</div><div class="signature">${prose("NOISE", 1)}</div></div></div>`,
    ),
    "plain posts": times(5, (n) => `<div class="post"><b>user${n}</b>${said(n)}</div>`),
    "articles as posts": times(
      5,
      (n) => `<article class="message"><header>user${n}</header>${said(n)}</article>`,
    ),
    "replies named comments": times(
      5,
      (n) => `<div class="comment"><span class="author">user${n}</span>${said(n)}</div>`,
    ),
  };

  describe.each(["https://site.example/page", "https://site.example/threads/12"])("at %s", (url) => {
    test.each(Object.entries(threads))("%s: every post, under its author", async (_name, posts) => {
      const { text } = await read(site(`<h1>Which lamp?</h1><div>${posts}</div>`), { url });
      expect(text.match(/user\d|POST\d/g)?.join("")).toBe(times(5, (n) => `user${n}POST${n}`));
      expect(text).not.toMatch(/NOISE|NAV|FOOTER/);
    });
  });

  test("an opening post that is marked up differently stays, and a long quotation of it is cut", async () => {
    const { text } = await read(
      site(`<main><h1>Which lamp?</h1><div>${prose("Opening")}</div><div class="comment-body">${prose("Reply")}</div>
      <div class="comment-body"><blockquote>${prose("Reply")}</blockquote><p>Agreed.</p></div></main>`),
      { url: "https://site.example/comments/12" },
    );
    expect(text).toMatch(/Opening.*\n\nReply.*log\.\n\nReply.{30,80}…\n\nAgreed\.$/);
  });
});

describe("metadata", () => {
  test("comes from the head", async () => {
    const document =
      await read(`<html lang="pt_BR"><title>Tides | Harbour</title><meta name="author" content="By Ana Lima">
      <meta name="description" content="On  tides &amp;amp; moons."><meta property="article:published_time" content="2024-03-05T10:00:00+0100"><h1>Tides</h1>`);
    expect(document).toMatchObject({
      title: "Tides",
      author: "Ana Lima",
      date: "2024-03-05T10:00:00+01:00",
      language: "pt-BR",
      excerpt: "On tides & moons.",
    });
  });

  test("comes from JSON-LD, past a broken block", async () => {
    const graph = [
      { datePublished: "March 5, 2024", author: [{ "@id": "#a" }, "Bo"] },
      { "@id": "#a", name: "Ana" },
    ];
    const json = (text: string) => `<script type="application/ld+json">${text}</script>`;
    expect(await read(`${json("{")}${json(JSON.stringify({ "@graph": graph }))}<p>x`)).toMatchObject({
      author: "Ana, Bo",
      date: "2024-03-05",
    });
  });

  test("comes from the text, and what is unknown is absent", async () => {
    const document = await read(
      `<meta name="date" content="2024-02-31"><h1>Tides</h1><a rel="author" href="/a">Ana</a>${prose("First", 9)}`,
    );
    expect(document).toMatchObject({
      title: "Tides",
      author: "Ana",
      excerpt: expect.stringMatching(/^First.{200,294}…$/),
    });
    expect(Object.keys(document)).not.toContain("date");
  });
});

describe("bad input", () => {
  test.each([
    [undefined, { url: URL_OF_PAGE }, "html must be a string"],
    ["", { url: "/page" }, "must be an absolute URL"],
    ["", { url: URL_OF_PAGE, fullpage: true }, 'Did you mean "fullPage"'],
    ["", undefined, "options must be an object"],
  ])("names the mistake", async (html, options, message) => {
    const error = await failure(extract(html as never, options as never));
    expect(error).toMatchObject({ code: "invalid_input", message: expect.stringContaining(message) });
  });

  test.each([
    ["<div>".repeat(100_000), "500 levels"],
    ["<br>".repeat(500_001), "500,000 elements"],
  ])("a page past a limit is too_large (%#)", async (html, limit) => {
    expect(await failure(read(html))).toMatchObject({
      code: "too_large",
      message: expect.stringContaining(limit),
    });
  });

  test.each(["<div>", "<ul><li>", "<blockquote>", "<table><tr><td>", "<b>"])(
    "deep nesting of %s is read",
    async (tags) => {
      expect((await read(`${tags.repeat(160)}deep`)).text).toBe("deep");
    },
  );

  test("tags that are left open do not count as nesting", async () => {
    const { text } = await read(`${"<p><font>a".repeat(600)}<ul>${"<li><b>b".repeat(600)}`);
    expect(text.replace(/\s/g, "")).toHaveLength(1200);
  });

  test("no soup of tags throws, or loses text with fullPage", async () => {
    const names =
      "p div a b ul ol li table tr td th caption pre code h1 h2 main article nav form blockquote br span body sup".split(
        " ",
      );
    const tag = fc
      .tuple(fc.constantFrom("<", "</"), fc.constantFrom(...names))
      .map(([start, name]) => `${start}${name}>`);
    const property = fc.asyncProperty(
      fc.array(fc.oneof(tag, tag, fc.constant("x")), { maxLength: 40, size: "max" }),
      async (parts) => {
        const count = parts.filter((part) => part === "x").length;
        expect((await read(parts.join(""), { fullPage: true })).text.split("x").length - 1).toBe(count);
        expect((await read(parts.join(""))).text.includes("x")).toBe(count > 0);
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 1500 });
  });
});

test("CommonJS can extract, and nothing else is printed", () => {
  const script = `require("searchwright").extract('<script type="application/ld+json">{</script><p>Hi', { url: "${URL_OF_PAGE}" })
    .then((page) => console.log(page.text))`;
  expect(execFileSync(process.execPath, ["-e", script], { encoding: "utf8" })).toBe("Hi\n");
});
