import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { setImmediate as turn } from "node:timers/promises";
import fc from "fast-check";
import type { Browser } from "patchright";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { loadBackend } from "../../src/browser/backend.js";
import { findBrowser } from "../../src/browser/find.js";
import type { AddressGuard } from "../../src/core/guard.js";
import { createGuard } from "../../src/network/guard.js";
import { type GuardProxy, startGuardProxy } from "../../src/network/proxy/guard-proxy.js";
import { take } from "../../src/network/proxy/socks.js";
import { reservePort } from "../support/ports.js";
import { closing, failure, LOOPBACK, serve } from "../support/resources.js";
import { selfSigned } from "./certificate.js";
import { companyProxy, fakeInternet, listen } from "./support.js";

let proxy: GuardProxy;
beforeAll(async () => {
  proxy = await startGuardProxy();
});
afterAll(() => proxy.close());

function admit(guard: AddressGuard) {
  const release = proxy.admit(guard);
  onTestFinished(release);
  return release;
}

const only = (port: number) => createGuard(LOOPBACK, { admit: [`http://127.0.0.1:${port}`] });

describe("SOCKS5", () => {
  const dial = () => connect({ host: "127.0.0.1", port: Number(new URL(proxy.url).port), noDelay: true });
  const echoServer = () => listen(createServer((socket) => socket.pipe(socket)));
  const handshake = (port: number, address = [3, 9, ...Buffer.from("127.0.0.1")]) =>
    Buffer.from([5, 1, 0, 5, 1, 0, ...address, port >> 8, port & 255]);

  async function open(port: number) {
    const socket = dial().on("error", () => {});
    socket.write(handshake(port));
    const code = (await take(socket, 12))[3];
    const echoes = () => socket.write("x") && take(socket, 1).then(Boolean, () => false);
    return { code, echoes };
  }

  test.each([
    ["a name", undefined],
    ["IPv4", [1, 127, 0, 0, 1]],
    ["IPv6", [4, ...Array(10).fill(0), 255, 255, 127, 0, 0, 1]],
  ])("takes %s a byte at a time, or all at once with its data", async (_, address) => {
    const port = await echoServer();
    admit(only(port));
    const bytes = Buffer.concat([handshake(port, address), Buffer.from("ping")]);
    for (const size of [1, bytes.length]) {
      const socket = dial();
      await once(socket, "connect");
      for (let at = 0; at < bytes.length; at += size) await turn(socket.write(bytes.subarray(at, at + size)));
      expect((await take(socket, 16)).subarray(12).toString()).toBe("ping");
      socket.destroy();
    }
  });

  test.runIf(process.platform === "linux")(
    "leaves no socket when a site fails just after it has ended",
    async () => {
      const port = await listen(createServer((socket) => socket.end("bye")));
      const guard = only(port);
      const failAfterEnd = async (host: string, port: number) => {
        const site = await guard.connect(host, port);
        return site.on("end", () => process.nextTick(() => site.destroy(new Error("EPIPE"))));
      };
      admit({ key: "failing", check: guard.check, fetch: guard.fetch, connect: failAfterEnd });
      const openFiles = () => readdirSync("/proc/self/fd").length;
      const before = openFiles();
      for (let round = 0; round < 10; round++) {
        const socket = dial().on("error", () => {});
        socket.write(handshake(port));
        expect((await buffer(socket)).subarray(12).toString()).toBe("bye");
      }
      await expect.poll(openFiles).toBeLessThanOrEqual(before);
    },
  );

  test("delivers all that a site sent before it closed", async () => {
    const port = await listen(createServer((socket) => socket.end(Buffer.alloc(8 << 20))));
    admit(only(port));
    const socket = dial();
    socket.write(handshake(port));
    expect((await buffer(socket)).length).toBe(12 + (8 << 20));
  });

  test("hangs up on garbage and goes on serving", async () => {
    const start = fc.constantFrom([], [5], [5, 1, 0], [5, 1, 0, 5, 1, 0, 3], [5, 1, 0, 5, 2, 0, 1]);
    const property = fc.asyncProperty(
      start,
      fc.uint8Array({ maxLength: 300, size: "max" }),
      async (head, rest) => {
        const socket = dial().on("error", () => {});
        await new Promise((resolve) =>
          socket
            .end(Buffer.from([...head, ...rest]))
            .resume()
            .on("close", resolve),
        );
      },
    );
    // No guard is admitted, so whatever the bytes happen to spell is refused.
    await fc.assert(property, { seed: 3, numRuns: 150 });
    const port = await echoServer();
    admit(only(port));
    expect(await (await open(port)).echoes()).toBe(true);
  });

  test("a connection lasts until there are guards and none allows it", async () => {
    const [port, other] = [await echoServer(), await echoServer()];
    expect((await open(port)).code).toBe(2);
    const release = admit(only(port));
    const kept = await open(port);
    expect(proxy.failureFor(`http://127.0.0.1:${port}/`)).toBeUndefined();
    release();
    expect([await kept.echoes(), (await open(port)).code]).toEqual([true, 2]);

    const releaseWide = admit(createGuard({ ...LOOPBACK, allowPrivate: true }));
    admit(only(other));
    expect([await kept.echoes(), (await open(port)).code]).toEqual([true, 0]);
    releaseWide();
    expect(await kept.echoes()).toBe(false);
  });

  test("works with a guard that has only the public members", async () => {
    const [port, other] = [await echoServer(), await echoServer()];
    const { router: _, ...plain } = only(port);
    admit(plain);
    expect([await (await open(port)).echoes(), (await open(other)).code]).toEqual([true, 2]);
  });
});

