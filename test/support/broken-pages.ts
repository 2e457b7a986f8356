import type { RequestListener } from "node:http";
import { gzipSync } from "node:zlib";
import type { SearchClient } from "searchwright";
import { expect, test } from "vitest";
import { codesOf } from "./client.js";
import { HTML, reply, site } from "./driver-contract.js";

export const ARTICLE = `<p>${"The keeper trims the wick, and writes the weather in the log. ".repeat(20)}</p>`;
export const PASSWORD_PROMPT = reply(401, { "www-authenticate": 'Basic realm="staff"' }, "Who are you?");

const LINES = Array.from({ length: 300 }, (_, n) => `Line ${n} of the log, at ${n * 7919}\n`).join("");
const GZIPPED = gzipSync(LINES);
const TEXT = { "content-type": "text/plain" };

export function cutShort(headers: Record<string, string>, start: string | Uint8Array): RequestListener {
  return (_request, response) =>
    response.writeHead(200, headers).write(start, () => setTimeout(() => response.destroy(), 50));
}

/** What a fetch does with broken pages, on any driver. `client` makes one for the current test. */
export function brokenPages(client: () => SearchClient, { scripts }: { scripts: boolean }) {
  const fetchPage = async (route: string | RequestListener) =>
    client().fetch((await site({ "/": route, "/private": PASSWORD_PROMPT })).url);

  test.each([
    ["chunked text", cutShort(TEXT, LINES)],
    ["chunked JSON", cutShort({ "content-type": "application/json" }, '{"rows":[{"a":1}')],
    ["JSON whose sender ends it early", reply(200, { "content-type": "application/json" }, '{"rows":["a')],
    [
      "gzipped text of declared length",
      cutShort(
        { ...TEXT, "content-encoding": "gzip", "content-length": String(GZIPPED.length) },
        GZIPPED.subarray(0, 800),
      ),
    ],
    ["a chunked page", cutShort(HTML, `<html><body>${ARTICLE}`)],
    ["a chunked page without <html>", cutShort(HTML, ARTICLE)],
    ["a page of declared length", cutShort({ ...HTML, "content-length": "99999" }, ARTICLE)],
  ])("%s that is cut short is an error or a warning", async (_name, route) => {
    const codes = await fetchPage(route).then(codesOf, (error) => [error.code]);
    expect(["network_error", "incomplete_content"]).toContain(codes[0]);
  });

  test.each([{}, { connection: "close" }])("whole chunked text has no warning (%j)", async (headers) => {
    const page = await fetchPage(reply(200, { ...TEXT, ...headers }, LINES));
    expect(page).toMatchObject({ content: LINES.trim(), warnings: [] });
  });

  test("XHTML that is not well-formed is read to its end", async () => {
    const body = `<html xmlns="http://www.w3.org/1999/xhtml"><body><p>Salt & pepper<br></p>${ARTICLE}</body></html>`;
    const { content } = await fetchPage(reply(200, { "content-type": "application/xhtml+xml" }, body));
    expect(content).toMatch(/^Salt & pepper\s+The keeper/);
  });

  test("600 font tags that are never closed are read", async () => {
    const lines = Array.from({ length: 600 }, (_, n) => `<font color="#00${n % 10}"><b>Entry ${n}.<br>`);
    expect((await fetchPage(`${lines.join("")}</html>`)).content.match(/Entry \d+/g)).toHaveLength(600);
  });

  test("a text file loses its terminal colours", async () => {
    const page = await fetchPage(reply(200, TEXT, "\x1b[32mpassed\x1b[0m 12 tests"));
    expect(page.content).toBe("passed 12 tests");
  });

  test.runIf(scripts).each([
    ["fetch()", 'fetch("/private").catch(() => {}).then(draw)'],
    [
      "synchronous request",
      'const x = new XMLHttpRequest(); x.open("GET", "/private", false); try { x.send() } finally { draw() }',
    ],
    ["blocking script", '</script><script src="/private"></script><script>draw()'],
  ])("a %s that asks for a password does not hold up the page", async (_name, code) => {
    const page = `<body><script>draw = () => document.body.innerHTML = ${JSON.stringify(ARTICLE)}; ${code}</script>`;
    const { url, paths } = await site({ "/": page, "/private": PASSWORD_PROMPT });
    expect((await client().fetch(url)).content).toContain("The keeper");
    expect(paths.filter((path) => path === "/")).toHaveLength(1);
  });
}
