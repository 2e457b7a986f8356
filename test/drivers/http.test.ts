import { execFile } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { createGzip, gzipSync } from "node:zlib";
import nock from "nock";
import { type Driver, http, type NetworkOptions } from "searchwright";
import { afterEach, describe, expect, test } from "vitest";
import { createGuard } from "../../src/network/guard.js";
import { selfSigned } from "../network/certificate.js";
import { companyProxy, fakeInternet, listen } from "../network/support.js";
import { closing, failure, LOOPBACK, serve, tempDir } from "../support/resources.js";

nock.disableNetConnect();
nock.enableNetConnect(/^127\.0\.0\.1:/);
afterEach(() => nock.cleanAll());

const call = { signal: new AbortController().signal };
const HTML = { "content-type": "text/html" };
const SITE = "https://site.test";

/** A tab that can reach only what nock answers and 127.0.0.1. */
async function openTab(driver: Driver = closing(http()), network: NetworkOptions = { allowPrivate: true }) {
  const guard = createGuard(
    { allowHosts: ["*.test", "127.0.0.1"], ...network },
    { resolve: fakeInternet().overrides.resolve },
  );
  return closing(await driver.open({ guard, purpose: "fetch", stateDir: tempDir(), ...call }));
}

async function load(body: string | Buffer, headers: Record<string, string> = HTML, status = 200) {
  nock(SITE).get("/page").reply(status, body, headers);
  const tab = await openTab();
  return { tab, page: await tab.navigate(`${SITE}/page`, call) };
}

describe("loading", () => {
  test("gives a page's status, headers and decoded HTML", async () => {
    const body = gzipSync(Buffer.from("<meta charset=koi8-r>\xcd\xc9\xd2", "latin1"));
    const { tab, page } = await load(body, { ...HTML, "content-encoding": "gzip", "retry-after": "7" }, 429);
    const seen = { url: `${SITE}/page`, status: 429, html: "<meta charset=koi8-r>мир" };
    expect(page).toEqual({ ...seen, contentType: "text/html", retryAfter: "7" });
    expect(await tab.read(call)).toEqual(seen);
  });

  test.each(["application/pdf", "application/octet-stream", "text/html", "application/zip"])(
    "gives the bytes of a PDF served as %s",
    async (type) => {
      const pdf = Buffer.from("%PDF-1.7\n\xe2\xe3\0", "latin1");
      const { page } = await load(pdf, { "content-type": type });
      expect([page.html, Buffer.from(page.bytes ?? [])]).toEqual([undefined, pdf]);
    },
  );

  test("an error status outranks a body that cannot be read", async () => {
    expect((await load("x", { "content-type": "image/png" }, 404)).page.status).toBe(404);
  });

  test("keeps cookies across redirects and tabs, per site and per driver", async () => {
    const cookies: unknown[] = [];
    function record(this: nock.ReplyFnContext) {
      cookies.push(this.req.headers.cookie);
      return "";
    }
    nock(SITE)
      .get("/in")
      .reply(302, "", { location: "/me", "set-cookie": ["a=1", "b=2; Domain=other.test", "=;"] });
    nock(SITE).get("/me").times(3).reply(200, record);
    nock("https://other.test").get("/").reply(200, record);
    const driver = closing(http());
    expect((await (await openTab(driver)).navigate(`${SITE}/in#top`, call)).url).toBe(`${SITE}/me#top`);
    await (await openTab(driver)).navigate(`${SITE}/me`, call);
    await (await openTab(driver)).navigate("https://other.test/", call);
    await (await openTab()).navigate(`${SITE}/me`, call);
    expect(cookies).toEqual(["a=1", "a=1", undefined, undefined]);
  });

  test.each([
    [`<META HTTP-EQUIV="Refresh" CONTENT="0; URL='/next?a=1&amp;b'">`, "/next?a=1&b"],
    ['<base href="/dir/"><meta http-equiv=refresh content="0,next">', "/dir/next"],
    ['<noscript><meta http-equiv="refresh" content="0;url=/next"></noscript><title>t</title>', "/next"],
    ['<noscript><meta http-equiv="refresh" content="0;url=/next"></noscript><p>An article', "/page"],
    ['<meta http-equiv="refresh" content="300;url=/next">', "/page"],
    ['<meta http-equiv="refresh" content="0">', "/page"],
    ['<meta http-equiv="refresh" content="0;url=file:///nothing">', "/page"],
    ['<!-- <meta http-equiv="refresh" content="0;url=/next"> -->', "/page"],
  ])("%s ends at %s", async (html, path) => {
    nock(SITE).get(/next/).reply(200, "there", HTML);
    expect((await load(html)).page.url).toBe(SITE + path);
  });

  test("finds a refresh in a deeply nested page", async () => {
    nock(SITE).get("/next").reply(200, "there", HTML);
    const { page } = await load(`<meta http-equiv=refresh content="0;/next">${"<div>".repeat(12_000)}`);
    expect(page.html).toBe("there");
  });

  test("guards redirects and refreshes, and ends their loops", async () => {
    const inner = await serve((_, response) => response.end());
    nock(SITE).get("/a").reply(302, "", { location: inner.url });
    nock(SITE)
      .get("/b")
      .reply(200, "", { ...HTML, refresh: `0;url=${inner.url}` });
    nock(SITE).persist().get("/c").reply(301, "", { location: "/d" });
    nock(SITE).persist().get("/d").reply(200, '<meta http-equiv="refresh" content="0;url=/c">', HTML);
    const tab = await openTab(undefined, {});
    const errors = await Promise.all(
      ["/a", "/b", "/c"].map((path) => failure(tab.navigate(SITE + path, call))),
    );
    expect(errors.map(({ code }) => code)).toEqual(["address_refused", "address_refused", "too_large"]);
    expect(inner.paths).toEqual([]);
  });

  test("request follows no redirect", async () => {
    const { tab } = await load("<p>", { ...HTML, "set-cookie": "a=1" });
    const reqheaders = { cookie: "a=1", referer: `${SITE}/page` };
    nock(SITE, { reqheaders }).get("/go").reply(302, "x".repeat(100_000), { location: "/there" });
    const reply = await tab.request?.(`${SITE}/go`, call);
    expect(reply).toEqual({ url: `${SITE}/go`, status: 302, location: "/there", body: "x".repeat(65_536) });
  });

  test("request keeps a Location that was sent in UTF-8", async () => {
    const location = Buffer.from("/größe").toString("latin1");
    const site = await serve((_, response) => response.writeHead(302, { location }).end());
    const reply = await (await openTab()).request?.(site.url, call);
    expect(reply?.location).toBe("/gr%C3%B6%C3%9Fe");
  });
});

