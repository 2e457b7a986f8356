import fc from "fast-check";
import { SearchClient } from "searchwright";
import { describe, expect, it } from "vitest";
import { site } from "../support/driver-contract.js";
import { closing, LOOPBACK, tempDir } from "../support/resources.js";
import { COMPUTED_HIDING_STYLES, FROM_BROWSER, FROM_MARKUP, HIDING_STYLES } from "./layout-cases.js";
import { markdownOf } from "./support.js";

const hiddenBy = (styles: string[]) =>
  Object.fromEntries(
    styles.map((style) => [
      `text hidden by ${style}`,
      [`<p>Shown</p><p style="${style}">Secret</p>`, "Shown"],
    ]),
  );
const EVERYWHERE = { ...FROM_MARKUP, ...hiddenBy(HIDING_STYLES) };
const IN_BROWSER = { ...EVERYWHERE, ...FROM_BROWSER, ...hiddenBy(COMPUTED_HIDING_STYLES) };

async function fetched(body: string) {
  const { url } = await site({ "/": `<!doctype html><meta charset="utf-8">${body}` });
  const web = closing(
    new SearchClient({ stateDir: tempDir(), network: { ...LOOPBACK, allowPrivate: true } }),
  );
  return web.fetch(url, { fullPage: true, maxTokens: 100_000, includeHtml: true });
}

describe("from the HTML alone", () => {
  it.each(Object.entries(EVERYWHERE))("reads %s", async (_name, [html = "", markdown]) => {
    expect(await markdownOf(html, { fullPage: true })).toBe(markdown);
  });
});

describe("with a browser", () => {
  const cases = Object.entries(IN_BROWSER);
  let page: ReturnType<typeof fetched> | undefined;
  const read = () => {
    page ??= fetched(cases.map(([, [html]]) => `<section>${html}</section><h6>Next</h6>`).join(""));
    return page;
  };

  it.each(cases.map(([name, [, markdown]], index) => [name, markdown, index] as const))(
    "reads %s",
    async (_name, markdown, index) => {
      expect((await read()).content.split("###### Next")[index]?.trim()).toBe(markdown);
    },
  );

  it("gives the page's HTML without the marks that were added to it", async () => {
    const { html } = await read();
    expect(html).toContain("10<sup>6</sup>");
    expect(html).not.toContain("searchwright");
  });
});

describe("invisible characters", () => {
  const selectors = [..."ignore"].map((letter) => String.fromCodePoint(0xe0100 + letter.charCodeAt(0)));

  it.each([
    ["variation selectors between zero-width spaces", selectors.join("\u200b")],
    ["direction marks", "\u200e\u200f\u200e\u200e"],
    ["deprecated format characters", "\u206a\u206b\u206c\u206d"],
    ["joiners", "\u200c\u200d\u200d\u200c"],
    ["fillers", "\u3164\uffa0\u115f"],
  ])("leaves out %s", async (_name, run) => {
    expect(await markdownOf(`<p>Hel${run}lo</p>`)).toBe("Hello");
  });

  it("leaves out any mixture of them between two letters", () => {
    const invisible = fc.constantFrom(
      ...selectors,
      ..."\u200b\u200c\u200d\u200e\u2060\u00ad\ufe0f\u{e0041}",
      "<b></b>",
    );
    const isRemoved = async (run: string[]) => (await markdownOf(`<p>Hel${run.join("")}lo</p>`)) === "Hello";
    return fc.assert(fc.asyncProperty(fc.array(invisible), isRemoved), { seed: 14 });
  });

  it("leaves out a run that tags divide", async () => {
    expect(await markdownOf(`<p>Hel${selectors.join("<span></span>")}lo</p>`)).toBe("Hello");
  });

  it.each(["👩‍👩‍👧", "❤️", "1️⃣", "🏴󠁧󠁢󠁳󠁣󠁴󠁿", "می‌خواهم", "葛󠄀"])("keeps those that %s needs", async (text) => {
    expect(await markdownOf(`<p>${text}</p>`)).toBe(text);
  });
});
