import type { Browser } from "patchright";
import { stealth } from "searchwright";
import { MOCK_CHALLENGE, startMockEngine } from "searchwright/testing";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { SolveServer } from "../../src/captcha/solve-server.js";
import type { RemoteView } from "../../src/core/driver.js";
import { createGuard } from "../../src/network/guard.js";
import { launchPerson, watch } from "../support/person.js";
import { closing, tempDir } from "../support/resources.js";

type Person = Awaited<ReturnType<typeof watch>>;

const { checkbox, field, word, slider } = MOCK_CHALLENGE;

const TASKS = {
  click: async () => {},
  async type({ page, click }: Person) {
    await click(field);
    await page.keyboard.type("wrong");
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type(`${word}x`);
    await page.keyboard.press("Backspace");
  },
  async drag({ page, place }: Person) {
    await page.mouse.move(...(await place(slider.from)));
    await page.mouse.down();
    await page.mouse.move(...(await place(slider.to)), { steps: 8 });
    await page.mouse.up();
  },
};

let browser: Browser;
beforeAll(async () => {
  browser = await launchPerson();
});
afterAll(() => browser.close());

test.each(["click", "type", "drag"] as const)(
  "a person can %s inside a held tab's cross-site frame",
  async (task) => {
    const mock = closing(await startMockEngine({ challenge: { task } }));
    mock.setMode("google", "challenge");
    const stateDir = tempDir();
    const driver = stealth();
    onTestFinished(() => driver.close?.());
    const { signal } = new AbortController();
    const guard = createGuard(mock.clientOptions.network, { admit: [mock.baseUrls.google] });
    const tab = await driver.open({ purpose: "search", stateDir, guard, signal });
    const { url } = await tab.navigate(`${mock.baseUrls.google}/search?q=raft`, { signal });
    const server = closing(new SolveServer({}));
    const published = await server.publish({
      view: tab.view as RemoteView,
      message: "Google shows a CAPTCHA.",
      url,
    });
    const poll = setInterval(() => mock.searches().length > 1 && published.end("cleared"), 100);
    onTestFinished(() => clearInterval(poll));

    const page = closing(await browser.newPage({ viewport: { width: 900, height: 700 } }));
    const person = await watch(page, published.url);
    const status = await person.untilEnded(async () => {
      await TASKS[task](person);
      await person.click(checkbox);
    });

    expect(status).toBe("Cleared");
    expect((await tab.read({ signal })).html).toContain(mock.resultsFor("raft")[0]?.title);
  },
);
