import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { failure, tempDir } from "../support/resources.js";
import { client, flatSite, page, pathsOf, rowsOf, site, status } from "./support.js";

const stateIn = (text?: string) => {
  const file = join(tempDir(), "state.jsonl");
  if (text !== undefined) writeFileSync(file, text);
  return file;
};

/** As version 1 wrote it: `/` and `/1` are done, `/2` and a link that may act are not. */
const VERSION_1 = readFileSync(new URL("fixtures/state-v1.jsonl", import.meta.url), "utf8");
const ROUTES = {
  ...flatSite(3),
  "/": page("Home", ["1", "2", "3", "1.md", "users/delete"]),
  "/users/delete": page("Deleting"),
};

test.each([
  ["whole", ""],
  ["with half a last line", '{"done":"ORIGIN/2","isRow":tr'],
])("a state file of version 1 resumes: %s", async (_name, rest) => {
  const { url, pagePaths } = await site(ROUTES);
  const stateFile = stateIn((VERSION_1 + rest).replaceAll("ORIGIN", url));
  const crawl = client().crawl(url, { stateFile });
  expect(pathsOf(await rowsOf(crawl))).toEqual(["/2", "/3", "/users/delete"]);
  expect(pagePaths().sort()).toEqual(["/2", "/3", "/users/delete"]);
  expect(crawl.summary).toMatchObject({
    pages: 3,
    resumed: 2,
    skippedCounts: { duplicate: 1 },
    warnings: [],
  });
  expect(existsSync(stateFile)).toBe(false);
});

test("a damaged line costs the progress after it, with a warning", async () => {
  const { url } = await site(ROUTES);
  const [header, home, ...rest] = VERSION_1.replaceAll("ORIGIN", url).split("\n");
  const crawl = client().crawl(url, { stateFile: stateIn([header, home, "\0\0", ...rest].join("\n")) });
  expect(pathsOf(await rowsOf(crawl))).toEqual(["/1", "/2", "/3", "/users/delete"]);
  expect(crawl.summary).toMatchObject({ resumed: 1, warnings: [{ code: "state_reset" }] });
});

test("the row at a break, and a page that failed for a while, come again", async () => {
  const routes = { ...flatSite(4), "/1": status(408) };
  const { url } = await site(routes);
  const [web, stateFile] = [client(), stateIn()];
  for await (const row of web.crawl(url, { stateFile })) if (row.url.endsWith("/3")) break;
  Object.assign(routes, flatSite(4));
  const rows = await rowsOf(web.crawl(url, { stateFile }));
  expect(rows.map((row) => row.page?.title)).toEqual(["Page 1", "Page 3", "Page 4"]);
});

test("a site that starts to refuse every page ends the crawl, and the next run loses none", async () => {
  const routes = flatSite(40);
  let refuses = false;
  const { url, pagePaths } = await site((path) => (refuses ? status(403) : routes[path]));
  const [web, stateFile] = [client(), stateIn()];
  const titles: string[] = [];
  const read = async (refuseAt?: number) => {
    for await (const row of web.crawl(url, { stateFile })) {
      if (row.page && titles.push(row.page.title) === refuseAt) refuses = true;
    }
  };
  expect(await failure(read(2))).toMatchObject({
    status: 403,
    message: expect.stringContaining("no longer gives"),
  });
  expect(pagePaths().length).toBeLessThan(25);
  refuses = false;
  await read();
  expect([titles.length, new Set(titles).size]).toEqual([41, 41]);
});

test("a site that is down at the resume leaves the state as it is", async () => {
  const { url } = await site({ "/robots.txt": status(500) });
  const text = VERSION_1.replaceAll("ORIGIN", url);
  const stateFile = stateIn(text);
  expect(await failure(rowsOf(client().crawl(url, { stateFile })))).toMatchObject({ code: "blocked" });
  expect(readFileSync(stateFile, "utf8")).toBe(text);
});

test("the state of another scope is replaced, with a warning", async () => {
  const { url } = await site(flatSite(2));
  const crawl = client().crawl(url, { stateFile: stateIn(VERSION_1.replaceAll("ORIGIN", url)), maxDepth: 1 });
  expect(await rowsOf(crawl)).toHaveLength(3);
  expect(crawl.summary.warnings).toMatchObject([{ code: "state_reset" }]);
});

test.each([
  ["My notes", /is not the state of a crawl/],
  [VERSION_1.replace('"version":1', '"version":2'), /newer searchwright/],
])("a file that it cannot use is refused and kept: %#", async (text, message) => {
  const { url } = await site(flatSite(1));
  const stateFile = stateIn(text);
  await expect(rowsOf(client().crawl(url, { stateFile }))).rejects.toThrow(message);
  expect(readFileSync(stateFile, "utf8")).toBe(text);
});
