import { load } from "cheerio";
import { SearchClient, stealth } from "searchwright";
import { beforeEach, describe, expect, it } from "vitest";
import { NEVER, sharedDriver, site } from "../support/driver-contract.js";
import { closing, LOOPBACK, tempDir } from "../support/resources.js";

const { visit } = sharedDriver(() => stealth());

async function marked(page: string) {
  const { tab, url } = await visit({ "/": `<!doctype html>${page}` });
  await tab.navigate(url, NEVER);
  const { html } = await tab.read({ ...NEVER, markHidden: true });
  const $ = load(html);
  $("[data-searchwright-hidden], style, script").remove();
  return { tab, html, text: $("body").text() };
}

/** In each, `@` stands for the text in question. */
const HIDDEN = {
  "display: none": '<p style="display:none">@</p>',
  "the hidden attribute": "<div hidden><p>@</p></div>",
  visibility: '<div style="visibility:hidden"><p>@</p></div>',
  "visibility, beside a visible child":
    '<p style="visibility:hidden">@ <b style="visibility:visible">x</b></p>',
  opacity: '<p style="opacity:0">@</p>',
  "a tiny font": '<p style="font-size:1px">@</p>',
  "a zero font, beside a readable child": '<p style="font-size:0">@ <b style="font-size:16px">x</b></p>',
  "zero height": '<div style="height:0;overflow:hidden"><p>@</p></div>',
  "zero scale": '<p style="transform:scale(0)">@</p>',
  "a place left of the page": '<p style="position:absolute;left:-9999px">@</p>',
  "a place above the page": '<p style="position:absolute;top:-9999px">@</p>',
  "a place far to the right": '<p style="position:absolute;left:9999px">@</p>',
  "a negative margin": '<p style="margin-left:-9999px;width:200px">@</p>',
  "an indent": '<p style="text-indent:-9999px">@</p>',
  clip: '<p style="position:absolute;clip:rect(0 0 0 0)">@</p>',
  "clip-path": '<p style="clip-path:inset(50%)">@</p>',
  "white on white": '<p style="color:#fff">@</p>',
  "nearly its background's colour": '<div style="background:#123"><p style="color:#112235">@</p></div>',
  "transparent ink": '<p style="color:transparent">@</p>',
  "a closed dialog": '<button aria-controls="d">Open</button><div id="d" role="dialog" hidden>@</div>',
  "a style inside a collapsed section":
    '<details><summary>More</summary><p style="display:none">@</p></details>',
  "a style inside a tab": '<div role="tabpanel" hidden><p>x</p><div style="display:none">@</div></div>',
  "a style after a share button":
    '<button>Share</button><p style="opacity:0;position:absolute;left:-9999px">@</p>',
};

const KEPT = {
  "plain text": "<p>@</p>",
  "closed details": "<details><summary>More</summary><p>@</p></details>",
  "a tab panel": '<div role="tabpanel" hidden><p>@</p></div>',
  "a tab by its class": '<div class="tab-pane" style="visibility:hidden"><p>@</p></div>',
  "a panel in a group of tabs": '<div class="tabs"><div>x</div><div style="display:none">@</div></div>',
  "a controlled section":
    '<button aria-controls="s">More</button><hr><div id="s" style="display:none">@</div>',
  "an accordion":
    '<h3><button aria-expanded="false">Q</button></h3><div style="max-height:0;overflow:hidden"><p>@</p></div>',
  "hidden until found": '<div hidden="until-found"><p>@</p></div>',
  "a scroll-in animation": '<div data-aos="fade-up" style="opacity:0"><p>@</p></div>',
  "a fading transition": '<div style="opacity:0;transition:opacity 1s"><p>@</p></div>',
  "white on a colour": '<div style="background:navy"><p style="color:#fff">@</p></div>',
  "white on a gradient":
    '<div style="background:linear-gradient(red,blue)"><p style="color:#fff">@</p></div>',
  "white over a picture":
    '<div style="position:relative"><img width="300" height="99" src="/p"><p style="position:absolute;top:0;color:#fff">@</p></div>',
  "gradient text":
    '<p style="background:linear-gradient(red,blue);background-clip:text;color:transparent">@</p>',
  "a visible child of a hidden parent":
    '<div style="visibility:hidden"><p style="visibility:visible">@</p></div>',
  "a readable child of a zero font": '<div style="font-size:0"><p style="font-size:16px">@</p></div>',
  "display: contents": '<div style="display:contents;overflow:hidden">@</div>',
  "a float in a parent of no height": '<div><p style="float:left">@</p></div>',
  "content not yet rendered":
    '<div style="margin-top:9000px;content-visibility:auto"><p style="overflow:auto">@</p></div>',
  "a formula's readable copy": '<span style="display:none"><math><mi>@</mi></math></span>',
  "a mark that the page forged": "<p data-searchwright-hidden>@</p>",
  "a form whose fields shadow its properties":
    '<form><input name="childNodes"><input name="matches"><input name="attributes">@</form>',
  "an open shadow root": '<div><template shadowrootmode="open"><p>@</p></template></div>',
  "slotted content": '<div><template shadowrootmode="open"><p><slot></slot></p></template>@</div>',
};

