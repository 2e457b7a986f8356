import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { parse } from "yaml";
import { fileNamesOf } from "../../src/cli/crawl/file-names.js";
import { runCli, startCli } from "../support/cli.js";
import { tempDir } from "../support/resources.js";
import { flatSite, page, pathsOf, type Route, redirect, site, status } from "./support.js";

const FLAGS = ["--allow-private", "127.0.0.1", "--driver", "http", "--host-gap-ms", "0"];
const STATE = ".searchwright-crawl.jsonl";

const filesIn = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: "utf8" })
    .filter((file) => statSync(join(dir, file)).isFile())
    .map((file) => file.replaceAll("\\", "/"))
    .sort();
const frontMatterOf = (file: string) => parse(readFileSync(file, "utf8").split(/^---$/m)[1] ?? "");

test("--out writes a file for each page, and a later run rewrites only what changed", async () => {
  const title = 'a: "b" # --- [c] \\ url: x';
  const links = ["A", "a", "a.html", "con", "..%2F..%2Fout", "list?page=2", "notes", "gone"];
  const routes: Record<string, Route> = { "/": page(title, links) };
  for (const link of links.slice(0, -1)) routes[`/${link}`] = page(`Page ${link}`);
  const { url } = await site(routes);
  const dir = tempDir();
  writeFileSync(join(dir, "notes.md"), "Mine");

  const first = await runCli(["crawl", url, "--out", dir, ...FLAGS]);
  expect(first.json).toMatchObject({ pages: 8, errors: 1, files: { added: 8, changed: 0, unchanged: 0 } });
  expect(first.stderr).toContain(`Not read: ${url}/gone answered with HTTP 404`);
  const files = filesIn(dir);
  const names = [
    "_con.md",
    "a.md",
    "a~.md",
    "a~.md",
    "index.md",
    "list-page-2.md",
    "notes.md",
    "notes~.md",
    "out.md",
  ];
  expect(files.map((file) => file.replace(/~\w+/, "~"))).toEqual(names);
  expect(frontMatterOf(join(dir, "index.md"))).toEqual({ url: `${url}/`, title });
  expect(readFileSync(join(dir, "notes.md"), "utf8")).toBe("Mine");

  const times = files.map((file) => statSync(join(dir, file)).mtimeMs);
  routes["/"] = page(title, links.toReversed());
  routes["/con"] = page("Changed");
  const second = await runCli(["crawl", url, "--out", dir, ...FLAGS]);
  expect(second.json.files).toEqual({ added: 0, changed: 1, unchanged: 7 });
  expect(filesIn(dir).filter((file, index) => statSync(join(dir, file)).mtimeMs !== times[index])).toEqual([
    "_con.md",
  ]);
});

test("a later run names the files of pages that are gone or have moved, and deletes none", async () => {
  const routes: Record<string, Route> = { "/docs/": page("Docs", ["gone", "moved", "refused", "unlinked"]) };
  for (const path of ["/docs/gone", "/docs/moved", "/docs/refused", "/docs/unlinked", "/docs/new", "/blog/"])
    routes[path] = page(path);
  const { url } = await site(routes);
  const dir = tempDir();
  const crawl = async (path: string, ...flags: string[]) =>
    (await runCli(["crawl", url + path, "--out", dir, ...FLAGS, ...flags])).json;
  await crawl("/blog/");
  expect((await crawl("/docs/")).staleFiles).toEqual([]);
  Object.assign(routes, {
    "/docs/": page("Docs", ["gone", "moved", "refused"]),
    "/docs/gone": status(410),
    "/docs/moved": redirect("new"),
    "/docs/refused": status(400),
  });
  const stale = ["gone.md", "moved.md", "unlinked.md"].map((name) => join("docs", name));
  expect((await crawl("/docs/")).staleFiles).toEqual(stale);
  expect(stale.filter((name) => existsSync(join(dir, name)))).toEqual(stale);
  expect(await crawl("/docs/", "--limit", "1")).not.toHaveProperty("staleFiles");
});

