import { once } from "node:events";
import { readdirSync } from "node:fs";
import type { RequestListener } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { stealth, type Tab, type ViewFrame } from "searchwright";
import { describe, expect, it, onTestFinished } from "vitest";
import { sleep } from "../../src/core/util/time.js";
import { PATIENCE } from "../browser/support.js";
import { selfSigned } from "../network/certificate.js";
import { guardFor, HTML, NEVER, reply, sharedDriver, site } from "../support/driver-contract.js";
import { failure } from "../support/resources.js";

const shared = sharedDriver(() => stealth());
const { visit, open } = shared;
const html = async (tab: Tab) => (await tab.read(NEVER)).html;
const ARTICLE = "Words that make up a long article. ".repeat(30);

const cutShort =
  (headers: Record<string, string>): RequestListener =>
  (_request, response) =>
    response
      .writeHead(200, headers)
      .write(`<html><body><p>${ARTICLE.repeat(3)}`, () => setTimeout(() => response.destroy(), 100));

describe("a search", () => {
  it("gets the HTML as served, while the page still loads as it would for a person", async () => {
    const page = `<html><img src="/logo"><script>
      fetch("/protocol/" + performance.getEntriesByType("navigation")[0].nextHopProtocol)</script></html>`;
    const { tab, url, paths } = await visit({ "/": page }, "search");
    expect((await tab.navigate(url, NEVER)).html).toBe(page);
    await expect.poll(() => paths, PATIENCE).toEqual(expect.arrayContaining(["/logo", "/protocol/http/1.1"]));
  });

  it("reads the page that a script leads to", async () => {
    const { tab, url } = await visit(
      { "/": '<script>location.replace("/next")</script></html>', "/next": "<p>Next" },
      "search",
    );
    await tab.navigate(url, NEVER);
    expect(await tab.read(NEVER)).toMatchObject({
      url: `${url}/next`,
      html: expect.stringContaining("Next"),
    });
  });

  it("never reads the page of the call before", async () => {
    let count = 0;
    const server = await site({
      "/": (_request, response) => response.writeHead(200, HTML).end(`<p>Page ${++count}</p></html>`),
      "/none": reply(204, {}),
    });
    for (const [path, expected] of [
      ["/#a", "Page 1"],
      ["/#a", "Page 2"],
      ["/#b", "Page 3"],
      ["/none", "^$"],
    ]) {
      const tab = await open(guardFor(server), "search");
      expect(await html(tab)).toBe("");
      await tab.navigate(server.url + path, NEVER);
      expect(await html(tab)).toMatch(new RegExp(expected ?? ""));
      await tab.close();
    }
  });

  it("requests links with its cookies where the page may not fetch", async () => {
    const headers = { ...HTML, "content-security-policy": "default-src 'none'", "set-cookie": "strict=1" };
    const { tab, url } = await visit(
      {
        "/": reply(200, headers, "<p>Results</p>"),
        "/goto": ({ headers }, response) =>
          response.writeHead(302, { location: `/${headers.cookie} ${headers["user-agent"]}` }).end(),
      },
      "search",
    );
    await tab.navigate(url, NEVER);
    expect((await tab.request?.(`${url}/goto`, NEVER))?.location).toMatch(/strict=1.* Chrome\//);
  });
});

describe("a fetch", () => {
  it.each([
    ["script", '<script>location = "/paper"</script>'],
    ["meta tag", '<meta http-equiv="refresh" content="0; url=/paper"><img src="/logo">'],
  ])("follows a redirect by %s, also to a PDF", async (_name, page) => {
    const { tab, url } = await visit({
      "/": page,
      "/paper": reply(200, { "content-type": "application/pdf" }, "%PDF-1.4"),
    });
    const navigation = await tab.navigate(url, NEVER);
    expect(navigation.url).toBe(`${url}/paper`);
    expect(Buffer.from(navigation.bytes ?? []).toString()).toBe("%PDF-1.4");
  });

  it("follows a Refresh header", async () => {
    const { tab, url } = await visit({
      "/": reply(200, { ...HTML, refresh: "1; url=/next" }, "<p>Moved</p>"),
      "/next": "<p>Next</p>",
    });
    expect((await tab.navigate(url, NEVER)).url).toBe(`${url}/next`);
  });

  it("reads a page that refreshes to itself", async () => {
    const { tab, url } = await visit({
      "/": `<meta http-equiv="refresh" content="2; url=/"><p>${ARTICLE}</p>`,
    });
    expect(await tab.navigate(url, NEVER)).toMatchObject({ status: 200 });
  });

  it("refuses deep nesting before the browser has to parse it, but not markup in a script", async () => {
    const deep = "<div>".repeat(100_000);
    const { tab, url } = await visit({ "/": deep, "/script": `<script>"${deep}"</script>` });
    expect(await failure(tab.navigate(url, NEVER))).toMatchObject({ code: "too_large" });
    expect(await tab.navigate(`${url}/script`, NEVER)).toMatchObject({ status: 200 });
  });

  it("gives the status of an error page that is too large", async () => {
    const body = gzipSync(Buffer.alloc(20e6, "a "));
    const { tab, url } = await visit({ "/": reply(404, { ...HTML, "content-encoding": "gzip" }, body) });
    expect(await tab.navigate(url, NEVER)).toMatchObject({ status: 404 });
  });

  it("reads a page whose script never arrives", async () => {
    const { tab, url } = await visit({
      "/": `<script src="/never"></script><p>${ARTICLE}</p>`,
      "/never": () => {},
    });
    await tab.navigate(url, NEVER);
    expect(await html(tab)).toContain(ARTICLE);
  });

  it("reads a whole page that leaves out its end tags", async () => {
    const { tab, url } = await visit({ "/": reply(200, HTML, "<html><body><p>Grüße<meta charset=utf-8>") });
    expect(await tab.navigate(url, NEVER)).toMatchObject({ url: `${url}/`, status: 200 });
    expect(await html(tab)).toContain("Grüße");
  });

  it("stops a loop of script redirects", async () => {
    const { tab, url } = await visit({ "/": '<script>location = "/?" + Math.random()</script>' });
    expect(await failure(tab.navigate(url, NEVER))).toMatchObject({ code: "too_large" });
  });

  it("keeps an article that starts a download, and leaves no file", async () => {
    const { tab, url, paths } = await visit({
      "/": `<p>${ARTICLE}</p><script>setTimeout(() => (location = "/setup.zip"))</script>`,
      "/setup.zip": reply(200, { "content-type": "application/zip" }, "PK\x03\x04"),
    });
    await tab.navigate(url, NEVER);
    await expect.poll(() => paths, PATIENCE).toContain("/setup.zip");
    expect(await html(tab)).toContain(ARTICLE);
    expect(
      readdirSync(shared.stateDir, { recursive: true }).filter((file) => /zip|crdownload/.test(`${file}`)),
    ).toEqual([]);
  });

  it("reads an HTML attachment without running it", async () => {
    const page = '<html><p>Report</p><script src="/run"></script>';
    const { tab, url, paths } = await visit({
      "/": reply(200, { ...HTML, "content-disposition": "attachment" }, page),
    });
    await tab.navigate(url, NEVER);
    expect(await html(tab)).toBe(page);
    expect(paths).toEqual(["/"]);
  });

  it("reads a compressed page again when the server says that it has not changed", async () => {
    const headers = { ...HTML, etag: '"1"', "cache-control": "no-cache", "content-encoding": "gzip" };
    const { tab, url } = await visit({
      "/": (request, response) =>
        request.headers["if-none-match"]
          ? response.writeHead(304).end()
          : response.writeHead(200, headers).end(gzipSync("<p>Same</p>")),
    });
    for (let round = 0; round < 2; round++) {
      expect(await tab.navigate(url, NEVER)).toMatchObject({ status: 200 });
      expect(await html(tab)).toContain("Same");
    }
  });

  it("leaves a legacy encoding that nothing declares to Chromium's detection", async () => {
    const sentence = Buffer.from(
      "cff0e8e2e5f22c20fdf2ee20f1f2f0e0ede8f6e020ede020f0f3f1f1eaeeec20ffe7fbeae52e20",
      "hex",
    );
    const body = Buffer.concat([Buffer.from("<p>"), ...Array.from({ length: 20 }, () => sentence)]);
    const { tab, url } = await visit({ "/": reply(200, { "content-type": "text/html" }, body) });
    await tab.navigate(url, NEVER);
    expect((await tab.read(NEVER)).html).toContain("Привет, это страница");
  });

  it("reads UTF-8 that nothing declares", async () => {
    const { tab, url } = await visit({ "/": reply(200, { "content-type": "text/html" }, "<p>Grüße</p>") });
    await tab.navigate(url, NEVER);
    expect(await html(tab)).toContain("Grüße");
  });

  it("gives the status of an HTTP authentication challenge", async () => {
    const { tab, url } = await visit({
      "/": reply(401, { ...HTML, "www-authenticate": "Basic" }, "<p>Who?</p>"),
    });
    expect(await tab.navigate(url, NEVER)).toMatchObject({ status: 401 });
    expect(await html(tab)).toContain("Who?");
  });

  it("loads images only once a person may look", async () => {
    const { tab, url, paths } = await visit({ "/": `<img src="/puzzle"><p>${ARTICLE}</p>` });
    await tab.navigate(url, NEVER);
    await tab.settle?.({ ...NEVER, timeoutMs: 5000 });
    expect(paths).not.toContain("/puzzle");
    tab.hold?.();
    await expect.poll(() => paths, PATIENCE).toContain("/puzzle");
  });

  it.each([
    ["many nodes", 'for (;;) document.body.append(document.createElement("i"))'],
    ["much text", 'document.body.hidden = true; document.body.append("x".repeat(12e6))'],
  ])("stops a page whose script makes too %s", async (_name, code) => {
    const { tab, url } = await visit({ "/": `<body><script>${code}</script>` });
    expect(await failure(tab.navigate(url, NEVER).then(() => html(tab)))).toMatchObject({
      code: "too_large",
    });
  });

  it("dismisses dialogs", async () => {
    const { tab, url } = await visit({
      "/": '<body><script>alert(1); document.body.append("Said " + confirm(2))</script>',
    });
    await tab.navigate(url, NEVER);
    expect(await html(tab)).toContain("Said false");
  });
});

describe("a failed load", () => {
  it.each([
    ["search", { ...HTML, "content-length": "99999" }],
    ["search", HTML],
    ["fetch", HTML],
    ["fetch", { ...HTML, "content-length": "99999" }],
  ] as const)("is not taken for a whole page in a %s (%j)", async (purpose, headers) => {
    const { tab, url } = await visit({ "/": cutShort(headers) }, purpose);
    expect(await failure(tab.navigate(url, NEVER))).toMatchObject({ code: "network_error" });
  });

  it("says what to do about a certificate from an unknown authority", async () => {
    const server = createServer(selfSigned(), (_request, response) => response.end("Secret"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const { port } = server.address() as AddressInfo;
    const url = `https://127.0.0.1:${port}`;
    const tab = await open(guardFor({ port }), "fetch");
    expect(await failure(tab.navigate(url, NEVER))).toMatchObject({
      code: "network_error",
      retryable: false,
      message: expect.stringContaining("Private certificate authorities"),
    });
  });

  it("names its cause", async () => {
    const { tab, url, server } = await visit({});
    expect((await failure(tab.navigate(url.replace("http", "https"), NEVER))).message).toMatch(
      /secure connection/,
    );
    server.close().closeAllConnections();
    expect(await failure(tab.navigate(url, NEVER))).toMatchObject({
      code: "network_error",
      message: expect.stringMatching(/refused/),
    });
  });
});

describe("settle", () => {
  const render = `document.querySelector("div").textContent = ${JSON.stringify(ARTICLE)}.toUpperCase()`;

  it.each([
    [
      "a slow request",
      `<h1>A title of some length, for a page</h1><div></div><script>fetch("/slow").then(() => ${render})</script>`,
    ],
    [
      "a timer",
      `<h1>A title of some length, for a page</h1><div></div><script>setTimeout(() => ${render}, 1200)</script>`,
    ],
    [
      "a placeholder",
      '<h1>A title of some length, for a page</h1><div>Loading…</div><script src="/app.js"></script>',
    ],
    [
      "a timer in a file, when there is a place to fill",
      '<h1>A title of some length, for a page</h1><div id="app-body"></div><script src="/app.js"></script>',
    ],
    [
      "the rest of an article",
      `<article><p>${ARTICLE}</p><div id="rest"></div></article><script>fetch("/slow").then(() => ${render})</script>`,
    ],
    [
      "a shell with a wordy footer",
      `<div></div><p class="footer">${ARTICLE}</p><script>setTimeout(() => ${render}, 1200)</script>`,
    ],
    [
      "a page whose only text is hidden",
      `<div></div><p style="display:none">${ARTICLE}</p><script>setTimeout(() => ${render}, 1200)</script>`,
    ],
    ["the load event", `<img src="/slow"><div></div><script>onload = () => ${render}</script>`],
  ])("waits for %s", async (_name, page) => {
    const { tab, url } = await visit({
      "/": page,
      "/slow": (_request, response) => setTimeout(() => response.end(), 1000),
      "/app.js": reply(200, { "content-type": "text/javascript" }, `setTimeout(() => ${render}, 1500)`),
    });
    await tab.navigate(url, NEVER);
    await tab.settle?.({ ...NEVER, timeoutMs: 20_000 });
    expect(await html(tab)).toContain(ARTICLE.toUpperCase());
  });

  it.each([
    ["content that is there", `<p>${ARTICLE}</p><script>fetch("/never")</script>`],
    [
      "an article beside an empty container",
      `<article>${ARTICLE}</article><div id="ad"></div><script>fetch("/never")</script>`,
    ],
    ["a short page that polls", `<p>${ARTICLE.slice(0, 300)}</p><script>fetch("/never")</script>`],
    ["a sign-in page that polls", '<input type="password"><script>fetch("/never")</script>'],
    ["a short static page", "<p>Short</p>"],
    [
      "a short page with an idle script",
      "<p>A short notice, and nothing more to come.</p><script>1</script>",
    ],
  ])("does not use its cap on %s", async (_name, page) => {
    const { tab, url } = await visit({ "/": page, "/never": () => {} });
    await tab.navigate(url, NEVER);
    await expect(tab.settle?.({ ...NEVER, timeoutMs: 3_600_000 })).resolves.toBeUndefined();
  });

  it("gives up at its cap", async () => {
    const { tab, url } = await visit({
      "/": '<p>Loading...</p><script>fetch("/never")</script>',
      "/never": () => {},
    });
    await tab.navigate(url, NEVER);
    await tab.settle?.({ ...NEVER, timeoutMs: 200 });
    expect(await html(tab)).toContain("Loading...");
  });
});

describe("press", () => {
  it.each([
    [
      "far down, by real input",
      '<div style="height:5000px"></div><a onclick="location = `/end?` + event.isTrusted">Go</a>',
      "?true",
    ],
    ["under a banner", '<a href="/end">Go</a><div style="position:fixed;inset:0"></div>', ""],
    ["that is hidden", '<a hidden href="/end">Go</a>', ""],
    ["that opens a new tab", '<a target="_blank" href="/end">Go</a>', ""],
    ["that asks its server first", '<a onclick="fetch(`/slow`).then(() => (location = `/end`))">Go</a>', ""],
  ])("works a control %s", async (_name, page, query) => {
    const { tab, url } = await visit(
      {
        "/": page,
        "/end": "<p>End</p>",
        "/slow": (_request, response) => setTimeout(() => response.end(), 700),
      },
      "search",
    );
    await tab.navigate(url, NEVER);
    expect(await tab.press({ selector: "a" }, NEVER)).toBe(true);
    expect((await tab.read(NEVER)).url).toBe(`${url}/end${query}`);
  });

  it("closes a pop-up", async () => {
    const { tab, url } = await visit({
      "/": '<button onclick="const w = window.open(`/`); setInterval(() => (document.title = `closed ` + w.closed), 50)">Go</button>',
    });
    await tab.navigate(url, NEVER);
    await tab.press({ selector: "button" }, NEVER);
    await expect.poll(() => html(tab), PATIENCE).toContain("closed true");
  });
});

it("shows a tab and passes a person's input into a cross-site frame", async () => {
  const { tab, url, paths } = await visit({
    "/": `<body style="margin:0"><iframe style="border:0"></iframe>
      <script>frames[0].location = "http://localhost:" + location.port + "/frame"</script>`,
    "/frame": `<body style="margin:0"><input style="width:200px;height:100px"
      onkeyup="event.key === 'Enter' && fetch('/typed/' + event.isTrusted + '/' + value.slice(-3))">`,
  });
  await tab.navigate(url, NEVER);
  const frames: ViewFrame[] = [];
  await tab.view?.watch((frame) => frames.push(frame), NEVER);
  await expect.poll(() => frames[0], PATIENCE).toMatchObject({ width: 1280 });
  expect([...(frames[0]?.jpeg.subarray(0, 2) ?? [])]).toEqual([0xff, 0xd8]);
  const typeInFrame = async () => {
    for (const type of ["down", "up"] as const)
      await tab.view?.send({ type, x: 50, y: 50, button: "left", clicks: 1 }, NEVER);
    await tab.view?.send({ type: "text", text: "a" }, NEVER);
    for (const key of ["b", "é", "Enter"]) {
      for (const type of ["keydown", "keyup"] as const) await tab.view?.send({ type, key }, NEVER);
    }
    return paths;
  };
  await expect.poll(typeInFrame, { ...PATIENCE, interval: 300 }).toContain("/typed/true/ab%C3%A9");
});

it("reads a page that asks to be printed", async () => {
  const { tab, url } = await visit({
    "/": `<main></main><script>onload = () => setTimeout(() => {
      print();
      document.querySelector("main").append("Serves " + 4, "${ARTICLE}");
    })</script>`,
  });
  const signal = AbortSignal.timeout(PATIENCE.timeout);
  await tab.navigate(url, { signal });
  await tab.settle?.({ signal, timeoutMs: 20_000 });
  expect((await tab.read({ signal })).html).toContain("Serves 4");
});

it("keeps a Location that was sent in UTF-8, when a link is requested from another site", async () => {
  const location = Buffer.from("/größe").toString("latin1");
  const { tab, url, port } = await visit({ "/": "<p>Results</p>", "/goto": reply(302, { location }) });
  await tab.navigate(url, NEVER);
  expect((await tab.request?.(`http://localhost:${port}/goto`, NEVER))?.location).toBe("/gr%C3%B6%C3%9Fe");
});

describe("a fetched page's side requests", () => {
  const script = (code: string) => reply(200, { "content-type": "text/javascript" }, code);

  it("are not sent when its content is there, but its modules are", async () => {
    const { tab, url, paths } = await visit({
      "/": `<link rel="manifest" href="/manifest"><link rel="icon" href="/icon">
        <link rel="modulepreload" href="/module"><link rel="preload" as="script" href="/script"><main></main>
        <script src="/script"></script><script type="module">import "/module"</script>`,
      "/script": script(`text = "${ARTICLE}"`),
      "/module": script(`document.querySelector("main").append(text)`),
    });
    await tab.navigate(url, NEVER);
    await tab.settle?.({ ...NEVER, timeoutMs: 20_000 });
    expect(await html(tab)).toContain(ARTICLE);
    await sleep(300);
    expect(paths.toSorted()).toEqual(["/", "/module", "/script"]);
  });

  it("are sent when a worker has to bring its content", async () => {
    const { tab, url } = await visit({
      "/": `<main></main><script>
        new Worker("/worker").onmessage = ({ data }) => document.querySelector("main").append(data)</script>`,
      "/worker": script(`postMessage("${ARTICLE}")`),
    });
    await tab.navigate(url, NEVER);
    await tab.settle?.({ ...NEVER, timeoutMs: 20_000 });
    expect(await html(tab)).toContain(ARTICLE);
  });
});