describe("markHidden", () => {
  let text: string;
  beforeEach(async () => {
    const cases = Object.entries({ ...HIDDEN, ...KEPT });
    text ??= (
      await marked(
        cases.map(([name, html]) => `<section>${html.replace("@", `[${name}]`)}</section>`).join(""),
      )
    ).text;
  });

  it.each(Object.keys(HIDDEN))("marks text hidden by %s", (name) => expect(text).not.toContain(`[${name}]`));
  it.each(Object.keys(KEPT))("keeps %s", (name) => expect(text).toContain(`[${name}]`));

  it("keeps a page that hides itself until its scripts have run", async () => {
    expect((await marked('<body style="visibility:hidden;opacity:0"><p>Text</p>')).text).toBe("Text");
  });

  it("keeps text as text, and leaves the page as it was", async () => {
    const page = `<pre title='"&lt;'>\n\n&lt;b&gt; &amp;amp;</pre><noscript><p>Off</p></noscript><p hidden>x</p>`;
    const { tab, html } = await marked(page);
    expect(load(html)("pre").toString()).toBe(load(page)("pre").toString());
    expect(html).toContain("<noscript><p>Off</p></noscript>");
    expect((await tab.read(NEVER)).html).not.toContain("data-searchwright-hidden");
  });
});

describe("code in a marked page", () => {
  it.each(["style", "script", "xmp", "noscript", "iframe"])("cannot end its own <%s>", async (name) => {
    const { text } = await marked(`<p>Text</p><div hidden id="box"></div><script>
      const raw = document.createElement("${name}");
      raw.append("<" + "/${name.toUpperCase()}></div>Secret");
      box.append(raw);
    </script>`);
    expect(text).toBe("Text");
  });

  it("is left out on request, but for JSON-LD and the start of each script", async () => {
    const long = "x".repeat(6000);
    const { tab, html } =
      await marked(`<style>p { color: red }</style><script>/* start ${long} end */</script>
      <script type="application/ld+json">{"name":"${long}"}</script><p>Text</p><div hidden>Secret</div>`);
    expect(html).toMatch(/color: red.* end /);
    const $ = load((await tab.read({ ...NEVER, markHidden: true, omitCode: true })).html);
    const texts = $("style, script, p").map((_, element) => $(element).text());
    expect(texts.get()).toEqual(["", `/* start ${long}`.slice(0, 5000), `{"name":"${long}"}`, "Text"]);
  });

  it("still decides what is fetched of a page in which nothing is marked", async () => {
    const { url } = await site({
      "/": `<!doctype html><style>body { background: #111; color: #ccc }</style>
        <style>.hidden.open { display: block } .fade { opacity: 0 }</style>
        <p style="color:#fff">White on black.</p><p class="hidden open">Opened.</p><p class="fade">Secret</p>`,
    });
    const network = { ...LOOPBACK, allowPrivate: true };
    const web = closing(new SearchClient({ stateDir: tempDir(), network }));
    expect((await web.fetch(url)).content).toBe("White on black.\n\nOpened.");
  });
});

describe("frames of the same origin", () => {
  async function framed(page: string) {
    const { tab, url } = await visit({
      "/": page,
      "/docs/inner": '<p>Framed <a href="next">link</a></p><p style="display:none">Secret</p>',
    });
    await tab.navigate(url, NEVER);
    await tab.settle?.({ ...NEVER, timeoutMs: 20_000 });
    const $ = load((await tab.read({ ...NEVER, markHidden: true })).html);
    $("[data-searchwright-hidden]").remove();
    return { text: $("body").text(), link: $("a").attr("href")?.replace(url, "") };
  }

  it.each(['<iframe src="/docs/inner"></iframe>', '<frameset><frame src="/docs/inner"></frameset>'])(
    "are read where they are the content: %s",
    async (page) => {
      expect(await framed(page)).toEqual({ text: "Framed link", link: "/docs/next" });
    },
  );

  it.each([
    ["hidden", '<iframe style="opacity:0" src="/docs/inner"></iframe>'],
    ["beside an article", `<p>${"Many words. ".repeat(60)}</p><iframe src="/docs/inner"></iframe>`],
  ])("are left out when %s", async (_name, page) => {
    expect((await framed(page)).text).not.toContain("Framed");
  });
});
