import { once } from "node:events";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { createGuard, guardForFetch } from "../../src/network/guard.js";
import { reservePort } from "../support/ports.js";
import { closing, failure, LOOPBACK, serve } from "../support/resources.js";
import { companyProxy, fakeInternet, listen, PUBLIC } from "./support.js";

const local = createGuard({ ...LOOPBACK, allowPrivate: ["127.0.0.1"] });
const hello = () => serve((_, response) => response.end("hello"));

describe("the guard", () => {
  test("refuses by allowHosts and denyHosts before any lookup", async () => {
    const { overrides, lookups } = fakeInternet();
    const guard = createGuard({ allowHosts: ["*.site.test"], denyHosts: ["bad.site.test"] }, overrides);
    for (const host of ["other.test", "BAD.site.test."]) {
      for (const call of [
        guard.check(`http://${host}/`),
        guard.connect(host, 80),
        guard.fetch(`https://${host}/`),
      ].map(failure)) {
        expect(await call).toMatchObject({ code: "address_refused", retryable: false });
      }
    }
    expect(lookups).toEqual([]);
  });

  test("dials the address that it checked, though the name's answer changes", async () => {
    const site = await hello();
    const answers = [[PUBLIC]];
    const { overrides, lookups, dialled } = fakeInternet({
      "site.test": () => answers.pop() ?? ["127.0.0.1"],
    });
    const guard = createGuard({}, overrides);
    await guard.check("http://site.test/");
    (await guard.connect("site.test", site.port)).destroy();
    expect(await (await guard.fetch(`http://site.test:${site.port}/`)).text()).toBe("hello");
    expect({ lookups, dialled }).toEqual({ lookups: ["site.test"], dialled: [PUBLIC, PUBLIC] });
  });

  test("refuses a name that leads to a private address", async () => {
    const site = await hello();
    const { overrides, dialled } = fakeInternet({ "inner.test": ["::ffff:127.0.0.1"] });
    const guard = createGuard({}, overrides);
    for (const scheme of ["http", "https"]) {
      const error = await failure(guard.fetch(`${scheme}://inner.test:${site.port}/`));
      expect(error).toMatchObject({
        code: "address_refused",
        message: expect.stringContaining("inner.test"),
      });
    }
    expect([dialled, site.paths]).toEqual([[], []]);
  });

  test("reaches 127.0.0.1 through localhost", async () => {
    const site = await hello();
    const guard = createGuard({ ...LOOPBACK, allowPrivate: ["localhost"] });
    expect(await (await guard.fetch(`http://localhost:${site.port}/`)).text()).toBe("hello");
  });

  test("falls back from IPv4 to IPv6", async ({ skip }) => {
    const port = await reservePort();
    const server = closing(createServer((socket) => socket.end("six")));
    await once(server.listen(port, "::1"), "listening").catch(() =>
      skip("This machine has no IPv6 loopback."),
    );
    const guard = createGuard({ ...LOOPBACK, allowPrivate: true });
    expect(await text(await guard.connect("localhost", port))).toBe("six");
  });

  test("names the cause of a failure, and does not remember a failed lookup", async () => {
    const refusal = await failure(local.fetch(`http://localhost:${await reservePort()}/`));
    expect(refusal).toMatchObject({
      code: "network_error",
      message: expect.stringContaining("ECONNREFUSED"),
    });
    const { overrides, lookups } = fakeInternet();
    const guard = createGuard({}, overrides);
    expect((await failure(guard.check("http://gone.test/"))).message).toContain("name was not found");
    expect(await failure(guard.fetch("http://gone.test/"))).toMatchObject({ code: "network_error" });
    expect(lookups).toHaveLength(2);
  });

  test("an engine's base URL admits its own port alone", async () => {
    const [engine, other] = [await hello(), await hello()];
    const guard = createGuard(LOOPBACK, { admit: [`${engine.url}/search`] });
    await guard.check(engine.url);
    expect(await failure(guard.check(other.url))).toMatchObject({ code: "address_refused" });
    expect(guard.key).toBe(createGuard({ ...LOOPBACK }, { admit: [engine.url] }).key);
    expect(guard.key).not.toBe(createGuard(LOOPBACK).key);
  });

  test("a fetch that began at a public URL may not end at an allowed private one", async () => {
    const inner = await hello();
    const outer = await serve((_, response) => response.writeHead(302, { location: inner.url }).end());
    const { overrides } = fakeInternet({ "site.test": [PUBLIC] });
    const follow = async (url: string) =>
      (await guardForFetch({ allowPrivate: true }, url, undefined, overrides)).fetch(url);
    expect((await failure(follow(`http://site.test:${outer.port}/`))).message).toContain(
      "began at a public URL",
    );
    expect(inner.paths).toEqual([]);
    expect(await (await follow(outer.url)).text()).toBe("hello");
    expect(await failure(guardForFetch(LOOPBACK, inner.url))).toMatchObject({ code: "address_refused" });
    expect(await failure(guardForFetch(LOOPBACK, "not a url"))).toMatchObject({ code: "invalid_input" });
  });

  test("an abort ends a lookup that hangs", async () => {
    const guard = createGuard({}, { resolve: () => new Promise(() => {}) });
    const signal = AbortSignal.timeout(20);
    const calls = [guard.connect("slow.test", 80, signal), guard.fetch("http://slow.test/", { signal })];
    expect(await Promise.all(calls.map(failure))).toEqual([signal.reason, signal.reason]);
  });
});

