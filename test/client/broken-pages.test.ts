import type { RequestListener } from "node:http";
import { type Driver, http, SearchClient } from "searchwright";
import { describe, expect, test } from "vitest";
import { ARTICLE, brokenPages, cutShort } from "../support/broken-pages.js";
import { codesOf, sharedBrowser } from "../support/client.js";
import { HTML, reply, site } from "../support/driver-contract.js";
import { closing, LOOPBACK, tempDir } from "../support/resources.js";

const network = { ...LOOPBACK, allowPrivate: LOOPBACK.allowHosts };
const client = (drivers: Driver[]) =>
  closing(new SearchClient({ drivers, network, stateDir: tempDir(), pacing: false }));

describe("http", () => brokenPages(() => client([http()]), { scripts: false }));

describe("stealth", () => {
  const drivers = sharedBrowser();
  const fetchPage = async (route: string | RequestListener) =>
    client(drivers).fetch((await site({ "/": route })).url);

  brokenPages(() => client(drivers), { scripts: true });

  test("text that is cut short once is requested again", async () => {
    const text = { "content-type": "text/plain" };
    const routes = [cutShort(text, "The beginning"), reply(200, text, "The beginning and the end")];
    const page = await fetchPage((request, response) => routes.shift()?.(request, response));
    expect(page).toMatchObject({ content: "The beginning and the end", warnings: [] });
  });

  test("a whole article whose connection stays open is read, and a slow one is waited for", async () => {
    const [open, slow] = await Promise.all([
      fetchPage((_, response) =>
        response.writeHead(200, HTML).write(`<html><body>${ARTICLE}</body></html>\n`),
      ),
      fetchPage((_, response) => {
        response.writeHead(200, HTML).write(`<html><body>${ARTICLE}`);
        setTimeout(() => response.end("<p>The last word, which came late.</p></body></html>"), 5000);
      }),
    ]);
    expect(open).toMatchObject({ content: expect.stringContaining("The keeper"), warnings: [] });
    expect(slow).toMatchObject({ content: expect.stringContaining("The last word"), warnings: [] });
  });

  test("an article whose script never ends is read, with a warning", async () => {
    const script = 'addEventListener("DOMContentLoaded", () => { for (;;); })';
    const { url } = await site({ "/": `${ARTICLE}<script>${script}</script>` });
    // The script is stopped by its processor time, which a busy machine hands out slowly.
    const page = await client(drivers).fetch(url, { timeoutMs: 110_000 });
    expect(page.content).toContain("The keeper");
    expect(codesOf(page)).toEqual(["incomplete_content"]);
  });
});