describe("with Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    const chromium = await loadBackend("patchright");
    browser = await chromium.launch({ executablePath: await findBrowser(), args: proxy.chromiumArgs });
  });
  afterAll(() => browser.close());
  const newPage = async () => closing(await browser.newContext({ ignoreHTTPSErrors: true })).newPage();

  test("a page reaches nothing that the guard refuses", async () => {
    let connections = 0;
    const barred = await listen(createServer(() => connections++));
    const site = await serve(({ url }, response) => {
      if (url === "/away")
        return void response.writeHead(302, { location: `http://127.0.0.1:${barred}/` }).end();
      response
        .writeHead(200, { "content-type": "text/html" })
        .end(`<iframe src="http://127.0.0.1:${barred}/"></iframe>
        <img src="/away"><script src="http://inner.test:${barred}/"></script><script>
        const socket = new Promise((done) => { new WebSocket("ws://localhost:${barred}/").onclose = done });
        Promise.allSettled([socket, fetch("/away")]).then(() => document.body.append("finished"))</script>`);
    });
    const network = { allowHosts: [...LOOPBACK.allowHosts, "inner.test"] };
    admit(
      createGuard(network, { admit: [site.url], ...fakeInternet({ "inner.test": ["127.0.0.1"] }).overrides }),
    );
    const page = await newPage();
    await page.goto(site.url);
    await page.getByText("finished").waitFor();
    expect((await failure(page.goto(`${site.url}/away`))).message).toContain("ERR_SOCKS_CONNECTION_FAILED");
    for (const host of ["127.0.0.1", "inner.test", "localhost"]) {
      expect(proxy.failureFor(`http://${host}:${barred}/any`)).toMatchObject({ code: "address_refused" });
    }
    expect(connections).toBe(0);
  });

  test("failureFor tells a dead port from an unknown name", async () => {
    const port = await reservePort();
    admit(
      createGuard({ allowHosts: ["127.0.0.1", "gone.test"], allowPrivate: true }, fakeInternet().overrides),
    );
    for (const [host, code] of [
      ["127.0.0.1", "ECONNREFUSED"],
      ["gone.test", "ENOTFOUND"],
    ]) {
      await failure((await newPage()).goto(`http://${host}:${port}/`));
      expect(proxy.failureFor(`http://${host}:${port}/`)?.message).toContain(code);
    }
  });

  const behind = (url: string) =>
    createGuard({ allowHosts: ["*.test"], proxy: { url } }, fakeInternet().overrides);

  test("plain http, posts, cookies and WebSockets pass a company proxy", async () => {
    const server = createHttpServer(async (request, response) => {
      const body = await buffer(request);
      response.writeHead(200, { "content-type": "text/html", "set-cookie": ["a=1", "b=2"] });
      response.end(`${request.headers.host} ${request.headers.cookie} ${body}`);
    });
    new WebSocketServer({ server }).on("connection", (socket) => socket.send("pushed"));
    const company = await companyProxy({ port: await listen(server), login: "me:pw" });
    admit(behind(`http://me:pw@${company.host}`));
    const page = await newPage();
    await page.goto("http://outside.test/start");
    const replies = await page.evaluate(`Promise.all([
      fetch("/post", { method: "POST", body: "sent" }).then((reply) => reply.text()),
      new Promise((done) => { new WebSocket("ws://outside.test:8080/").onmessage = ({ data }) => done(data) }),
    ])`);
    expect(replies).toEqual(["outside.test a=1; b=2 sent", "pushed"]);
    expect(company.seen).toEqual(
      expect.arrayContaining([
        "GET http://outside.test/start",
        "POST http://outside.test/post",
        "CONNECT outside.test:8080",
      ]),
    );
  });

  test("TLS on any port is tunnelled", async () => {
    const port = await listen(createSecureServer(selfSigned(), (_, response) => response.end("secure")));
    const company = await companyProxy({ port });
    admit(behind(company.url));
    const page = await newPage();
    for (const host of ["outside.test:443", "outside.test:8443"]) {
      expect(await (await page.goto(`https://${host}/`))?.text()).toBe("secure");
      expect(company.seen).toContain(`CONNECT ${host}`);
    }
  });

  test.each(["http://a.test/", "https://a.test/", "https://a.test:8443/"])(
    "a 407 for %s is reported",
    async (url) => {
      admit(behind((await companyProxy({ login: "me:pw" })).url));
      await failure((await newPage()).goto(url));
      expect(proxy.failureFor(url)?.message).toContain("answered 407");
    },
  );
});
