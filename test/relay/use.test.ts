import { existsSync, readdirSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { handOff, relay, type SearchClientOptions } from "searchwright";
import { type MockEngineOptions, startMockEngine } from "searchwright/testing";
import { afterEach, describe, expect, it, onTestFinished } from "vitest";
import { pdf, pdfLine } from "../content/support.js";
import { CATEGORY_SEARCHES, urlsOf, withYahoo } from "../support/client.js";
import { guardFor, HTML, NEVER, reply, site } from "../support/driver-contract.js";
import { closing, failure, LOOPBACK } from "../support/resources.js";
import { until } from "./chrome.js";
import { article, relayClient, relayHealth, sharedChrome } from "./support.js";

const chrome = sharedChrome();
const PDF = pdf([pdfLine("The yearly report", 700)]);

afterEach(async () => {
  const saved = existsSync(chrome.downloads) ? readdirSync(chrome.downloads) : [];
  expect(saved).toEqual([]);
});

async function mocked(options: SearchClientOptions = {}, mockOptions?: MockEngineOptions) {
  const mock = closing(await startMockEngine(mockOptions));
  return { mock, web: relayClient(chrome, { ...mock.clientOptions, ...options }) };
}

describe("searching", () => {
  it("makes 50 searches in a row, each followed by a fetch", { timeout: 400_000 }, async () => {
    const { mock, web } = await mocked();
    for (let n = 0; n < 50; n++) {
      const query = `lighthouse ${n}`;
      const { results } = await web.search(query, { engine: web.engines[n % 3], limit: 5 });
      expect(urlsOf(results)).toEqual(urlsOf(mock.resultsFor(query).slice(0, 5)));
      expect((await web.fetch(results[0]?.url ?? "")).content).toContain(query);
    }
    expect(mock.searches()).toHaveLength(50);
    await chrome.untilTidy();
  });

  it("reads the results' pages in tabs that all open at the same moment", async () => {
    const { web } = await mocked({ maxFetchTabsPerHost: 5 });
    const { results } = await web.searchAndFetch("tides", { engine: "bing", limit: 5 });
    expect(results.map(({ page, error }) => error ?? page?.title)).toEqual(results.map(({ title }) => title));
  });

  it("resolves Google's opaque links over several pages, without contacting their targets", async () => {
    const { mock, web } = await mocked();
    mock.setMode("google", "consent");
    const { results } = await web.search("tides", { engine: "google", limit: 25 });
    expect(urlsOf(results)).toEqual(urlsOf(mock.resultsFor("tides").slice(0, 25)));
    expect(mock.requests.filter(({ engine }) => engine === "site")).toEqual([]);
  });

  it.each([
    ["google", "js_gate"],
    ["google", "wait_page"],
    ["bing", "ok"],
    ["duckduckgo", "ok"],
  ] as const)("gets a second page of %s in %s mode", async (engine, mode) => {
    const { mock, web } = await mocked();
    mock.setMode(engine, mode);
    expect((await web.search("tides", { engine, limit: 15 })).results).toHaveLength(15);
  });

  it.each(CATEGORY_SEARCHES)("gets two pages of %s's %s, and tells a block", async (engine, category) => {
    const mock = closing(await startMockEngine());
    const client = relayClient(chrome, { ...mock.clientOptions, engines: withYahoo(mock) });
    const { results, warnings } = await client.search("tides", { engine, category, limit: 15 });
    expect([urlsOf(results), warnings]).toEqual([
      urlsOf(mock.resultsFor("tides", category).slice(0, 15)),
      [],
    ]);
    mock.setMode(engine, "blocked");
    expect((await failure(client.search("tides", { engine, category }))).code).toBe("blocked");
  });

  it("pauses at a CAPTCHA, and resumes in that same tab", async () => {
    const { mock, web } = await mocked({ captcha: handOff({ askFirst: true }) });
    mock.setMode("google", "challenge");
    const paused = await failure(web.search("tides", { engine: "google" }));
    expect(paused).toMatchObject({ code: "action_required", action: "solve_captcha" });
    expect(paused.solveUrl).toBeUndefined();
    await chrome.tabAt(mock.baseUrls.google);
    expect(await failure(web.resume(paused.resumeToken))).toMatchObject({ code: "action_required" });

    mock.solve("google");
    const answer = await web.resume(paused.resumeToken, { waitMs: 60_000 });
    expect(answer.kind === "search" && answer.results).toHaveLength(10);
    expect(mock.searches()).toHaveLength(2);
    await chrome.untilTidy();
  });
});

describe("reading", () => {
  it("reads a page and a PDF behind the person's login cookie", async () => {
    const members =
      (headers: Record<string, string>, body: string | Buffer): Parameters<typeof site>[0][string] =>
      (request, response) => {
        if (request.headers.cookie?.includes("member=1")) response.writeHead(200, headers).end(body);
        else response.writeHead(401, HTML).end("No entry");
      };
    const { url } = await site({
      "/login": reply(200, { ...HTML, "set-cookie": "member=1; HttpOnly; SameSite=Strict" }, "Welcome"),
      "/page": members(HTML, article("Members")),
      "/to-file": reply(302, { location: "/file", "content-type": "text/plain" }, "Found"),
      "/file": members({ "content-type": "application/pdf", "content-disposition": "attachment" }, PDF),
    });
    await chrome.visit(`${url}/login`, async () => {});
    const web = relayClient(chrome);
    expect(await web.fetch(`${url}/page`)).toMatchObject({ title: "Members", driver: "relay" });
    const file = await web.fetch(`${url}/to-file`);
    expect(file).toMatchObject({ url: `${url}/file`, content: expect.stringContaining("The yearly report") });
  });

  it("pauses at a login wall, and resumes once the person has signed in", async () => {
    const { mock, web } = await mocked();
    const paused = await failure(web.fetch(`${mock.siteUrl}/members`));
    expect(paused).toMatchObject({ code: "action_required", action: "login" });
    await chrome.visit("about:blank", async (blank) => {
      const page = await until(() =>
        blank
          .context()
          .pages()
          .find((each) => each.url().includes("/login")),
      );
      await page.bringToFront();
      await page.getByLabel("Password").fill("demo");
      await page.getByRole("button").click();
    });
    expect(await web.resume(paused.resumeToken, { waitMs: 60_000 })).toMatchObject({
      title: "For members only",
    });
    await chrome.untilTidy();
  });

  it("keeps a tab in the background until its wall needs the person", async () => {
    const report =
      'const tell = () => fetch("/" + document.visibilityState); tell(); document.onvisibilitychange = tell';
    const { url, paths } = await site({
      "/": `${article("Open")}<script>${report}</script>`,
      "/login": `<title>Sign in</title><h1>Sign in to continue</h1><form><input name="user"><input type="password"><button>Sign in</button></form><script>${report}</script>`,
      "/members": reply(302, { location: "/login" }),
    });
    const web = relayClient(chrome);
    await web.fetch(url);
    await until(() => paths.includes("/hidden"));
    expect(paths).not.toContain("/visible");
    const paused = await failure(web.fetch(`${url}/members`));
    await until(() => paths.includes("/visible"));
    await web.cancel(paused.resumeToken);
    await chrome.untilTidy();
  });

  it("loads a page again when only its fragment differs", async () => {
    const server = await site({ "/": reply(200, { ...HTML, "cache-control": "no-store" }, article("Same")) });
    const driver = relay({ port: chrome.port });
    onTestFinished(() => driver.close?.());
    const tab = await driver.open({
      stateDir: chrome.stateDir,
      guard: guardFor(server),
      purpose: "fetch",
      ...NEVER,
    });
    for (const url of [`${server.url}/`, `${server.url}/#a`, `${server.url}/#a`]) {
      expect(await tab.navigate(url, NEVER)).toMatchObject({ url, status: 200 });
    }
  });

  it("has five fetches under way at once", async () => {
    const waiting = new Map<ServerResponse, string>();
    const { url } = await site({
      "/": (request, response) => {
        waiting.set(response, request.url?.slice(2) ?? "");
        if (waiting.size === 5)
          for (const [each, name] of waiting) each.writeHead(200, HTML).end(article(name));
      },
    });
    const web = relayClient(chrome, { maxFetchTabsPerHost: 5 });
    const names = ["a", "b", "c", "d", "e"];
    const pages = await Promise.all(names.map((name) => web.fetch(`${url}/?${name}`)));
    expect(pages.map(({ title }) => title)).toEqual(names);
  });

  it.each([
    [
      "a timer",
      `<main>Loading…</main><script>setTimeout(() => fetch("/end").then((r) => r.text()).then((t) => { document.body.innerHTML = t }), 300)</script>`,
    ],
    ["a script's redirect", '<script>location.replace("/end")</script>'],
    ["a meta refresh of 4 s", '<meta http-equiv="refresh" content="4; url=/end">'],
    ["a meta refresh", '<meta http-equiv="refresh" content="1; url=/end">'],
    ["a dialog", `<script>alert("Hello"); confirm("Sure?")</script>${article("The end")}`],
    [
      "a framed download",
      `<iframe src="/attached"></iframe><iframe src="/zip"></iframe>${article("The end")}`,
    ],
    ["a stopped load", `${article("The end")}<script>stop()</script>`],
    [
      "an attachment's header",
      reply(200, { ...HTML, "content-disposition": "attachment" }, article("The end")),
    ],
    ["no content type", reply(200, {}, `<!doctype html>${article("The end")}`)],
  ])("reads a page with %s", async (_name, start) => {
    const { url } = await site({
      "/": start,
      "/end": article("The end"),
      "/attached": reply(200, { ...HTML, "content-disposition": "attachment" }, "Saved"),
      "/zip": reply(200, { "content-type": "application/zip" }, "PK\x03\x04"),
    });
    expect((await relayClient(chrome).fetch(url)).content).toContain("trims the wick");
  });

  it("reads a page that Chrome revalidates from its cache, with one request each time", async () => {
    const { url, paths } = await site({
      "/": (request, response) => {
        const headers = { etag: '"1"', "cache-control": "no-cache" };
        if (request.headers["if-none-match"]) response.writeHead(304, headers).end();
        else
          response
            .writeHead(200, { ...HTML, ...headers })
            .end(`<body><script>document.write(${JSON.stringify(article("Kept"))})</script>`);
      },
    });
    const web = relayClient(chrome);
    for (const part of ["", "#a"])
      expect((await web.fetch(`${url}/${part}`)).content).toContain("trims the wick");
    expect(paths.filter((path) => path === "/")).toHaveLength(2);
  });

  it.each([
    [404, HTML],
    [500, { "content-type": "text/plain" }],
    [401, { ...HTML, "www-authenticate": 'Basic realm="x"' }],
  ])("reports HTTP %d", async (status, headers) => {
    const { url } = await site({ "/": reply(status, headers, "Not today") });
    const error = await failure(relayClient(chrome).fetch(url));
    expect(error).toMatchObject(
      status === 401
        ? { code: expect.stringMatching(/http_error|action_required/) }
        : { code: "http_error", status },
    );
  });

  it("gives up on a hung page, and leaves no tab", async () => {
    const { url } = await site({ "/": "<script>for (;;);</script>" });
    expect(await failure(relayClient(chrome).fetch(url, { timeoutMs: 4000 }))).toMatchObject({
      code: "timeout",
    });
    await chrome.untilTidy();
  });

  it("says so when the person closes the tab, and opens no other", async () => {
    const { url, paths } = await site({
      "/slow": (_request, response) => response.writeHead(200, HTML).write("<p>".repeat(999)),
    });
    const failing = failure(relayClient(chrome).fetch(`${url}/slow`));
    await until(() => paths.length > 0);
    await chrome.closeTarget(await chrome.tabAt("/slow"));
    expect(await failing).toMatchObject({
      code: "browser_unavailable",
      retryable: false,
      message: expect.stringMatching(/closed in Chrome/),
    });
    expect(paths.filter((path) => path === "/slow")).toHaveLength(1);
  });
});

describe("limits", () => {
  it("holds the network policy wherever the tab ends up", async () => {
    const denied = await site({
      "/": article("Secret"),
      "/file": reply(200, { "content-type": "application/pdf" }, PDF),
      "/stall": () => {},
    });
    const { url, host } = await site({
      "/redirect": reply(302, { location: denied.url }),
      "/file": reply(302, { location: `${denied.url}/file` }),
      "/stall": reply(302, { location: `${denied.url}/stall` }),
      "/script": `<main>Loading…</main><script>setTimeout(() => { location = "${denied.url}" }, 100)</script>`,
      "/scheme": reply(302, { location: import.meta.url }),
    });
    const web = relayClient(chrome, { network: { ...LOOPBACK, allowPrivate: [host] } });
    for (const path of ["/redirect", "/file", "/stall", "/script", "/scheme"]) {
      expect(await failure(web.fetch(url + path)), path).toMatchObject({ code: "address_refused" });
    }
    await chrome.untilTidy();
  });

  it("never contacts a site on the popup's list, until it is removed", async () => {
    const listed = await site({ "/": article("Bank") });
    const bank = `http://localhost:${listed.port}/`;
    const { url } = await site({
      "/": reply(302, { location: bank }),
      "/framed": `<img src="${bank}">${article("Frame")}`,
    });
    await chrome.visit("popup.html", async (page) => {
      await page.getByLabel("Never open").fill("HTTP://Localhost/accounts");
      await page.getByRole("button", { name: "Add" }).click();
      await page.getByRole("button", { name: "Remove localhost" }).waitFor();
    });
    const web = relayClient(chrome);
    for (const asked of [bank, url]) {
      expect(await failure(web.fetch(asked))).toMatchObject({
        code: "address_refused",
        message: expect.stringMatching(/never to open/),
      });
    }
    await web.fetch(`${url}/framed?<b>bold</b>`);
    expect(listed.paths).toEqual([]);

    await chrome.visit("popup.html", async (page) => {
      await page.locator("#activity li", { hasText: "Refused" }).first().waitFor();
      expect(await page.locator("#activity li").first().innerText()).toContain("/framed");
      await page.getByRole("button", { name: "Remove localhost" }).click();
      await page.locator("#sites:empty").waitFor();
    });
    expect(await web.fetch(bank)).toMatchObject({ title: "Bank" });
  });

  it("stops the calls under way when it is paused, and opens nothing until that ends", async () => {
    const { url, paths } = await site({ "/stall": () => {}, "/": article("Back") });
    const web = relayClient(chrome);
    const setPause = async (paused: boolean) => {
      await chrome.visit("popup.html", async (page) => {
        await page.locator(`#status[data-state=${paused ? "connected" : "paused"}]`).waitFor();
        await page.getByLabel("Pause").setChecked(paused);
        await until(async () => (await relayHealth(web))?.available === !paused);
      });
    };
    const underWay = failure(web.fetch(`${url}/stall`));
    await until(() => paths.length > 0);
    await setPause(true);
    for (const error of [await underWay, await failure(web.fetch(url))]) {
      expect(error).toMatchObject({
        code: "browser_unavailable",
        retryable: false,
        message: expect.stringMatching(/paused/),
      });
    }
    expect(paths).toEqual(["/stall"]);
    await chrome.untilTidy();
    await setPause(false);
    expect(await web.fetch(url)).toMatchObject({ title: "Back" });
  });
});
