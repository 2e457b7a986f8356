import { mkdtempSync } from "node:fs";
import type { RequestListener } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { AddressGuard, Driver, OpenOptions } from "searchwright";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { createGuard } from "../../src/network/guard.js";
import { fixture, OOXML } from "../content/documents.js";
import { closing, failure, LOOPBACK, removeDir, serve } from "./resources.js";

/** What a driver can do beyond the least that the contract asks. Each is false unless given. */
export interface Abilities {
  /** Gives bodies that are not HTML as `bytes`, and keeps the limits on size and redirects. */
  bytes?: boolean;
  /** Checks the addresses that a page is redirected to, not only the first. */
  guardsRedirects?: boolean;
  /** Has `Tab.request`. */
  request?: boolean;
  /** Computes styles for `read({ markHidden })`. */
  styles?: boolean;
}

/** For operations that a test never gives up on. */
export const NEVER = { signal: new AbortController().signal };

/** A guard that allows these loopback servers and nothing else. */
export function guardFor(...sites: { port: number }[]) {
  const allowPrivate = sites.flatMap(({ port }) => [`127.0.0.1:${port}`, `localhost:${port}`]);
  return createGuard({ ...LOOPBACK, allowPrivate });
}

type Route = string | RequestListener;

/** A site for the current test, from its paths. A string is served as HTML. */
export function site(routes: Record<string, Route>) {
  return serve((request, response) => {
    const route = routes[new URL(request.url ?? "", "http://site").pathname] ?? reply(404, {}, "Not found");
    const listener = typeof route === "string" ? reply(200, HTML, route) : route;
    listener(request, response);
  });
}

export const HTML = { "content-type": "text/html; charset=utf-8" };

/** A route with a fixed answer. */
export function reply(
  status: number,
  headers: Record<string, string | string[]>,
  body?: string | Uint8Array,
): RequestListener {
  return (_request, response) => response.writeHead(status, headers).end(body);
}

/** A route whose body never ends. */
function endless(contentType: string): RequestListener {
  return (_request, response) => {
    const chunk = "endless ".repeat(8192);
    const pour = () => {
      while (response.write(chunk));
    };
    response.writeHead(200, { "content-type": contentType }).on("drain", pour);
    pour();
  };
}

/** Shares one driver among a suite's tests, and gives the way to open a tab that closes with its test. */
export function sharedDriver(makeDriver: () => Driver | Promise<Driver>) {
  const shared = {
    driver: undefined as unknown as Driver,
    stateDir: "",
    async open(guard: AddressGuard, purpose: OpenOptions["purpose"] = "fetch") {
      return closing(await shared.driver.open({ stateDir: shared.stateDir, guard, purpose, ...NEVER }));
    },
    /** Serves `routes`, and opens a tab that may reach them. */
    async visit(routes: Record<string, Route>, purpose?: OpenOptions["purpose"]) {
      const server = await site(routes);
      return { ...server, tab: await shared.open(guardFor(server), purpose) };
    },
  };
  beforeAll(async () => {
    shared.stateDir = mkdtempSync(join(tmpdir(), "searchwright-test-"));
    shared.driver = await makeDriver();
  });
  afterAll(async () => {
    await shared.driver.close?.();
    await removeDir(shared.stateDir);
  });
  return shared;
}

