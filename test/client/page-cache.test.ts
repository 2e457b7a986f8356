import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileStore, http, stealth } from "searchwright";
import { serveHttp } from "searchwright/server";
import { describe, expect, test } from "vitest";
import { codesOf, sharedBrowser } from "../support/client.js";
import { closing, failure, tempDir } from "../support/resources.js";
import { article, clientWith, HTML, mapStore, network, site } from "./site.js";

const browser = sharedBrowser();
const HOUR = { maxAgeMs: 3_600_000 };
const pagesIn = (paths: string[]) => paths.filter((path) => path !== "/favicon.ico");

describe.each(["http", "stealth", "auto"])("with %s", (driver) => {
  const setUp = () => clientWith({ drivers: [...browser, http()] });

  test("a second question costs no request", async () => {
    const { url, paths } = await site({
      "/": article("<h2>Elections</h2><p>A candidate asks for votes.</p>"),
    });
    const web = setUp();
    const first = await web.fetch(url, { driver, ...HOUR });
    expect(first.cached).toBeUndefined();
    expect(await web.fetch(url, { driver, ...HOUR })).toEqual({ ...first, cached: true });
    const second = await web.fetch(`${url}/#top`, { driver, ...HOUR, query: "votes", maxTokens: 40 });
    expect(second).toMatchObject({
      cached: true,
      url: `${url}/#top`,
      content: expect.stringContaining("votes"),
    });
    expect(pagesIn(paths)).toHaveLength(1);
    expect((await web.fetch(url, { driver })).cached).toBeUndefined();
  });

  test.for([
    ["etag", "if-none-match", ['"1"', '"2"']],
    [
      "last-modified",
      "if-modified-since",
      ["Mon, 01 Jan 2024 00:00:00 GMT", "Tue, 02 Jan 2024 00:00:00 GMT"],
    ],
  ] as const)("a stale copy is revalidated by %s", async ([header, condition, versions]) => {
    let version = 0;
    const statuses: number[] = [];
    const { url } = await site({
      "/old": (response) => response.writeHead(302, { location: "/new" }).end(),
      "/new"(response, { headers }) {
        statuses.push(headers[condition] === versions[version] ? 304 : 200);
        response.writeHead(statuses.at(-1) as number, { ...HTML, [header]: versions[version] });
        response.end(article(`<p>Edition ${version}.</p>`));
      },
    });
    const web = setUp();
    const stale = () => sleep(5).then(() => web.fetch(`${url}/old`, { driver, maxAgeMs: 1 }));
    const [first, second] = [await stale(), await stale()];
    expect(second).toMatchObject({ cached: true, content: first.content, status: 200 });
    expect(second.fetchedAt > first.fetchedAt).toBe(true);
    version = 1;
    const third = await stale();
    expect([third.cached, third.content.includes("Edition 1")]).toEqual([undefined, true]);
    expect(statuses).toEqual([200, 304, 200]);
  });

  test("errors and no-store pages are not kept", async () => {
    const { url } = await site({
      "/private": (response) =>
        response.writeHead(200, { ...HTML, "cache-control": ["no-store", "private"] }).end(article()),
      "/blank": "<html><body></body></html>",
    });
    const { store, entries } = mapStore();
    const web = clientWith({ store, drivers: [...browser, http()] });
    await web.fetch(`${url}/private`, { driver, ...HOUR });
    for (const path of ["/missing", "/blank"]) await failure(web.fetch(url + path, { driver, ...HOUR }));
    expect(entries.size).toBe(0);
  });
});

test("the browser's own cache never stands in for the site", async () => {
  let edition = 0;
  const { url } = await site({
    "/": (response) =>
      response
        .writeHead(200, { ...HTML, "cache-control": "max-age=9999" })
        .end(article(`<p>Edition ${++edition}.</p>`)),
  });
  const web = clientWith({ drivers: browser });
  for (const expected of [1, 2, 3]) expect((await web.fetch(url)).content).toContain(`Edition ${expected}.`);
});

test("a page whose scripts ran is loaded again, though its HTML is unchanged", async () => {
  let price = 1;
  const script = `<p id="price"></p><script src="/price.js"></script>`;
  const { url } = await site({
    "/": (response) => response.writeHead(200, { ...HTML, etag: '"1"' }).end(article(script)),
    "/price.js": (response) => response.end(`price.textContent = "It costs ${price++} euros."`),
  });
  const web = clientWith({ drivers: browser });
  await web.fetch(url, { maxAgeMs: 1 });
  await sleep(5);
  expect((await web.fetch(url, { maxAgeMs: 1 })).content).toContain("It costs 2 euros.");
});

test("nothing is written without maxAgeMs, and a later client finds what was", async () => {
  const { url, paths } = await site({ "/": article() });
  const stateDir = tempDir();
  await clientWith({ stateDir }).fetch(url);
  expect(existsSync(join(stateDir, "cache")) || existsSync(join(stateDir, "records"))).toBe(false);
  await clientWith({ stateDir }).fetch(url, HOUR);
  expect((await clientWith({ stateDir }).fetch(url, HOUR)).cached).toBe(true);
  expect(paths).toHaveLength(2);
});

