import { describe, expect, test } from "vitest";
import { prose, read, site, times } from "./support.js";

const STORY = '<meta property="article:published_time" content="2024-01-01">';
const PRODUCT = '<meta property="og:type" content="product">';
const THREAD_URL = "https://site.example/threads/12";
const kept = prose("KEPT", 1);
const body = times(4, () => prose("KEPT", 4));
const links = (label: string) =>
  `<ul>${times(3, (n) => `<li><a href="/g/${n}">${label} guide to trimming the wicks of lamps</a>`)}</ul>`;

/** Every `KEPT` of the page must come out, and no `NOISE`. */
async function expectContent(html: string, url?: string) {
  const { text } = await read(html, url ? { url } : {});
  expect(text.match(/KEPT/g)).toEqual(html.match(/KEPT/g));
  expect(text).not.toMatch(/NOISE|NAV|FOOTER/);
}

describe("an article keeps", () => {
  test.each([
    [
      "a numbered figure's caption",
      '<figure><img src="a"><figcaption class="c">Figure 1: KEPT</figcaption></figure>',
    ],
    [
      "the columns of a table that are named like a byline",
      `<table>${times(2, () => '<tr><td class="author">KEPT<td class="date">KEPT')}</table>`,
    ],
    [
      "the caption of a table",
      '<div class="table-caption">KEPT in millions</div><table><tr><th>A<tr><td>1</table>',
    ],
    ["a calculator", '<form><label>KEPT <input value="250"></label> <output>1,204</output></form>'],
    [
      "a figure after its label",
      '<ul><li>Opens <span class="date">KEPT 3</span></ul><dl><dt>Credits<dd class="credits">KEPT 5</dl>',
    ],
    [
      "a figure that screen readers get in other words",
      '<div><span aria-hidden="true">KEPT 4.5</span></div>',
    ],
    ["a menu with prices", '<ul class="menu"><li>KEPT $4<li>KEPT $9</ul>'],
    ["a plain caption", '<figure><img src="a"><figcaption>KEPT at dusk</figcaption></figure>'],
    [
      "a formula that has MathJax's context menu",
      '<p><mjx-container class="MathJax CtxtMenu_Attached_0"><math><mtext>KEPT</mtext></math></mjx-container></p>',
    ],
    ["no credit", '<figure><img src="a"><figcaption>NOISE. Photo: Ana</figcaption></figure>'],
    [
      "a quotation's source",
      '<figure><blockquote>KEPT</blockquote><figcaption class="c">KEPT</figcaption></figure>',
    ],
    ["links that it introduces", `<p>Read these:</p>${links("KEPT")}<h2>Sources</h2>${links("KEPT")}`],
    ["no related links", `<p>Related:</p>${links("NOISE")}`],
    ["a link to a file", '<p><a href="/report.pdf">KEPT Download the whole report</a></p>'],
    [
      "linked headings",
      times(3, (n) => `<h3><a href="/${n}">KEPT The best brass lamp of all</a></h3>${kept}`),
    ],
    ["an aside in its text", `<aside><h3>KEPT</h3>${kept}</aside>`],
    [
      "a sentence that is wholly a link",
      '<div><p><a href="/earlier">KEPT Three skippers denied it.</a></p></div>',
    ],
    [
      "a heading that links to the contents",
      `<h2><a class="toc-backref" href="#id1">KEPT Why is the lamp lit?</a></h2><ul><li>KEPT</ul>`,
    ],
    ["a side note", "<aside><ol><li>KEPT in the ledger.</ol></aside>"],
    ["a DocBook sidebar", `<div class="sidebar">${kept}</div>`],
    ["a button in a sentence", "<p>Ships must always keep to the <button>KEPT</button> at night.</p>"],
    ["no cross link in German", '<p>Lesen Sie auch: <a href="/x">NOISE Die besten Lampen</a></p>'],
    ["no credit on a line of its own", "<p>Foto: NOISE</p>"],
    [
      "a sentence that begins like a byline",
      `<p>Posted on the harbour wall, KEPT the notice told every skipper to stay in port that night.</p>`,
    ],
    ["footnotes", '<footer class="footnotes"><ol><li>KEPT</ol></footer>'],
  ])("%s", (_name, part) =>
    expectContent(site(`<article><h1>Lighthouses</h1>${body}${part}${body}</article>`, STORY)),
  );

  test.each([
    ["a heading that the title lacks", `<h1>KEPT by night</h1>${body}`],
    ["its lead", `<header><h1>Lighthouses</h1>${kept}</header><div>${body}</div>`],
    [
      "a lead in a heading",
      `<header><h1>Lighthouses</h1><h2>KEPT Nobody expected the storm that came in 1908.</h2></header><div>${body}</div>`,
    ],
    [
      "its first and last paragraphs in containers of their own",
      `<h1>Lighthouses</h1><div><p>KEPT Nobody expected the storm that came.</p></div><div><div>${body}</div></div>
      <div class="ad">NOISE</div><div><p>KEPT In the end the town had its port.</p></div>`,
    ],
    ["paragraphs beside its body", `<h1>Lighthouses</h1>${kept}<div>${body}${body}</div>${kept}`],
    ["a box of short steps", `<div>${body}</div><div><h2>Steps</h2><ol><li>KEPT<li>KEPT</ol></div>`],
  ])("%s", (_name, inside) => expectContent(site(`<article>${inside}</article>`, STORY)));
});