/** What every driver has to do. One driver is made for the whole suite, and closed after it. */
export function driverContract(
  name: string,
  makeDriver: () => Driver | Promise<Driver>,
  abilities: Abilities = {},
) {
  describe(`${name} keeps the driver contract`, () => {
    const shared = sharedDriver(makeDriver);
    const { visit } = shared;

    it.each(["search", "fetch"] as const)("loads and reads a page for a %s", async (purpose) => {
      const { tab, url } = await visit(
        { "/": reply(302, { location: "/end?a=1" }), "/end": "<p>Grüße 世界</p>" },
        purpose,
      );
      expect(await tab.navigate(url, NEVER)).toMatchObject({ url: `${url}/end?a=1`, status: 200 });
      const page = await tab.read(NEVER);
      expect(page).toMatchObject({ url: `${url}/end?a=1`, status: 200 });
      expect(page.html).toContain("<p>Grüße 世界</p>");
    });

    it("follows a meta refresh of up to 5 s for a fetch, and no slower one", async () => {
      const refresh = (seconds: number) =>
        `<meta http-equiv="refresh" content="${seconds}; url=/end"><p>Moved`;
      const { tab, url } = await visit({ "/5": refresh(5), "/6": refresh(6), "/end": "<p>The end</p>" });
      expect((await tab.navigate(`${url}/5`, NEVER)).url).toBe(`${url}/end`);
      expect((await tab.navigate(`${url}/6`, NEVER)).url).toBe(`${url}/6`);
    });

    it("gives an error status as a result", async () => {
      const { tab, url } = await visit({
        "/": reply(429, { ...HTML, "retry-after": "7" }, "<p>Slow down</p>"),
      });
      expect(await tab.navigate(url, NEVER)).toMatchObject({ status: 429, retryAfter: "7" });
      expect((await tab.read(NEVER)).html).toContain("Slow down");
    });

    it("reads legacy charsets, by header and by meta tag", async () => {
      const cyrillic = Buffer.from([0xcc, 0xe8, 0xf0]);
      const japanese = Buffer.concat([
        Buffer.from('<meta charset="shift_jis"><p>'),
        Buffer.from([0x93, 0xfa, 0x96, 0x7b]),
      ]);
      const { tab, url } = await visit({
        "/header": reply(200, { "content-type": "text/html; charset=windows-1251" }, cyrillic),
        "/meta": reply(200, { "content-type": "text/html" }, japanese),
      });
      await tab.navigate(`${url}/header`, NEVER);
      expect((await tab.read(NEVER)).html).toContain("Мир");
      await tab.navigate(`${url}/meta`, NEVER);
      expect((await tab.read(NEVER)).html).toContain("日本");
    });

    it("presses a link and a form's button, and says when there is no such control", async () => {
      const { tab, url } = await visit(
        {
          "/": '<a id="next" href="/form">Next</a>',
          "/form":
            '<form action="/done"><input type="hidden" name="q" value="a b"><button>Go</button></form>',
          "/done": "<p>Done</p>",
        },
        "search",
      );
      await tab.navigate(url, NEVER);
      expect(await tab.press({ selector: "#absent" }, NEVER)).toBe(false);
      expect(await tab.press({ selector: "#next" }, NEVER)).toBe(true);
      expect(await tab.press({ selector: "form button" }, NEVER)).toBe(true);
      expect(await tab.read(NEVER)).toMatchObject({
        url: `${url}/done?q=a+b`,
        html: expect.stringContaining("Done"),
      });
    });

    it("keeps cookies from page to page", async () => {
      const { tab, url } = await visit({
        "/": reply(200, { ...HTML, "set-cookie": "seen=yes" }, "<p>Welcome</p>"),
        "/echo": (request, response) => response.writeHead(200, HTML).end(`<p>${request.headers.cookie}</p>`),
      });
      await tab.navigate(url, NEVER);
      await tab.navigate(`${url}/echo`, NEVER);
      expect((await tab.read(NEVER)).html).toContain("seen=yes");
    });

    it("keeps tabs apart", async () => {
      const visits = await Promise.all([0, 1, 2].map((n) => visit({ "/": `<p>Page ${n}</p>` })));
      await Promise.all(visits.map(({ tab, url }) => tab.navigate(url, NEVER)));
      for (const [n, { tab }] of visits.entries())
        expect((await tab.read(NEVER)).html).toContain(`Page ${n}`);
    });

    it("rejects with the signal's reason while a server stalls", async () => {
      const controller = new AbortController();
      const reason = new Error("No longer wanted");
      const { tab, url } = await visit({ "/": () => controller.abort(reason) });
      expect(await failure(tab.navigate(url, controller))).toBe(reason);
      await tab.close();
      await tab.close();
    });

    it("names a dropped connection, and works afterwards", async () => {
      const { tab, url } = await visit({
        "/drop": (request) => request.socket.destroy(),
        "/": "<p>Fine</p>",
      });
      expect(await failure(tab.navigate(`${url}/drop`, NEVER))).toMatchObject({ code: "network_error" });
      await tab.navigate(url, NEVER);
      expect((await tab.read(NEVER)).html).toContain("Fine");
    });

    it("refuses other schemes, and an address that the guard denies", async () => {
      const denied = await site({});
      const { tab } = await visit({});
      for (const url of [denied.url, import.meta.url, "chrome://version", "data:text/html,hello"]) {
        expect(await failure(tab.navigate(url, NEVER)), url).toMatchObject({ code: "address_refused" });
      }
      expect(denied.paths).toEqual([]);
    });

    it("runs scripts only if it says so", async () => {
      const { tab, url } = await visit({ "/": '<body><script>document.body.append("dr" + "awn")</script>' });
      await tab.navigate(url, NEVER);
      expect((await tab.read(NEVER)).html.includes("drawn")).toBe(shared.driver.scripts);
    });

    if (abilities.guardsRedirects) {
      it("refuses a redirect to a denied address or another scheme", async () => {
        const denied = await site({});
        const { tab, url } = await visit({
          "/address": reply(302, { location: denied.url }),
          "/file": reply(302, { location: import.meta.url }),
        });
        for (const path of ["/address", "/file"]) {
          expect(await failure(tab.navigate(url + path, NEVER)), path).toMatchObject({
            code: "address_refused",
          });
        }
        expect(denied.paths).toEqual([]);
      });
    }

    if (abilities.bytes) bodyContract(visit);

    if (abilities.request) {
      it("makes several requests at once, with its cookies and without following redirects", async () => {
        const { tab, url, paths } = await visit(
          {
            "/": reply(200, { ...HTML, "set-cookie": "pass=1; SameSite=Strict; HttpOnly" }, "<p>Results</p>"),
            "/goto": (request, response) => {
              const status = request.headers.cookie?.includes("pass=1") ? 302 : 403;
              response.writeHead(status, { location: `/target${request.url?.slice(5)}` }).end();
            },
            "/held": reply(200, HTML, "<p>One moment</p>"),
            "/endless": endless("text/html"),
          },
          "search",
        );
        await tab.navigate(url, NEVER);
        const links = ["/goto?n=1", "/goto?n=2", "/goto?n=2", "/held", "/endless"];
        const replies = await Promise.all(links.map((link) => tab.request?.(url + link, NEVER)));
        expect(replies.slice(0, 4)).toMatchObject([
          { url: `${url}/goto?n=1`, status: 302, location: "/target?n=1" },
          { status: 302, location: "/target?n=2" },
          { status: 302, location: "/target?n=2" },
          { status: 200, body: "<p>One moment</p>" },
        ]);
        expect(replies[4]?.body.length).toBeLessThanOrEqual(2 ** 20);
        expect(paths.filter((path) => path.startsWith("/target"))).toEqual([]);
      });

      it("reads a feed whole, with its page as the referrer", async () => {
        const { tab, url } = await visit(
          {
            "/": "<p>Results</p>",
            "/feed": ({ headers }, response) =>
              response
                .writeHead(200, { "content-type": "application/json" })
                .end(JSON.stringify({ text: "größer ".repeat(50_000), referer: headers.referer })),
            "/moved": reply(302, { location: "/feed" }),
          },
          "search",
        );
        await tab.navigate(url, NEVER);
        const options = { ...NEVER, feed: true };
        const feed = JSON.parse((await tab.request?.(`${url}/feed`, options))?.body ?? "");
        expect([feed.text.length, feed.referer]).toEqual([350_000, `${url}/`]);
        expect(await tab.request?.(`${url}/moved`, options)).toMatchObject({
          status: 302,
          location: "/feed",
        });
        expect((await tab.read(NEVER)).html).toContain("<p>Results</p>");
      });

      it("refuses a request that the guard denies", async () => {
        const denied = await site({});
        const { tab, url } = await visit({ "/": "<p>Results</p>" });
        await tab.navigate(url, NEVER);
        await expect(tab.request?.(denied.url, NEVER)).rejects.toMatchObject({ code: "address_refused" });
        expect(denied.paths).toEqual([]);
      });
    }

    if (abilities.styles) {
      it("marks what a stylesheet hides", async () => {
        const { tab, url } = await visit({
          "/": '<link rel="stylesheet" href="/s.css"><p>Seen</p><p class="x">Unseen</p>',
          "/s.css": (request, response) =>
            setTimeout(
              reply(200, { "content-type": "text/css" }, ".x { display: none }"),
              200,
              request,
              response,
            ),
        });
        await tab.navigate(url, NEVER);
        const { html } = await tab.read({ ...NEVER, markHidden: true });
        expect(html).toContain('<p>Seen</p><p class="x" data-searchwright-hidden="">Unseen</p>');
      });
    }

    it("starts again after it was closed", async () => {
      await shared.driver.close?.();
      const { tab, url } = await visit({ "/": "<p>Again</p>" });
      expect(await tab.navigate(url, NEVER)).toMatchObject({ status: 200 });
    });
  });
}