test("a file or folder of the user's in a page's way is left alone, and the front matter is valid YAML", async () => {
  const { url } = await site({
    "/": page("Home\ufffe", ["notes/a", "b"]),
    "/notes/a": page("A"),
    "/b": page("B"),
  });
  const dir = tempDir();
  writeFileSync(join(dir, "notes"), "Mine");
  mkdirSync(join(dir, "b.md"));
  expect((await runCli(["crawl", url, "--out", dir, ...FLAGS])).json).toMatchObject({ files: { added: 3 } });
  expect(filesIn(dir).map((file) => file.replace(/~\w+/, "~"))).toEqual([
    "a~.md",
    "b~.md",
    "index.md",
    "notes",
  ]);
  expect(frontMatterOf(join(dir, "index.md")).title).toBe("Home");
});

test.each(["SIGKILL", "SIGINT"] as const)(
  "after %s the same command goes on where it stopped",
  async (signal) => {
    const routes = flatSite(30);
    let hangs = true;
    const { url, paths, pagePaths } = await site((path) =>
      hangs && path === "/20" ? () => {} : routes[path],
    );
    const dir = tempDir();
    const args = ["crawl", url, "--out", dir, ...FLAGS];
    const first = startCli(args);
    const isSaved = () =>
      existsSync(join(dir, STATE)) && readFileSync(join(dir, STATE), "utf8").includes(`"done":"${url}/19"`);
    await vi.waitUntil(isSaved, { timeout: 60_000 });
    first.child.kill(signal);
    const { stderr } = await first.done;
    if (signal === "SIGINT")
      expect(stderr).toContain("Stopped after 20 pages. Run the same command to go on.");

    hangs = false;
    paths.length = 0;
    const { json } = await runCli(args);
    expect(json).toMatchObject({ pages: 11, resumed: 20, files: { added: 11 } });
    expect(pagePaths().sort()).toEqual(Object.keys(routes).slice(20));
    expect(filesIn(dir)).toEqual(
      Object.keys(routes)
        .map((path) => `${path.slice(1) || "index"}.md`)
        .sort(),
    );
  },
);

test("without --out it prints JSON lines, and map prints its answer", async () => {
  const { url } = await site(flatSite(2));
  const { stdout, stderr, code } = await runCli(["crawl", url, "--limit", "2", ...FLAGS]);
  const rows = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(rows).toMatchObject([
    { depth: 0, page: { title: "Home" } },
    { depth: 1, page: { title: "Page 1" } },
  ]);
  expect([code, stderr]).toEqual([
    0,
    "warning: Stopped at the limit of 2 pages, with 1 more known.\n2 pages read.\n",
  ]);
  expect(pathsOf((await runCli(["map", url, ...FLAGS])).json.urls)).toEqual(["/", "/1", "/2"]);
  const failed = await runCli(["crawl", `${url}/docs/gone`, ...FLAGS]);
  expect([failed.code, failed.stderr]).toEqual([2, expect.stringContaining("No page could be read")]);
});

test.each([["map", "of", "europe"], ["crawl"], ["map", "node.js"]])(
  "%s %s is still a search",
  async (...words) => {
    const { json } = await runCli([...words, "--demo", "--driver", "http", "--engine", "bing"]);
    expect(json).toMatchObject({ kind: "search", query: words.join(" ") });
  },
);

test("any URL gives relative names that are valid on Windows and macOS", () => {
  const piece = fc.oneof(
    fc.constantFrom("/", "..", "%2F", "%5C", ".", "NUL", "com1.txt", ".md", "?", ":", "ß", "／"),
    fc.string({ unit: "binary", maxLength: 60 }),
  );
  const property = fc.property(fc.array(piece), fc.boolean(), (pieces, withHost) => {
    for (const name of fileNamesOf(new URL(`https://a.test:8/${pieces.join("")}`), withHost)) {
      expect(Buffer.byteLength(name)).toBeLessThanOrEqual(180);
      expect(name).toBe(name.toLowerCase().normalize("NFC"));
      const bad = /^$|^\.|[. ]$|[<>:"\\|?*\p{Cc}]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/u;
      expect(name.split("/").filter((part) => bad.test(part))).toEqual([]);
    }
  });
  fc.assert(property, { seed: 16, numRuns: 500 });
});