test.each([
  ["news.com", "reports.com", "www.news.com"],
  ["news.co.uk", "reports.co.uk", "www.news.co.uk"],
  ["ana.github.io", "bo.github.io", "ana.github.io"],
])("an article on %s keeps a link to %s, and drops one to a story on %s", (host, other, own) => {
  const link = (to: string, label: string) =>
    `<p><a href="https://${to}/a">${label} The yearly report on lamps and wicks</a></p>`;
  const article = `<article>${body}${link(other, "KEPT")}${body}${link(own, "NOISE")}</article>`;
  return expectContent(site(article, STORY), `https://${host}/story`);
});

describe.each(["", STORY])("a topic that resembles boilerplate stays (%#)", (head) => {
  test.each(["Related work", "Cookies", "Share", "Comments", "Similar triangles", "Recommended settings"])(
    "%s",
    (topic) => {
      const name = topic.toLowerCase().replace(" ", "-");
      const section = `<section id="${name}"><h2>2. ${topic}</h2>${kept}</section>`;
      return expectContent(site(`<main>${body}${section}${section.replace("2. ", "")}</main>`, head));
    },
  );
});

test.each([
  [
    "the parts of a cookie policy",
    `<main><h1>Cookie policy</h1>${body}<div class="cookie-kind">${kept}</div></main>
    <div class="cookies">${prose("NOISE")}<button>Accept</button></div>`,
  ],
  [
    "the descriptions of an API reference",
    `<main>${times(4, () => `<section><h3>KEPT</h3><div class="api-comment">${kept}</div></section>`)}</main>`,
  ],
  [
    "an article in a container that is named like comments",
    `<div class="opinion comment"><article><h1>Lighthouses</h1>${prose("KEPT", 6)}</article></div>`,
  ],
  [
    "the text between a manual's heading and its table",
    `<div><div><h2>Lighthouses</h2></div>${kept}<div><table>${times(20, () => `<tr><td>${kept}`)}</table></div></div>`,
  ],
  [
    "a book's table of contents",
    `<div><h1>Lighthouses</h1>${prose("KEPT", 3)}<div class="toc">${times(9, () => links("KEPT"))}</div></div>`,
  ],
  ["a question on a button", `<main>${body}<div><button>KEPT?</button>${kept}</div></main>`],
  [
    "a listing whose cards are named as related",
    `<main><h1>Guides</h1><div class="recirc">${links("KEPT")}</div></main>`,
  ],
])("%s", (_name, page) => expectContent(site(page)));

test("a product keeps its visible price, its tabs, and its description once", async () => {
  const description = `<div>${prose("Brass", 2)}</div>`;
  const { text } = await read(
    site(
      `<main><h1>Lamp</h1><span aria-hidden="true">$49</span><span class="sr-only">49 dollars</span>
      ${description}${description}<div role="tabpanel" id="shipping" hidden>Two days.</div></main>`,
      PRODUCT,
    ),
  );
  expect(text.match(/\$49|Brass|Two days/g)).toEqual(["$49", "Brass", "Two days"]);
});

describe("a thread keeps", () => {
  const said = (n: number) => prose("KEPT", n === 2 ? 20 : 1);

  test.each([
    [
      "posts in bare articles",
      times(5, (n) => `<article><a href="/u/${n}">somebody-with-a-name</a>${said(n)}</article>`),
    ],
    [
      "replies beside their post",
      `<div class="post">${body}</div>${times(5, () => `<div class="comment">${kept}</div>`)}`,
    ],
    [
      "a discussion that dwarfs its summary",
      `${prose("KEPT", 3)}<div id="comments">${times(30, () => `<div class="comment">${prose("KEPT", 3)}</div>`)}</div>`,
    ],
  ])("%s", (_name, posts) => expectContent(site(`<main><h1>Which lamp?</h1>${posts}</main>`)));

  test.each([
    [
      "unnamed replies",
      `<div>${body}</div><div id="comments">${times(5, (n) => `<div>${said(n)}</div>`)}</div>`,
    ],
    [
      "a short opening post",
      `<div><p>KEPT?</p></div>${times(5, (n) => `<div class="comment-body">${said(n)}</div>`)}`,
    ],
    [
      "every comment under an answer",
      `<div class="answer"><div class="post-body">${body}</div>
      <div class="comments">${times(12, () => '<div><span class="comment-copy">KEPT no longer true</span></div>')}</div></div>`,
    ],
  ])("%s", (_name, posts) => expectContent(site(`<main><h1>Which lamp?</h1>${posts}</main>`), THREAD_URL));
});