function bodyContract(visit: ReturnType<typeof sharedDriver>["visit"]) {
  const pdf = Buffer.concat([
    Buffer.from("%PDF-1.4\n"),
    Buffer.from(Array.from({ length: 5000 }, (_, n) => n % 256)),
  ]);

  it.each([
    ["an inline PDF", { "content-type": "application/pdf" }, pdf],
    [
      "an attached PDF",
      { "content-type": "application/octet-stream", "content-disposition": "attachment" },
      pdf,
    ],
    [
      "text in a legacy charset",
      { "content-type": "text/plain; charset=latin1" },
      Buffer.from([0x63, 0x61, 0x66, 0xe9]),
    ],
    ["a Word file", { "content-type": `${OOXML}.wordprocessingml.document` }, fixture("report.docx")],
    [
      "a spreadsheet that is called an archive",
      { "content-type": "application/zip" },
      fixture("ledger.xlsx"),
    ],
    [
      "an attached book",
      { "content-type": "application/octet-stream", "content-disposition": "attachment" },
      fixture("report.epub"),
    ],
    ["an older Excel file", { "content-type": "application/vnd.ms-excel" }, fixture("ledger.xls")],
    ["CSV", { "content-type": "text/csv" }, Buffer.from("a,b\n1,2\n")],
    ["a feed", { "content-type": "application/rss+xml" }, Buffer.from("<rss><channel/></rss>")],
    ["JSON", { "content-type": "application/json" }, Buffer.from('{"a":"<b>"}')],
    ["Markdown", { "content-type": "text/markdown" }, Buffer.from("# Title\n")],
  ])("gives the exact bytes of %s", async (_name, headers, body) => {
    const { tab, url } = await visit({ "/": reply(200, headers, body) });
    const { bytes, contentType } = await tab.navigate(url, NEVER);
    expect(Buffer.from(bytes ?? []).equals(body)).toBe(true);
    expect(contentType).toBe(headers["content-type"]);
  });

  it.each([404, 204])("gives an empty %d as a result", async (status) => {
    const { tab, url } = await visit({ "/": reply(status, HTML) });
    expect(await tab.navigate(url, NEVER)).toMatchObject({ status });
  });

  it.each([
    ["unsupported_content", "an archive", reply(200, { "content-type": "application/zip" }, "PK\x03\x04")],
    ["too_large", "an endless page", endless("text/html")],
    ["too_large", "endless text", endless("text/plain")],
    [
      "too_large",
      "a compressed bomb",
      reply(200, { ...HTML, "content-encoding": "gzip" }, gzipSync(Buffer.alloc(2 ** 25, "a"))),
    ],
    ["too_large", "a redirect loop", reply(302, { location: "/" })],
  ])("fails with %s on %s", async (code, _name, route) => {
    const { tab, url } = await visit({ "/": route });
    expect(await failure(tab.navigate(url, NEVER))).toMatchObject({ code });
  });
}
