import { chromium } from "patchright";
import { expect, test } from "vitest";
import { findBrowser } from "../../src/browser/find.js";
import { OFFLINE } from "../browser/support.js";
import { sharedBrowser } from "../support/client.js";
import { closing } from "../support/resources.js";
import { padding, pageOf, readingOf } from "./reading.js";

const drivers = sharedBrowser();
const TALL = "<p>Another paragraph makes this entry taller than a screen is.</p>".repeat(40);

/** The markup that Sphinx writes for a function. */
const sphinxEntry = (name: string, body: string) => `<dl class="py function">
  <dt class="sig sig-object py" id="zoo.${name}"><span class="sig-prename descclassname"><span class="pre">zoo.</span></span><span class="sig-name descname"><span class="pre">${name}</span></span><span class="sig-paren">(</span><span class="sig-paren">)</span><a class="headerlink" href="#zoo.${name}" title="Permalink to this definition">¶</a></dt>
  <dd>${body}</dd></dl>`;
const SPHINX = `<section id="module-zoo"><span id="the-zoo"></span><h1>zoo<a class="headerlink" href="#module-zoo">¶</a></h1>${padding("a")}
  ${sphinxEntry("feed", `<p class="target">Gives hay to the zebra.</p>${TALL}<p class="target">Raises an error at <em>night</em>, when the okapi sleeps.</p>`)}
  ${padding("b")}</section>`;
const NO_IDS = `<h1>Zoo</h1><p>The keeper of the east wing opens at nine.</p>${padding("a")}
  <h2>West</h2><p class="target">The keeper of the <b>east</b> wing, too, feeds a <a href="/z">zebra</a> - (twice) &amp; more.</p>${padding("b")}
  <h2>Costs<a href="#costs">¶</a></h2><table class="target"><tr><th>Animal<th>Hay<tr><td>okapi<td>4 kg</table>${padding("c")}
  <h2>动物</h2><p class="target">长颈鹿每天吃很多树叶，而且几乎不用喝水。</p>${padding("d")}
  <h2>Flags</h2><dl class="target"><dt>--wing<dd>Chooses the tapir.</dl>${padding("e")}`;

const isInView = (target: Element) => {
  const { top, bottom } = target.getBoundingClientRect();
  return top >= 0 && bottom <= innerHeight;
};

test("in Chromium, a passage's URL scrolls to the passage", async () => {
  const { web, url } = await readingOf({
    "/sphinx": pageOf(SPHINX),
    "/plain": pageOf(NO_IDS).replace("<main>", "<nav><a href=/w>West</a> <a href=/e>East</a></nav><main>"),
  });
  const browser = closing(await chromium.launch({ executablePath: await findBrowser(), args: OFFLINE }));
  for (const [path, query, fragment] of [
    ["/sphinx", "zebra", /#zoo\.feed$/],
    ["/sphinx", "okapi", /#zoo\.feed:~:text=/],
    ...["zebra", "okapi", "长颈鹿", "tapir"].map((word) => ["/plain", word, /#:~:text=/] as const),
  ] as const) {
    const { passages = [] } = await web.fetch(url + path, { query, maxTokens: 100, include: ["passages"] });
    const cited = passages.find(({ text }) => text.includes(query))?.url ?? "";
    expect(cited).toMatch(fragment);
    const tab = await browser.newPage();
    await tab.goto(cited);
    const target = tab.locator(".target", { hasText: query });
    await expect.poll(() => target.evaluate(isInView), { timeout: 15_000, message: cited }).toBe(true);
    await tab.close();
  }
  const { outline = [] } = await web.fetch(`${url}/plain`, { include: ["outline"] });
  for (const heading of ["West", "Costs"]) {
    const tab = await browser.newPage();
    await tab.goto(outline.find(({ text }) => text === heading)?.url ?? "");
    await expect
      .poll(() => tab.locator("h2", { hasText: heading }).evaluate(isInView), { timeout: 15_000 })
      .toBe(true);
  }
});

test("an app's hash route is loaded, and stays in the URLs of its passages", async () => {
  const view = JSON.stringify(`${padding("a")}<h2 id="z">Zebras</h2><p>A zebra has stripes all over.</p>`);
  const app = pageOf(
    `<script>if (location.hash === "#/zoo") document.querySelector("main").innerHTML = ${view}</script>`,
  );
  const { web, url } = await readingOf({ "/": app }, { drivers });
  expect((await web.fetch(`${url}/#/zoo`, { maxTokens: 100 })).content).toMatch(/^## Aside a0/);
  const { passages } = await web.fetch(`${url}/#/zoo`, {
    query: "zebra",
    maxTokens: 100,
    include: ["passages"],
  });
  expect(passages?.[0]?.url).toBe(`${url}/#/zoo:~:text=A%20zebra%20has%20stripes%20all`);
});
