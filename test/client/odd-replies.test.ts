import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { inspect } from "node:util";
import { gzipSync } from "node:zlib";
import { handOff, http } from "searchwright";
import { serveHttp } from "searchwright/server";
import { describe, expect, test } from "vitest";
import { sharedBrowser } from "../support/client.js";
import { closing, failure } from "../support/resources.js";
import { article, clientWith, HTML, mapStore, site } from "./site.js";

const browser = sharedBrowser();
const drivers = () => [...browser, http()];

/** The URL of a server that answers with this head, and then an article. */
async function withHead(head: string) {
  const server = createServer((socket) =>
    socket.on("error", () => {}).once("data", () => socket.end(head + article())),
  );
  await once(
    closing({ server, close: () => void server.close() }).server.listen(0, "127.0.0.1"),
    "listening",
  );
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

test("the http driver reads headers that end in a bare line feed", async () => {
  const url = await withHead("HTTP/1.1 200 OK\nContent-Type: text/html\nConnection: close\n\n");
  expect((await clientWith().fetch(url)).title).toBe("Consensus");
});

test.for(["Bad Name: x", `Content-Length: ${article().length}\r\nContent-Length: ${article().length}`])(
  "the http driver refuses %j with advice, and auto reads it in the browser",
  async (header) => {
    const url = await withHead(`HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n${header}\r\n\r\n`);
    const web = clientWith({ drivers: drivers() });
    expect((await failure(web.fetch(url, { driver: "http" }))).message).toMatch(
      /not valid HTTP.*with a browser/,
    );
    expect(await web.fetch(url, { driver: "auto" })).toMatchObject({ title: "Consensus", driver: "stealth" });
  },
);

test("the http driver reads a whole page whose response never ends", async () => {
  const { url } = await site({ "/": (response) => response.writeHead(200, HTML).write(`${article()}\n`) });
  expect((await clientWith().fetch(url)).title).toBe("Consensus");
});

describe.each(["http", "stealth", "auto"])("with %s", (driver) => {
  test("a picture or an archive that is labelled as a page is refused by name", async () => {
    const { url } = await site({
      "/png": (response) =>
        response.writeHead(200, HTML).end(Buffer.from("89504e470d0a1a0a0000000d49484452", "hex")),
      "/gzip": (response) => response.writeHead(200, HTML).end(gzipSync(article())),
    });
    const { results } = await clientWith({ drivers: drivers() }).fetchMany([`${url}/png`, `${url}/gzip`], {
      driver,
    });
    const error = {
      code: "unsupported_content",
      message: expect.stringContaining("binary data labelled text/html"),
    };
    expect(results).toMatchObject([{ error }, { error }]);
  });

  test("a password in a URL is in no answer, error, event, log or stored entry", async () => {
    const { url } = await site({
      "/": (response) => response.writeHead(302, { location: "/page" }).end(),
      "/page": article(`<h2 id="more">More</h2><p>See <a href="next">the next page</a>.</p>`),
      "/login": `<title>Sign in</title><h1>Sign in</h1><form><input name="user"><input type="password"></form>`,
      "/zip": (response) => response.writeHead(200, { "content-type": "image/png" }).end("PNG"),
      "/loop": (response) => response.writeHead(302, { location: "/loop" }).end(),
      "/drop": (response) => response.destroy(),
      "/blank": (response) => response.writeHead(200, HTML).end(),
      "/stall": () => {},
    });
    const seen: unknown[] = [];
    const note = (...values: unknown[]) => void seen.push(values);
    const { store, entries } = mapStore();
    const logger = { debug: note, info: note, warn: note };
    const web = clientWith({ drivers: drivers(), store, logger, captcha: handOff({ waitMs: 0 }) });
    const base = url.replace("//", "//ann:hunter2@");
    const options = {
      driver,
      maxAgeMs: 9999,
      include: ["links", "passages", "outline", "data"],
      onEvent: note,
    } as const;
    const page = await web.fetch(base, options);
    expect(page.content).toContain(`(${url}/next)`);
    note(page, await web.fetch(base, options));
    const failing = ["/login", "/zip", "/loop", "/drop", "/blank", "/none"].map((path) => base + path);
    for (const each of [
      ...failing,
      "http://ann:hunter2@",
      "ann:hunter2@127.0.0.1/",
      "ftp://ann:hunter2@127.0.0.1/",
    ])
      note(await failure(web.fetch(each, options)));
    note(await failure(web.fetch(`${base}/stall`, { driver, timeoutMs: 300 })));
    note(
      await web.fetchMany([base, `${base}/none`, "ann:hunter2@127.0.0.1/"], options),
      await web.health(),
      entries,
    );

    for await (const row of web.crawl(`${base}/page`, { driver, limit: 2 })) note(row);
    note(await web.map(`${base}/page`, { driver, limit: 2 }));

    const server = closing(await serveHttp(web, { port: 0, drainMs: 0, logger }));
    for (const each of [base, `${base}/none`, `${base}/login`])
      note(await (await fetch(`${server.url}/fetch?${new URLSearchParams({ url: each, driver })}`)).text());
    const all = inspect(seen, { depth: null, maxStringLength: null, maxArrayLength: null });
    expect(all.match(/.{0,80}hunter2/g)).toBeNull();
  });
});