describe("press", () => {
  async function sent(html: string, selector: string) {
    const { tab } = await load(html);
    let request = "nothing";
    for (const method of ["GET", "POST"]) {
      nock(SITE)
        .intercept(/.*/, method)
        .reply(200, (path, body) => {
          request = `${method} ${path} ${body}`.trim();
          return "done";
        });
    }
    expect(await tab.press({ selector }, call)).toBe(request !== "nothing");
    return request;
  }

  test.each([
    ['<a href="next?a=1&amp;b=2"><b>Next</b></a>', "b", "GET /next?a=1&b=2"],
    [
      '<form action="/s?old"><input name=q value="é &"><input type=submit></form>',
      "[type=submit]",
      "GET /s?q=%C3%A9+%26",
    ],
    [
      "<form method=POST><button name=a value=1></button><button name=b value=2></button>",
      "[name=b]",
      "POST /page b=2",
    ],
    [
      "<form id=f action=/a></form><input form=f name=x><button form=f formaction=/b formmethod=post>",
      "button",
      "POST /b x=",
    ],
    ["<form><input type=image name=go></form>", "input", "GET /page?go.x=0&go.y=0"],
    ["<form method=post enctype=text/plain><input name=a value='1 2'><button>", "button", "POST /page a=1 2"],
    ["<form><button disabled></button></form>", "button", "nothing"],
    ["<form><button type=button></button></form>", "button", "nothing"],
    ['<a href="javascript:go()">Go</a>', "a", "nothing"],
    ["<p>", "a", "nothing"],
  ])("%s", async (html, selector, request) => expect(await sent(html, selector)).toBe(request));

  test("sends the fields that a browser would", async () => {
    const form = `<form method=post><input type=checkbox name=on checked><input type=checkbox name=off>
      <input type=radio name=r value=1><input type=radio name=r value=2 checked><input name=no disabled>
      <fieldset disabled><input name=neither></fieldset><input type=reset name=reset><input value=nameless>
      <select name=s><option disabled>x<option> first  one <option>y</select>
      <select name=m multiple><option selected value=1>a<option>b<option selected>c</select>
      <textarea name=t>\na\nb</textarea><button>Go</button></form><form><input name=other></form>`;
    expect(await sent(form, "button")).toBe("POST /page on=on&r=2&s=first+one&m=1&m=c&t=a%0D%0Ab");
  });

  test("posts as a browser does, and follows the redirect with a GET", async () => {
    const seen: unknown[] = [];
    const site = await serve(async (request, response) => {
      const { method, headers } = request;
      seen.push([
        method,
        headers["content-type"],
        headers.origin,
        headers["user-agent"],
        await text(request),
      ]);
      if (method === "POST") response.writeHead(303, { location: "/done" }).end();
      else response.writeHead(200, HTML).end("<form method=post><input name=a value=1><button></form>");
    });
    const tab = await openTab(closing(http({ userAgent: "mine" })));
    await tab.navigate(site.url, call);
    await tab.press({ selector: "button" }, call);
    expect((await tab.read(call)).url).toBe(`${site.url}/done`);
    expect(seen.slice(1)).toEqual([
      ["POST", "application/x-www-form-urlencoded", site.url, "mine", "a=1"],
      ["GET", undefined, undefined, "mine", ""],
    ]);
  });
});

