import type { Browser, Page } from "patchright";
import { duckduckgo } from "searchwright";
import { MOCK_CHALLENGE, type MockEngineOptions, startMockEngine } from "searchwright/testing";
import { afterAll, beforeAll, expect, test } from "vitest";
import { launchPerson } from "../support/person.js";
import { closing, failure } from "../support/resources.js";

const PATIENT = { timeout: 30_000 };
const SITES = [
  ["google", "/search?q=raft"],
  ["bing", "/search?q=raft"],
  ["duckduckgo", "/?q=raft"],
  ["duckduckgo", "/html/?q=raft"],
] as const;

let browser: Browser;
beforeAll(async () => {
  browser = await launchPerson();
});
afterAll(() => browser.close());

async function start(options?: MockEngineOptions) {
  const mock = closing(await startMockEngine(options));
  const page = closing(await browser.newPage());
  return { mock, page, result: (rank: number) => page.getByText(`(made up, no. ${rank})`).waitFor() };
}

const checkbox = (page: Page) => page.frameLocator("iframe").getByRole("checkbox");

test.each(SITES)("a click at the documented place solves %s%s for good", async (engine, path) => {
  const { mock, page, result } = await start();
  mock.setMode(engine, "challenge");
  await page.goto(mock.baseUrls[engine] + path);
  await checkbox(page).hover();
  expect(new URL(page.frames()[1]?.url() ?? "").hostname).toBe("localhost");
  const box = await checkbox(page).boundingBox();
  expect(box && { x: box.x + box.width / 2, y: box.y + box.height / 2 }).toEqual(MOCK_CHALLENGE.checkbox);
  await checkbox(page).click();
  await result(1);
  await page.goto(mock.baseUrls[engine] + path);
  await result(1);
  expect(mock.searches().map(({ mode }) => mode)).toEqual(["challenge", "ok", "ok"]);
});

test("a script's click does not count, and solve() clears the open page", async () => {
  const { mock, page, result } = await start({ challenge: { cookie: "session" } });
  mock.setMode("google", "challenge");
  await page.goto(`${mock.baseUrls.google}/search?q=raft`);
  await checkbox(page).evaluate((box: HTMLElement) => box.click());
  expect(await checkbox(page).isChecked()).toBe(false);
  mock.solve("google");
  await result(1);
  const cookies = await page.context().cookies();
  expect(cookies.find(({ name }) => name.includes("solved"))?.expires).toBe(-1);
  mock.setMode("google", "challenge");
  await page.reload();
  expect(new URL(page.url()).pathname).toBe("/sorry/index");
});

test.each([
  ["google", "consent", "Reject all", "declined"],
  ["google", "consent_overlay", "Accept all", "accepted"],
  ["bing", "consent", "Reject", "declined"],
] as const)("%s's %s records the choice and asks once", async (engine, mode, name, choice) => {
  const { mock, page, result } = await start();
  mock.setMode(engine, mode);
  await page.goto(`${mock.baseUrls[engine]}/search?q=raft`);
  await page.getByRole("button", { name }).click();
  await result(1);
  await expect.poll(async () => JSON.stringify(await page.context().cookies()), PATIENT).toContain("consent");
  await page.reload();
  expect(mock.requests.flatMap((request) => request.choice ?? [])).toEqual([choice]);
  expect(mock.searches().at(-1)?.mode).toBe("ok");
});

test("a browser gets past Google's script gate and wait page", async () => {
  const { mock, page, result } = await start();
  mock.setMode("google", "js_gate");
  await page.goto(`${mock.baseUrls.google}/search?q=raft`);
  await result(1);
  mock.setMode("google", "wait_page", { delayMs: 50 });
  await page.reload();
  await page.getByRole("button", { name: "Continue" }).click();
  await result(1);
  expect(mock.searches().map(({ mode }) => mode)).toEqual(["js_gate", "ok", "wait_page", "ok"]);
});

test("DuckDuckGo's button extends the list, also after a challenge on the way", async () => {
  const { mock, page, result } = await start({ results: 25 });
  mock.setMode("duckduckgo", "challenge", { page: 3 });
  await page.goto(`${mock.baseUrls.duckduckgo}/?q=raft`);
  await page.click("#more-results");
  await result(20);
  await page.click("#more-results");
  await checkbox(page).waitFor();
  mock.solve("duckduckgo");
  await result(25);
  expect(await page.locator("[data-layout=organic]").count()).toBe(25);
  expect(await page.locator("#more-results").count()).toBe(0);
  expect(mock.searches().map((search) => search.page)).toEqual([1, 2, 3, 3]);
});

test("the browser does not hide a dropped connection by trying again", async () => {
  const { mock, page } = await start();
  await page.goto(`${mock.baseUrls.bing}/search?q=raft`);
  mock.setMode("bing", "drop", { times: 1 });
  expect((await failure(page.goto(`${mock.baseUrls.bing}/search?q=paxos`))).message).toContain("net::ERR_");
});

test("the site's walls open after a solve and a login", async () => {
  const { mock, page } = await start();
  expect((await page.goto(`${mock.siteUrl}/captcha`))?.status()).toBe(403);
  mock.solve("site");
  await page.getByRole("heading", { name: "Behind the CAPTCHA" }).waitFor();
  await page.goto(`${mock.siteUrl}/members`);
  await page.getByLabel("Password").fill("demo");
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("heading", { name: "For members only" }).waitFor();
});

test.each([
  ["ok", "results", "#more-results"],
  ["empty", "empty", "[data-testid=no-results]"],
  ["challenge", "captcha", "iframe"],
  ["blocked", "blocked", "p"],
  ["changed_markup", "unknown", "x-feed"],
] as const)("DuckDuckGo's JS site in %s mode reads as %s once rendered", async (mode, kind, rendered) => {
  const { mock, page } = await start();
  const baseUrl = mock.baseUrls.duckduckgo;
  mock.setMode("duckduckgo", mode);
  await page.goto(`${baseUrl}/?q=raft`);
  await page.waitForSelector(rendered);
  const results = mode === "ok" ? mock.resultsFor("raft").slice(0, 10) : [];
  const parsed = duckduckgo({ baseUrl }).parse({ url: page.url(), html: await page.content() });
  expect(parsed).toMatchObject({ kind, results });
});
