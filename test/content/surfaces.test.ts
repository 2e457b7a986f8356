import { http, SearchClient } from "searchwright";
import { serveHttp } from "searchwright/server";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { closing, LOOPBACK, serve, tempDir } from "../support/resources.js";
import { pdf, pdfLine } from "./support.js";

const PDF = pdf(["One.", "Two.", "Three."].map((text) => pdfLine(text, 400)));
const TABLE = "| a | b |\n| --- | --- |\n| 1 | 2 |";

const files = () => serve(({ url }, response) => response.end(url === "/a.pdf" ? PDF : "a,b\n1,2"));

test("the fetch tool takes pages and convert, here over REST", async () => {
  const site = await files();
  const network = { ...LOOPBACK, allowPrivate: true };
  const web = closing(new SearchClient({ drivers: [http()], network, stateDir: tempDir() }));
  const { url } = closing(await serveHttp(web, { port: 0, drainMs: 0 }));
  const get = async (rest: string) => (await fetch(`${url}/fetch?url=${site.url}/${rest}`)).json();
  expect(await get("a.pdf&pages=2")).toMatchObject({ text: "Two.", page_count: 3 });
  expect(await get("a.csv&convert=true")).toMatchObject({ text: TABLE });
  expect(await get("a.csv")).toMatchObject({ text: "a,b\n1,2" });
});

test("the command takes --pages and --convert", async () => {
  const { url, host } = await files();
  const run = (name: string, ...flags: string[]) =>
    runCli(["fetch", `${url}/${name}`, "--driver", "http", "--allow-private", host, ...flags]);
  expect((await run("a.pdf", "--pages", "2-")).json).toMatchObject({
    content: "Two.\n\nThree.",
    pageCount: 3,
  });
  expect((await run("a.csv", "--convert")).json.content).toBe(TABLE);
  const { code, stderr } = await run("a.pdf", "--pages", "9");
  expect([code, stderr]).toEqual([2, expect.stringContaining('Set --pages within "1-3"')]);
});
