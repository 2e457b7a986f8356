import { http, SearchClient } from "searchwright";
import { expect, test } from "vitest";
import { closing, LOOPBACK, serve, tempDir } from "../support/resources.js";
import { companyProxy } from "./support.js";

test("a page with long headers is read through a company proxy, as it is without one", async () => {
  const headers = { "content-type": "text/plain", "content-security-policy": "a".repeat(40_000) };
  const site = await serve((_, response) => response.writeHead(200, headers).end("hello"));
  const company = await companyProxy({});
  for (const proxy of [undefined, { url: company.url }]) {
    const network = { ...LOOPBACK, allowPrivate: true, proxy };
    const web = closing(new SearchClient({ stateDir: tempDir(), drivers: [http()], network }));
    expect((await web.fetch(site.url)).content).toBe("hello");
  }
  expect(company.seen).toEqual([`GET ${site.url}/`]);
});