describe("guard.fetch", () => {
  const echo = () =>
    serve(async (request, response) => {
      const { searchParams } = new URL(request.url ?? "", "http://x");
      const [status, location] = [Number(searchParams.get("status")), searchParams.get("to") ?? "/"];
      const body = await text(request);
      if (status) response.writeHead(status, { location }).end();
      else response.end(JSON.stringify({ method: request.method, body, ...request.headers }));
    });

  test("takes a Request and gives a Response", async () => {
    const site = await echo();
    const request = new Request(`${site.url}/?status=307`, {
      method: "POST",
      body: "é",
      headers: { "x-key": "k" },
    });
    const response = await local.fetch(request);
    expect(response).toBeInstanceOf(Response);
    expect(response.clone()).toMatchObject({ ok: true, status: 200, redirected: true, url: `${site.url}/` });
    expect(await response.json()).toMatchObject({
      method: "POST",
      body: "é",
      "x-key": "k",
      "content-length": "2",
    });
    expect(await local.fetch(`${site.url}/?status=999`)).toMatchObject({ ok: false, status: 999 });
    expect((await local.fetch(`${site.url}/?status=204`)).body).toBeNull();
    expect((await local.fetch(`${site.url}/?status=302`, { redirect: "manual" })).status).toBe(302);
  });

  test("sends no key or body on to another origin after a 302", async () => {
    const [site, other] = [await echo(), await echo()];
    const init = {
      method: "POST",
      body: "x",
      headers: { authorization: "a", "x-api-key": "k", accept: "a/b" },
    };
    const seen = await (await local.fetch(`${site.url}/?status=302&to=${other.url}`, init)).json();
    expect(seen).toMatchObject({ method: "GET", body: "", accept: "a/b", host: other.host });
    expect(Object.keys(seen).filter((name) => /auth|key|content/.test(name))).toEqual([]);
  });

  test("checks every hop, and ends a loop", async () => {
    const [site, other] = [await echo(), await echo()];
    const guard = createGuard(LOOPBACK, { admit: [site.url] });
    for (const to of [other.url, "file:///nothing"]) {
      expect(await failure(guard.fetch(`${site.url}/?status=301&to=${to}`))).toMatchObject({
        code: "address_refused",
      });
    }
    expect(other.paths).toEqual([]);
    const loop = await serve((_, response) => response.writeHead(302, { location: "/" }).end());
    expect(await failure(local.fetch(loop.url))).toMatchObject({ code: "too_large" });
    expect(loop.paths).toHaveLength(11);
  });

  test.each([
    ["gzip", gzipSync("hello")],
    ["GZIP", gzipSync("hello").subarray(0, -8)],
    ["deflate", deflateSync("hello")],
    ["deflate", deflateRawSync("hello")],
    ["br", brotliCompressSync("hello")],
    ["gzip, br", brotliCompressSync(gzipSync("hello"))],
    ["utf-8", Buffer.from("hello")],
  ])("decodes %s", async (encoding, body) => {
    const site = await serve((_, response) =>
      response.writeHead(200, { "content-encoding": encoding }).end(body),
    );
    expect(await (await local.fetch(site.url)).text()).toBe("hello");
  });

  test("limits the decompressed size", async () => {
    const body = gzipSync(Buffer.alloc(31 * 2 ** 20));
    const site = await serve((_, response) =>
      response.writeHead(200, { "content-encoding": "gzip" }).end(body),
    );
    expect(await failure((await local.fetch(site.url)).text())).toMatchObject({ code: "too_large" });
  });

  test.each([
    "not http at all\r\n\r\n",
    "HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n",
    "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\ncut short",
    "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\nnot gzip",
  ])("the broken reply %j is a network_error", async (reply) => {
    const port = await listen(createServer((socket) => socket.once("data", () => socket.end(reply))));
    const reading = local.fetch(`http://127.0.0.1:${port}/`).then((response) => response.text());
    expect(await failure(reading)).toMatchObject({ code: "network_error" });
  });

  test("reuses a connection, and repeats a GET when the server had dropped it", async () => {
    const used = new Set<unknown>();
    const site = await serve(({ socket }, response) => {
      if (used.has(socket)) socket.destroy();
      else response.end(`connection ${used.add(socket).size}`);
    });
    expect(await (await local.fetch(site.url)).text()).toBe("connection 1");
    expect(await (await local.fetch(site.url)).text()).toBe("connection 2");
    expect(site.paths).toHaveLength(3);
  });

  test("an abort in the body rejects with its reason and hangs up", async () => {
    let gone: Promise<unknown> | undefined;
    const site = await serve((_, response) => {
      gone = once(response, "close");
      response.write("start");
    });
    const controller = new AbortController();
    const reading = (await local.fetch(site.url, { signal: controller.signal })).text();
    controller.abort(new Error("enough"));
    expect(await failure(reading)).toBe(controller.signal.reason);
    await gone;
  });
});