test.each([
  `<aside>${prose("NOISE Subscribe now", 1)}</aside><aside class="ad">${prose("NOISE", 1)}</aside>`,
  `<div class="newsletter"><h3>Our newsletter</h3>${prose("NOISE", 1)}</div>`,
  `<section class="comments"><h2>Comments</h2>${prose("NOISE", 1)}</section>`,
  `<div class="comment">${prose("NOISE", 1)}</div>`,
  `</article><div id="comments">${times(90, () => `<div class="comment"><b>al</b>${prose("NOISE", 5)}</div>`)}</div>`,
])("boilerplate that reads like a section still goes (%#)", (part) =>
  expectContent(site(`<article><h1>Lighthouses</h1>${body}${part}</article>`)),
);

describe("a page that is not what it claims", () => {
  const grid = `<ul>${times(40, (n) => `<li><a href="/p/${n}">KEPT brass lamp ${n}</a> $49`)}</ul>`;

  test("a guide with the site's product in its structured data", () => {
    const data = '<script type="application/ld+json">{"@type":"Product","name":"Harbour Suite"}</script>';
    return expectContent(
      site(`<main><h1>Wicks</h1>${body}${body}<div class="overview">${body}</div></main>`, data),
    );
  });

  test("a shop's list that calls itself an article", () => {
    const head = '<meta property="og:type" content="article">';
    return expectContent(
      site(`<main><h1>Lamps</h1><div>${prose("KEPT", 3)}</div><div>${grid}</div></main>`, head),
    );
  });

  test("a list at a thread's address", () => {
    const notices = times(2, () => '<div class="message">Saved</div>');
    return expectContent(site(`<div>${notices}</div><main><h1>Lamps</h1>${grid}</main>`), THREAD_URL);
  });

  test("a list that is named for the link that skips to it", () =>
    expectContent(site(`<h1>Lamps</h1><div id="skip-to-products">${grid}</div>`)));
});

test("a product keeps a description in a drawer, without its chart of ratings", () =>
  expectContent(
    site(
      `<main><h1>Lamp</h1><p>$49</p><div role="dialog"><div class="description">${prose("KEPT", 2)}</div></div>
      <div>${prose("KEPT", 4)}</div><div class="reviews">${times(20, (n) => `<div>NOISE ${n} stars</div>`)}</div></main>`,
      PRODUCT,
    ),
  ));

test("code that is set line by line is one block", async () => {
  const { markdown } = await read(
    '<div class="fragment"><div class="line">if (a)</div>\n<div class="line">  b();</div></div>',
  );
  expect(markdown).toBe("```\nif (a)\n  b();\n```");
});

describe("a manual keeps", () => {
  test("a heading that links to itself, whatever its classes", () =>
    expectContent(
      site(
        `<main>${body}<h2 class="hideOnScrollNavbar" id="wicks">KEPT<a href="#wicks"></a></h2>${body}</main>`,
      ),
    ));

  test("a table of related items", () =>
    expectContent(
      site(`<main>${body}<table class="related"><tr><th>KEPT<tr><td><a href="/a">KEPT</a></table></main>`),
    ));

  test("the links under See also", () => {
    const names = ["a", "b", "c", "d"].map((name) => `<a href="/${name}">KEPT-lamp(7)</a>`).join(", ");
    const section = (text: string) => `<div class="sect1"><h2>KEPT</h2><div>${text}</div></div>`;
    return expectContent(site(`<div>${section(body).repeat(3)}${section(`<p>${names}</p>`)}</div>`));
  });

  test("the short sections beside a long one", () => {
    const section = (text: string) => `<div class="sect2"><div><h3>KEPT</h3></div>${text}</div>`;
    return expectContent(site(`<div>${section(kept)}${section(`<div>${body.repeat(5)}</div>`)}</div>`));
  });

  test("the cards under a section's heading", () => {
    const cards = times(4, (n) => `<a href="/way/${n}"><h5>KEPT way ${n}</h5></a>`);
    return expectContent(
      site(`<article>${body}<h3 id="ways">KEPT</h3><div>${cards}</div>${body}</article>`, STORY),
    );
  });
});

test("a short article is not replaced by a long run of unnamed comments", () =>
  expectContent(
    site(
      `<div><article><h1>Lighthouses</h1>${prose("KEPT")}${prose("KEPT")}</article></div>
      <div class="talk"><ul>${times(12, (n) => `<li><div>Reader ${n}</div><div>${prose("NOISE", 2)}${prose("NOISE", 2)}</div></li>`)}</ul></div>`,
      '<meta property="og:type" content="article">',
    ),
  ));

test("a DocBook title page keeps its table of contents", () =>
  expectContent(
    `<title>Lamps</title><div class="navheader"><table><tr><td>NOISE</td><td><a href="next.html">Next</a></table></div>
    <div class="book"><div class="titlepage"><h1>Lamps</h1></div><div class="toc"><p>Table of Contents</p>
    <dl class="toc">${times(20, (n) => `<dt><a href="${n}.html">KEPT Chapter ${n}</a></dt>`)}</dl></div></div>`,
  ));

test("a product keeps the price that follows its former one", () =>
  expectContent(
    site(
      `<main><div><h1>Lighthouses</h1><p><s>KEPT $80</s></p><p>KEPT $64</p>
      <ul>${times(18, () => "<li>One more choice of colour and of size")}</ul></div><div class="description">${body}</div></main>`,
      PRODUCT,
    ),
  ));
