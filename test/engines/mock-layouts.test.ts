import { bing, duckduckgo, google, type PageEngine } from "searchwright";
import { type MockEngineOptions, type MockMode, startMockEngine } from "searchwright/testing";
import { expect, test } from "vitest";
import { closing } from "../support/resources.js";

const QUERY = "raft vs paxos";
const ENGINES = { google, bing, duckduckgo };

async function search(engine: PageEngine) {
  const response = await fetch(engine.request(QUERY, { scripts: false }).url);
  const page = engine.parse({ url: response.url, status: response.status, html: await response.text() });
  return { ...page, cookie: response.headers.get("set-cookie")?.split(";")[0] ?? "" };
}

async function follow(engine: PageEngine, url: string, cookie: string) {
  const response = await fetch(url, { redirect: "manual", headers: { cookie } });
  const location = response.headers.get("location") ?? undefined;
  return engine.readLink?.({ url, status: response.status, location, body: await response.text() });
}

test.each<[keyof typeof ENGINES, MockEngineOptions["google"]]>([
  ["google", { links: "inline" }],
  ["google", { links: "url" }],
  ["google", { links: "direct" }],
  ["google", { layout: "basic" }],
  ["bing", undefined],
  ["duckduckgo", undefined],
])("reads the mock's %s page %j", async (name, layout) => {
  const mock = closing(await startMockEngine({ google: layout }));
  const page = await search(ENGINES[name]({ baseUrl: mock.baseUrls[name] }));
  expect(page.results).toMatchObject(mock.resultsFor(QUERY).slice(0, 10));
  expect(page.next).toBeDefined();
  expect(page.incomplete).toBeUndefined();
});

test("resolves the mock's opaque links until they are held or refused", async () => {
  const mock = closing(await startMockEngine({ google: { holdAfter: 1, pushbackAfter: 2 } }));
  const engine = google({ baseUrl: mock.baseUrls.google });
  const { results, cookie } = await search(engine);
  const steps = [];
  for (const { url } of results.slice(0, 3)) steps.push(await follow(engine, url, cookie));
  expect(steps).toEqual([
    { kind: "target", url: mock.resultsFor(QUERY)[0]?.url },
    { kind: "hold" },
    { kind: "pushback" },
  ]);
});

test.each(["google", "bing", "duckduckgo"] as const)("knows the mock's failures on %s", async (name) => {
  const mock = closing(await startMockEngine());
  const kinds: [MockMode, string][] = [
    ["empty", "empty"],
    ["challenge", "captcha"],
    ["blocked", "blocked"],
    ["changed_markup", "unknown"],
  ];
  if (name === "google") kinds.push(["consent", "consent"], ["js_gate", "pending"], ["wait_page", "pending"]);
  for (const [mode, kind] of kinds) {
    mock.setMode(name, mode);
    expect((await search(ENGINES[name]({ baseUrl: mock.baseUrls[name] }))).kind, mode).toBe(kind);
  }
});
