import { load } from "cheerio";
import fc from "fast-check";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { markdownOf, read } from "./support.js";

const escapeHtml = (text: string) => text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);

describe("Markdown", () => {
  test.each([
    ["headings", '<h1>One</h1><h3>Three <a href="#three">¶</a></h3><p>Text', "# One\n\n### Three\n\nText"],
    ["emphasis", "<p>a<b> bold </b><i>it</i><i>alic</i> <del>gone</del>", "a **bold** *italic* ~~gone~~"],
    ["inline code", "<p>Use <code>a*b</code> or <code>`c`</code>", "Use `a*b` or `` `c` ``"],
    ["line breaks", "<p>a<br>b<br><br>c", "a  \nb\n\nc"],
    ["quotes", "<blockquote><p>a<p>b</blockquote>", "> a\n>\n> b"],
    ["nested lists", "<ul><li>a<ol><li>b<li>c</ol><li>d</ul>", "- a\n  1. b\n  2. c\n- d"],
    [
      "a list's start",
      '<ol start="9"><li>a<li><p>b<pre>x\ny</pre></ol>',
      "9. a\n10. b\n\n    ```\n    x\n    y\n    ```",
    ],
    ["task lists", '<ul><li><input type="checkbox" checked> a</ul>', "- [x] a"],
    ["powers", "<p>10<sup>3</sup> m", "10^3 m"],
    ["formulas", '<p>So <math alttext="x^2"><mi>x</mi><mn>2</mn></math>.', "So $x^2$."],
    [
      "images",
      '<p>See <img alt="a map" src="m.png"><img src="spacer.gif">',
      "See ![a map](https://site.example/guide/m.png)",
    ],
    [
      "needless escapes",
      "<p>snake_case, 2 * 3, a &lt; b, [1], C:\\dir, #1, AT&amp;T, ~5",
      "snake_case, 2 * 3, a < b, [1], C:\\dir, #1, AT&T, ~5",
    ],
    [
      "text that looks like markup",
      "<p># &lt;script>x&lt;/script> [a](b) *c*",
      "\\# \\<script>x\\</script> [a]\\(b) \\*c\\*",
    ],
  ])("%s", async (_name, html, markdown) => {
    expect(await markdownOf(html)).toBe(markdown);
  });

  test.each([
    [
      '<pre><code class="language-ts">if (a &lt; b) {\n\n\t<span class="comment">// x</span>\n}\n</code></pre>',
      "```ts\nif (a < b) {\n\n\t// x\n}\n```",
    ],
    ['<div class="highlight-python"><div><pre>\n  a\n  b</pre></div></div>', "```python\n  a\n  b\n```"],
    ["<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"],
    ["<pre><div>a</div><div><br></div><div>b<br></div><button>Copy</button></pre>", "```\na\n\nb\n```"],
    ['<pre><span class="linenos">1</span>a\n<span class="linenos">2</span>b</pre>', "```\na\nb\n```"],
    ['<table><tr><td class="gutter"><pre>1\n2</pre><td><pre>a\nb</pre></table>', "```\na\nb\n```"],
    ['<pre class="line-numbers"><code>ls</code></pre>', "```\nls\n```"],
  ])("keeps the code of %s", async (html, markdown) => {
    expect(await markdownOf(html)).toBe(markdown);
  });

  test("tables keep their columns, spans and caption", async () => {
    const { markdown, text } = await read(`<table><caption>Sizes</caption><tr><th>A<th>B<th>C
      <tr><td rowspan=2>x|y<td colspan=2><p>one<p>two<tr><td><code>z</code><td>w</table>`);
    expect(markdown).toBe(
      "Sizes\n\n| A | B | C |\n| --- | --- | --- |\n| x\\|y | one two | one two |\n| x\\|y | `z` | w |",
    );
    expect(text).toBe("Sizes\n\nA\tB\tC\nx|y\tone two\tone two\nx|y\tz\tw");
  });

  test("spans cannot make a table wider without end", async () => {
    const markdown = await markdownOf(`<table>${"<tr><th colspan=999 rowspan=9999>x".repeat(300)}`);
    expect(markdown.split("\n")[0]?.split("|").length).toBeLessThan(110);
  });

  test("spans cannot multiply a table's text without end", async () => {
    const wide = `<td rowspan=999>${"x".repeat(150)}`.repeat(50);
    const markdown = await markdownOf(`<table><tr><th>A<tr>${wide}${"<tr><td>1".repeat(500)}`);
    expect(markdown.length).toBeLessThan(200_000);
  });

  test("a table that only lays out the page becomes blocks", async () => {
    expect(await markdownOf("<table><tr><td><h2>A</h2><p>b<td>c<tr><td>d</table>")).toBe(
      "## A\n\nb\n\nc\n\nd",
    );
  });

  test("links are absolute and honour <base>", async () => {
    const links =
      '<p><a href="x y(1">a</a> <a href="//other.example/">b</a> <a href="mailto:c@d.example">c</a>';
    expect(await markdownOf(`<base href="/v2/">${links}`)).toBe(
      "[a](https://site.example/v2/x%20y%281) [b](https://other.example/) [c](mailto:c@d.example)",
    );
  });

  test("no data: or javascript: address comes out", async () => {
    const uri = `data:image/png;base64,${"QUJD".repeat(50)}`;
    const page =
      await read(`<title>${uri}</title><base href="javascript:x//"><p><a href=" JaVa\nScript:x()">a</a>
      <a href="${uri}">b</a> <a href="/go?to=${uri}">c</a> <img alt="d" src="${uri}"> ${uri}<pre>${uri}</pre>`);
    expect(JSON.stringify(page)).not.toMatch(/data:|javascript:|QUJD/i);
    expect(page.text).toMatch(/^a b c/);
  });

  test("text has the same blocks and no syntax", async () => {
    const { text } = await read(
      '<h2>A *b*</h2><p><a href="/x"><b>c</b></a><img alt="d" src="d.png"><ul><li>e<li>f</ul><pre>g</pre>',
    );
    expect(text).toBe("A *b*\n\nc\n\ne\nf\n\ng");
  });

  const syntax = fc.string({ unit: fc.constantFrom(..."ab1 \\`*_~<>&#;[]()!|-+=.:/"), maxLength: 16 });

  test("whatever a page says, a Markdown reader sees that text and no markup", async () => {
    const property = fc.asyncProperty(fc.array(syntax, { minLength: 1, maxLength: 3 }), async (lines) => {
      const { markdown, text } = await read(`<p>${lines.map(escapeHtml).join("<br>")}</p>`);
      const $ = load(await marked.parse(markdown));
      const squeezed = (written: string) => written.replace(/\s/g, "");
      expect($("body *:not(p, br)").length).toBe(0);
      expect(squeezed($("body").text())).toBe(squeezed(text));
      expect(squeezed(text)).toBe(squeezed(lines.join("")));
    });
    await fc.assert(property, { seed: 4, numRuns: 1500 });
  });

  test("text around and inside formatting makes no link, image or tag", async () => {
    const tag = fc.constantFrom("span", "b", "i", "code", "a");
    const property = fc.asyncProperty(fc.array(fc.tuple(tag, syntax), { maxLength: 5 }), async (parts) => {
      const html = parts.map(([name, text]) => `<${name} href="/x">${escapeHtml(text)}</${name}>`).join("");
      const $ = load(await marked.parse(await markdownOf(`<p>${html}</p>`)));
      expect($('body *:not(p, strong, em, code, a[href="https://site.example/x"])').length).toBe(0);
    });
    await fc.assert(property, { seed: 4, numRuns: 1500 });
  });

  test("any listing comes back exactly", async () => {
    const property = fc.asyncProperty(fc.array(syntax, { maxLength: 5 }), async (lines) => {
      const code = ["start", ...lines, "end"].join("\n");
      const $ = load(await marked.parse(await markdownOf(`<pre>${escapeHtml(code)}</pre>`)));
      expect($("pre").text()).toBe(`${code}\n`);
    });
    await fc.assert(property, { seed: 4, numRuns: 300 });
  });
});