test("no page goes to another network policy, profile, or set of cookies", async () => {
  const { url } = await site({
    "/login": (response) => response.writeHead(200, { ...HTML, "set-cookie": "user=ann" }).end(article()),
    "/": (response, { headers }) =>
      response.writeHead(200, HTML).end(article(`<p>Hello ${headers.cookie}.</p>`)),
  });
  const { store } = mapStore();
  const ann = clientWith({ store });
  await ann.fetch(`${url}/login`);
  await ann.fetch(url, HOUR);
  expect(await ann.fetch(url, HOUR)).toMatchObject({ cached: true, content: expect.stringContaining("ann") });
  expect((await clientWith({ store }).fetch(url, HOUR)).content).toContain("Hello undefined.");
  const strict = clientWith({ store, network: { allowHosts: network.allowHosts } });
  expect((await failure(strict.fetch(url, HOUR))).code).toBe("address_refused");

  const onOwnProfile = () => clientWith({ store, drivers: [stealth()] }).fetch(url, HOUR);
  await onOwnProfile();
  expect((await onOwnProfile()).cached).toBeUndefined();
});

test("options that change the document have copies of their own, and redact applies to each call", async () => {
  const { url } = await site({
    "/": article("<p>The key is hunter2.</p>"),
    "/a.csv": (response) => response.writeHead(200, { "content-type": "text/csv" }).end("a,b\n1,2\n"),
  });
  const web = clientWith();
  const redact = (text: string) => text.replaceAll("hunter2", "***");
  expect((await web.fetch(url, HOUR)).content).toContain("hunter2");
  expect((await web.fetch(url, { ...HOUR, redact })).content).not.toContain("hunter2");
  expect((await web.fetch(url, HOUR)).content).toContain("hunter2");
  expect((await web.fetch(url, { ...HOUR, fullPage: true })).content).toContain("Home");
  expect((await web.fetch(url, { ...HOUR, includeHtml: true })).html).toContain("<nav>");
  await web.fetch(`${url}/a.csv`, HOUR);
  expect((await web.fetch(`${url}/a.csv`, { ...HOUR, convert: true })).cached).toBeUndefined();
});

test("a page that has gone is dropped from the cache", async () => {
  const pages: Record<string, string> = { "/": article() };
  const { url } = await site(pages);
  const web = clientWith();
  await web.fetch(url, HOUR);
  delete pages["/"];
  await sleep(5);
  for (const options of [{ maxAgeMs: 1 }, HOUR])
    expect((await failure(web.fetch(url, options))).status).toBe(404);
});

test("the file store's byte limit bounds the pages", async () => {
  const { url } = await site({ "*": article() });
  const web = clientWith({ store: fileStore({ dir: tempDir(), maxCacheBytes: 3000 }) });
  for (let page = 0; page < 10; page++) await web.fetch(`${url}/${page}`, HOUR);
  expect((await web.fetch(`${url}/9`, HOUR)).cached).toBe(true);
  expect((await web.fetch(`${url}/0`, HOUR)).cached).toBeUndefined();
});

test("a damaged entry is a miss, and a store that fails costs a warning", async () => {
  const { url } = await site({ "/": article() });
  const { store, entries } = mapStore();
  await clientWith({ store }).fetch(url, HOUR);
  const [[key, text]] = [...entries] as [[string, string]];
  for (const damaged of [text.slice(0, -40), text.slice(5), "null\n", ""]) {
    entries.set(key, damaged);
    expect(await clientWith({ store }).fetch(url, HOUR)).not.toHaveProperty("cached");
  }
  const down = () => Promise.reject(new Error("It is down."));
  const page = await clientWith({ store: { update: down, get: down, set: down } }).fetch(url, HOUR);
  expect(codesOf(page)).toEqual(["not_cached"]);
});

test("an entry of format 1 is found under its key, and opens whole", async () => {
  const { key, value, page } = JSON.parse(readFileSync("test/client/fixtures/page-cache-v1.json", "utf8"));
  const { store, entries } = mapStore();
  entries.set(key, value);
  const web = clientWith({ store, network: { allowHosts: ["127.0.0.1"], allowPrivate: ["127.0.0.1"] } });
  const answer = await web.fetch(page.url, { maxAgeMs: Number.POSITIVE_INFINITY, include: ["links"] });
  expect(answer).toMatchObject({ ...page, cached: true });
});

test("the fetch tool takes max_age_ms, and fetchDriver sets its driver", async () => {
  const { url, paths } = await site({ "/": article() });
  const web = clientWith({ drivers: [stealth(), http()], fetchDriver: "auto" });
  const server = closing(await serveHttp(web, { port: 0, drainMs: 0 }));
  const ask = async () => (await fetch(`${server.url}/fetch?url=${url}&max_age_ms=60000`)).json();
  expect(await ask()).toMatchObject({ status: "ok", driver: "http" });
  expect(await ask()).toMatchObject({ status: "ok", cached: true });
  expect(paths).toHaveLength(1);
  expect(() => clientWith({ fetchDriver: "htp" })).toThrow(/no driver "htp"/);
});