describe("the driver", () => {
  test("checks its options", () => {
    expect(() => http({ userAgent: "a\r\nb: c" })).toThrow("http(): userAgent must be one line");
    expect(() => http({ useragent: "a" } as object)).toThrow('Did you mean "userAgent"?');
  });

  test("closing ends a load, and it starts again afterwards", async () => {
    const site = await serve(() => {});
    const driver = closing(http());
    const state = async () => (await driver.health?.({ stateDir: tempDir() }))?.state;
    expect(await state()).toBe("idle");
    const loading = failure((await openTab(driver)).navigate(site.url, call));
    await once(site.server, "request");
    await driver.close?.();
    expect(await loading).toMatchObject({ code: "browser_unavailable", retryable: true });
    await openTab(driver);
    expect(await state()).toBe("running");
  });
});

describe("on real sockets", () => {
  function pour(response: ServerResponse, compress: boolean) {
    const sink = compress ? createGzip() : response;
    if (sink !== response) sink.pipe(response);
    const more = () => void sink.write(Buffer.alloc(1 << 20, "a"));
    sink.on("drain", more);
    more();
  }

  test.each<[string, OutgoingHttpHeaders, "endless" | "compressed" | "stalled", string]>([
    ["an endless page", HTML, "endless", "too_large"],
    ["an endless PDF", { "content-type": "application/pdf" }, "endless", "too_large"],
    ["a bomb", { ...HTML, "content-encoding": "gzip" }, "compressed", "too_large"],
    ["a huge length", { ...HTML, "content-length": 2 ** 30 }, "stalled", "too_large"],
    ["a video", { "content-type": "video/mp4" }, "endless", "unsupported_content"],
    ["an event stream", { "content-type": "text/event-stream" }, "stalled", "unsupported_content"],
  ])("hangs up on %s", async (_, headers, body, code) => {
    // nock buffers what it lets through, so it would hide a reader that fails to stop.
    nock.restore();
    closing({ close: () => nock.activate() });
    let gone: Promise<unknown> | undefined;
    const site = await serve((_request, response) => {
      gone = once(response, "close");
      response.writeHead(200, headers).flushHeaders();
      if (body !== "stalled") pour(response, body === "compressed");
    });
    expect(await failure((await openTab()).navigate(site.url, call))).toMatchObject({ code });
    await gone;
  });

  test("NODE_EXTRA_CA_CERTS is trusted for sites and proxies, and idle sockets let Node end", async () => {
    const tls = selfSigned();
    const authority = join(tempDir(), "ca.pem");
    writeFileSync(authority, tls.cert);
    const server = createSecureServer({ ...tls, keepAliveTimeout: 0 }, (_, response) =>
      response.end("secure"),
    );
    const port = await listen(server);
    const company = await companyProxy({ port, tls });
    const unread = await serve((_, response) => response.write("never read, never ended"));
    const script = `
      const { createGuard } = await import("./src/network/guard.ts");
      for (const [proxy, url] of JSON.parse(process.argv[1])) {
        const network = { allowHosts: ["*.test", "127.0.0.1"], allowPrivate: true, proxy: proxy ?? undefined };
        const reply = createGuard(network, { resolve: async () => [] }).fetch(url);
        console.log(await reply.then((response) => response.text(), (error) => error.message));
      }
      await createGuard({ allowHosts: ["127.0.0.1"], allowPrivate: true }).fetch("${unread.url}");`;
    const secureProxy = { url: company.url };
    const cases = [
      [null, `https://127.0.0.1:${port}/`],
      [secureProxy, "https://outside.test/"],
      [secureProxy, "https://wrong.test/"],
    ];
    const args = ["--import", "tsx", "--input-type=module", "-e", script, JSON.stringify(cases)];
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: authority };
    const { stdout } = await promisify(execFile)(process.execPath, args, { env });
    expect(stdout).toMatch(/^secure\nsecure\n.*wrong.test.*ALTNAME/);

    const untrusted = await failure(
      (await openTab(undefined, { ...LOOPBACK, allowPrivate: true })).navigate(
        `https://127.0.0.1:${port}/`,
        call,
      ),
    );
    expect(untrusted).toMatchObject({ code: "network_error", retryable: false });
    expect(untrusted.message).toContain("NODE_EXTRA_CA_CERTS");
  });
});
