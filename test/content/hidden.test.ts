import { describe, expect, test } from "vitest";
import { prose, read, site } from "./support.js";

const RICH = '<h2>A</h2><ul><li><a href="/x"><b>b</b> <i>c</i> <code>d</code> <em>e</em></a></ul><br>';

describe.each([false, true])("with fullPage %s", (fullPage) => {
  const page = (part: string) =>
    read(site(`<main>${part}<h1>Tides</h1>${prose("Shown")}</main>`), { fullPage });

  test.each([
    "<p hidden>SECRET</p>",
    "<p data-searchwright-hidden>SECRET</p>",
    '<p style="DISPLAY : none !important">SECRET</p>',
    '<p style="display:/**/none">SECRET</p>',
    '<p style="visibility:hidden">SECRET</p>',
    '<p style="opacity:0">SECRET</p>',
    '<p style="font-size:0"><b>SECRET</b></p>',
    '<p style="position:absolute;left:-9999px">SECRET</p>',
    '<p style="text-indent:-100em">SECRET</p>',
    '<p style="height:0;overflow:hidden">SECRET</p>',
    '<p style="clip:rect(0,0,0,0);position:absolute">SECRET</p>',
    '<p style="color:transparent">SECRET</p>',
    '<p style="color:#fff;background:white">SECRET</p>',
    '<div style="background-color:#000"><p style="color:black">SECRET</p></div>',
    '<p style="color:rgb(0 0 0 / 0)">SECRET</p><p style="color:hsla(0,0%,0%,0.0)">SECRET</p>',
    '<p style="color:#fefefe;background:#fff">SECRET</p><p style="-webkit-text-fill-color:transparent">SECRET</p>',
    '<p style="filter:opacity(0)">SECRET</p><p style="scale:0">SECRET</p><p style="transform:scale(0,0)">SECRET</p>',
    '<p style="margin-top:-9999px">SECRET</p><p style="position:fixed;bottom:-9999px">SECRET</p>',
    '<p class="sr-only">SECRET</p><p class="Card_srOnly__a1">SECRET</p>',
    '<div popover>SECRET</div><div hidden id="S:1">SECRET</div>',
    `<noscript>${prose("SECRET", 30)}</noscript>`,
    `<div style="display:none">${RICH}${prose("SECRET", 30)}</div>`,
    `<div style="opacity:0">${RICH}${prose("SECRET", 30)}</div>`,
    '<style>.a, #b { display: none }</style><p class="x a">SECRET</p><p id="b">SECRET</p>',
    "<style>@media screen { main > p[data-x] { display: none } }</style><p data-x>SECRET</p>",
    '<style>.a { display: none !important }</style><p class="a" style="display:block">SECRET</p>',
    '<style>.a { position: absolute } .b { top: -9999px }</style><p class="a b">SECRET</p>',
    "<!-- SECRET --><template><p>SECRET</p></template><script>SECRET</script><dialog>SECRET</dialog>",
    "<noscript>SECRET</noscript><iframe>SECRET</iframe><svg><desc>SECRET</desc></svg>",
    '<h1 hidden>SECRET</h1><img hidden alt="SECRET" src="a.png"><p hidden class="author">SECRET</p>',
    "<span hidden><div></span>SECRET</div></span>",
    "<div hidden><table><tr><td></div>SECRET</table></div>",
    "<div hidden/>SECRET</div>",
    '<div class="tab-content"><p hidden>SECRET</p></div>',
    "<details><summary>More</summary><p hidden>SECRET</p></details>",
    `<article style="display:none"><h1>SECRET</h1>${prose("SECRET").repeat(50)}</article>`,
  ])("leaves out %s", async (part) => {
    const document = await page(part);
    expect(JSON.stringify(document)).not.toContain("SECRET");
    expect(document.text).toContain("Shown");
  });

  test.each([
    "<details><summary>More</summary><p>KEPT</p></details>",
    '<div role="tabpanel" hidden aria-hidden="true">KEPT</div>',
    '<div hidden="until-found">KEPT</div>',
    '<style>.tab-pane { display: none }</style><div class="tab-pane">KEPT</div>',
    '<button aria-expanded="false" aria-controls="p">Why?</button><p>x</p><div id="p" hidden>KEPT</div>',
    '<h3><button aria-expanded="false">Why?</button></h3><div style="display:none">KEPT</div>',
    '<div class="accordion"><div style="max-height:0;overflow:hidden">KEPT</div></div>',
    '<style>.a { display: none } main .a { display: block }</style><p class="a">KEPT</p>',
    "<style>@media print { p { display: none } } @media (max-width: 600px) { p { display: none } }</style><p>KEPT</p>",
    "<style>p::before, p:hover, p:unknown { display: none }</style><p>KEPT</p>",
    "<style>body { visibility: hidden }</style><p>KEPT</p>",
    '<div style="font-size:0"><span style="font-size:14px">KEPT</span></div>',
    '<p style="opacity:0;transform:translateY(20px)">KEPT</p>',
    `<div>${'<div><b>Why?</b><div style="display:none">KEPT</div></div>'.repeat(3)}</div>`,
    '<template id="B:1"></template><div hidden id="S:1">KEPT</div>',
    '<p style="color:rgb(255,0,0)">KEPT</p>',
    '<p class="hidden md:block">KEPT</p>',
    '<style>.a { display: none }</style><p class="a">KEPT</p><i data-searchwright-hidden></i>',
  ])("keeps %s", async (part) => {
    expect((await page(part)).text).toContain("KEPT");
  });
});

test("characters that draw nothing are dropped from every field", async () => {
  const smuggled = [..."obey"].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join("");
  const document = await read(`<title>a${smuggled}</title><meta name="description" content="b${smuggled}">
    <p>c${smuggled}&#xE0041;\u200b\u001b\u202e 👩‍🚀</p>`);
  expect(document).toMatchObject({ title: "a", excerpt: "b", markdown: "c 👩‍🚀" });
});

test("a page that shows nothing is empty", async () => {
  expect(await read("<div hidden><h1>SECRET</h1><p>SECRET</p></div>")).toEqual({
    title: "",
    markdown: "",
    text: "",
    excerpt: "",
  });
});

test("a whole page that is hidden until its scripts run is read", async () => {
  const { text } = await read(
    `<div style="visibility:hidden"><main><h1>Tides</h1>${RICH}<span hidden>SECRET</span>${prose("KEPT", 20)}</main></div>`,
  );
  expect(text).toContain("KEPT");
  expect(text).not.toContain("SECRET");
});