describe("behind a company proxy", () => {
  test("plain http goes in absolute form, for a name that only the proxy knows", async () => {
    const site = await serve(({ headers }, response) => response.end(headers.host));
    const proxy = await companyProxy({ port: site.port, login: "me:p@ss/é" });
    const url = `me:${encodeURIComponent("p@ss/é")}@${proxy.host}`;
    const guard = createGuard({ proxy: { url } }, fakeInternet().overrides);
    expect(await (await guard.fetch("http://outside.test/a?b#c")).text()).toBe("outside.test");
    expect(proxy.seen).toEqual(["GET http://outside.test/a?b"]);
  });

  test("private literals and names are refused before the proxy hears of them", async () => {
    const site = await hello();
    const proxy = await companyProxy({ port: site.port });
    const guard = createGuard(
      { proxy: { url: proxy.url } },
      fakeInternet({ "inner.test": ["127.0.0.1"] }).overrides,
    );
    for (const url of [site.url, "http://inner.test/", "https://inner.test/"]) {
      expect(await failure(guard.fetch(url))).toMatchObject({ code: "address_refused" });
    }
    expect(proxy.seen).toEqual([]);
  });

  test("bypass goes direct", async () => {
    const site = await hello();
    const proxy = await companyProxy({});
    const { overrides, dialled } = fakeInternet({ "a.near.test": [PUBLIC] });
    const guard = createGuard({ proxy: { url: proxy.url, bypass: "x.test,near.test" } }, overrides);
    expect((await guard.fetch(`http://a.near.test:${site.port}/`)).status).toBe(200);
    expect([proxy.seen, dialled]).toEqual([[], [PUBLIC]]);
  });

  test.each(["http", "https"])("its refusals of %s are clear, and show no password", async (scheme) => {
    const proxy = await companyProxy({ login: "me:right" });
    const attempt = (url: string, host: string) =>
      failure(createGuard({ proxy: { url } }, fakeInternet().overrides).fetch(`${scheme}://${host}/`));
    const errors = [
      await attempt(proxy.url, "a.test"),
      await attempt(`http://me:wrong@${proxy.host}`, "a.test"),
      await attempt(`http://me:right@${proxy.host}`, "forbidden.test"),
      await attempt(`http://me:right@127.0.0.1:${await reservePort()}`, "a.test"),
    ];
    expect(errors.map(({ message }) => message)).toEqual([
      expect.stringMatching(/407. It wants a user name/),
      expect.stringMatching(/407. It did not accept/),
      expect.stringMatching(/forbidden.test.* 403/),
      expect.stringMatching(/the proxy .*ECONNREFUSED/),
    ]);
    expect(errors.map(({ retryable }) => retryable)).toEqual([false, false, false, true]);
    expect(JSON.stringify(errors)).not.toMatch(/right|wrong/);
  });
});
