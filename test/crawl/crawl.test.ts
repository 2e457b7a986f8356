import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import type { CrawlOptions } from "searchwright";
import { describe, expect, test } from "vitest";
import { rootOf } from "../../src/client/crawl/scope.js";
import { pdf, pdfLine } from "../content/support.js";
import { failure } from "../support/resources.js";
import {
  client,
  flatSite,
  messagesOf,
  NETWORK,
  page,
  pathsOf,
  type Route,
  redirect,
  rowsOf,
  site,
  status,
} from "./support.js";

const canonical = (href: string) => `<link rel="canonical" href="${href}">`;

describe("each page once", () => {
  test("whatever its fragment, tracking parameters, escapes, redirect, canonical URL or index.html", async () => {
    const links = [
      "a#x",
      "a?utm_source=x",
      "%61",
      "old",
      "print",
      "b/index.html",
      "b/",
      "b",
      "a?ref=nav",
      "c?y=2&x=1",
      "c?x=1&y=2",
      "a.md",
    ];
    const { url, pagePaths } = await site({
      "/": page("Home", [...links, "index.html"]),
      "/a": page("A"),
      "/a?ref=nav": page("A"),
      "/a.md": "# A",
      "/old": redirect("/a"),
      "/print": page("Real, to print", [], canonical("/real")),
      "/real": page("Real"),
      "/b/index.html": page("B"),
      "/b": page("B"),
      "/c?y=2&x=1": page("C"),
    });
    const crawl = client().crawl(`${url}/#top`);
    const rows = await rowsOf(crawl);
    expect(pathsOf(rows)).toEqual(["/", "/a", "/b/index.html", "/c?y=2&x=1", "/real"]);
    expect(rows.map((row) => row.page?.title)).toEqual(["Home", "A", "B", "C", "Real"]);
    expect(pathsOf(crawl.summary.skipped).sort()).toEqual(["/a.md", "/a?ref=nav", "/b", "/old", "/print"]);
    expect(pagePaths().filter((path) => /md|utm|%|x=1&/.test(path))).toEqual([]);
  });

  test("a wrong canonical URL loses no page", async () => {
    const { url } = await site({
      "/": page("Home", ["a", "b", "c", "d", "e"]),
      "/a": page("A", [], canonical("/")),
      "/b": page("B", [], canonical("/gone")),
      "/c": page("C", [], canonical("https://example.com/c")),
      "/d": page("D", [], canonical("/e")),
      "/e": page("D", [], canonical("/d")),
    });
    const rows = await rowsOf(client().crawl(url));
    expect(rows.flatMap((row) => row.page?.title ?? []).sort()).toEqual(["A", "B", "C", "D", "Home"]);
  });

  test("every part of a paginated text is read, though all name the first as canonical", async () => {
    const parts = ["/thread", "/thread?page=2", "/thread/page/3"];
    const { url } = await site((path) =>
      path.includes(".")
        ? undefined
        : page(
            path,
            [...parts, "/thread?page=1"],
            path === "/" ? "" : '<link rel="canonical" href="/thread">',
          ),
    );
    expect(pathsOf(await rowsOf(client().crawl(url)))).toEqual(["/", ...parts]);
  });

  test("in any graph of links, at its least depth", async () => {
    let graph: number[][] = [];
    const { url, paths, pagePaths } = await site((path) => {
      const links = graph[Number(path.slice(1))];
      return (
        links &&
        page(
          `Page ${path}`,
          links.map((to) => `/${to}`),
        )
      );
    });
    const web = client();
    const graphs = fc.array(fc.array(fc.nat(11), { maxLength: 3 }), { minLength: 12, maxLength: 12 });
    const property = fc.asyncProperty(graphs, fc.nat(4), async (links, maxDepth) => {
      graph = links;
      paths.length = 0;
      const depths = new Map([[0, 0]]);
      for (const [from, depth] of depths) {
        for (const to of links[from] ?? [])
          if (!depths.has(to) && depth < maxDepth) depths.set(to, depth + 1);
      }
      const rows = await rowsOf(web.crawl(`${url}/0`, { maxDepth }));
      expect(rows.map((row) => [Number(row.url.slice(url.length + 1)), row.depth])).toEqual([...depths]);
      expect(pagePaths()).toHaveLength(depths.size);
    });
    await fc.assert(property, { seed: 16, numRuns: 20 });
  });
});

describe("scope", () => {
  const docs = [
    "/docs/a.html",
    "/docs/old/b.html",
    "/docs-x/c",
    "/blog/d",
    "https://example.com/docs/e",
    "mailto:a@b.c",
  ];
  const routes = (path: string): Route | undefined =>
    path === "/go/" ? redirect("/docs/") : /\.(txt|xml)$/.test(path) ? undefined : page(path, docs);

  test.each<[string, CrawlOptions, string[]]>([
    ["/docs/", {}, ["/docs/", "/docs/a.html", "/docs/old/b.html"]],
    ["/docs", {}, ["/docs", "/docs/a.html", "/docs/old/b.html"]],
    ["/docs/a.html", {}, ["/docs/a.html", "/docs/old/b.html"]],
    ["/go/", {}, ["/docs/", "/docs/a.html", "/docs/old/b.html"]],
    ["/docs/", { excludePaths: ["*/old/"] }, ["/docs/", "/docs/a.html"]],
    ["/docs/", { includePaths: ["/blog/*", /x\/c$/g] }, ["/docs-x/c", "/blog/d"]],
    ["/", { includePaths: ["/*.html$"], excludePaths: ["/docs/a$"] }, ["/docs/a.html", "/docs/old/b.html"]],
    ["/docs/", { filter: async ({ url }) => url.includes("old") }, ["/docs/", "/docs/old/b.html"]],
  ])("from %s with %o", async (start, options, expected) => {
    const { url } = await site(routes);
    expect(pathsOf(await rowsOf(client().crawl(url + start, options)))).toEqual(expected);
  });

  test("a redirect further down keeps the folder, and one out of it gives no row", async () => {
    const { url } = await site({
      "/docs/": redirect("/docs/start/intro"),
      "/docs/start/intro": page("Intro", ["/docs/api", "/docs/away"]),
      "/docs/api": page("API"),
      "/docs/away": redirect("/shop"),
      "/shop": page("Shop", ["/docs/from-shop"]),
    });
    const crawl = client().crawl(`${url}/docs/`);
    expect(pathsOf(await rowsOf(crawl))).toEqual(["/docs/start/intro", "/docs/api"]);
    expect(crawl.summary.skipped).toEqual([{ url: `${url}/docs/away`, reason: "redirected_out" }]);
  });

  test.each([
    ["https://docs.raft.example/", "https://code.example/raft/wiki/", "https://code.example/raft/wiki/"],
    ["https://raft.example/", "https://www.raft.example/en/intro/", "https://www.raft.example/"],
    ["https://old.example/docs/", "https://new.example/docs/intro/", "https://new.example/docs/"],
  ])("%s, redirected to %s, has the root %s", (asked, found, root) => {
    expect(rootOf(new URL(asked), new URL(found), [])).toBe(root);
  });

  test("a redirect out of the scope or to an action is not followed", async () => {
    const other = await site({});
    const { url, pagePaths } = await site({
      "/": page("Home", ["away", "leave"]),
      "/away": redirect(other.url),
      "/leave": redirect("/logout"),
    });
    const crawl = client().crawl(url);
    expect(await rowsOf(crawl)).toHaveLength(1);
    expect(crawl.summary.skippedCounts).toEqual({ redirected_out: 1, action_link: 1 });
    expect([...other.paths, ...pagePaths()]).toEqual(["/", "/away", "/leave"]);
  });

  test("the start URL's credentials go to its origin, and into no row", async () => {
    const routes = flatSite(1);
    const { url } = await site((path) => (response, { headers }) => {
      const body = headers.authorization === `Basic ${btoa("me:s3cret")}` ? routes[path] : undefined;
      response.writeHead(body ? 200 : 404).end(body);
    });
    const rows = await rowsOf(client().crawl(url.replace("//", "//me:s3cret@")));
    expect(rows.map((row) => row.page?.title)).toEqual(["Home", "Page 1"]);
    expect(JSON.stringify(rows)).not.toContain("s3cret");
  });

  test("bad options and a refused start URL fail at once", async () => {
    const { url, paths } = await site(flatSite(1));
    const web = client({ network: { allowHosts: ["127.0.0.1"] } });
    expect(() => web.crawl(url, { includePaths: ["^/docs/.*"] })).toThrow(
      /includePaths\[0\] must begin with/,
    );
    expect(() => web.crawl(url, { depth: 1 } as CrawlOptions)).toThrow(/unknown option "depth"/);
    expect(() => web.crawl("docs")).toThrow(/must be absolute/);
    expect(await failure(rowsOf(web.crawl(url)))).toMatchObject({ code: "address_refused" });
    expect(await failure(web.map(url, { robots: false }))).toMatchObject({ code: "address_refused" });
    expect(paths).toEqual([]);
  });
});

test("pages are whole, documents are read, and a failure is that page's row", async () => {
  let tries = 0;
  const long = page("Long").replace(
    "</main>",
    `${"<p>One more sentence of a long page.</p>".repeat(2000)}<p>The end.</p></main>`,
  );
  const { url, pagePaths } = await site({
    "/": page("Home", ["long", "paper.pdf", "logo.png", "gone", "flaky"]),
    "/long": long,
    "/paper.pdf": pdf([pdfLine("A paper", 700)]),
    "/flaky": (response) => (++tries === 1 ? response.writeHead(502).end() : response.end(page("Flaky"))),
  });
  const web = client();
  const crawl = web.crawl(url);
  const [, whole, paper, gone, flaky] = await rowsOf(crawl);
  expect(whole?.page?.content).toMatch(/The end\.$/);
  expect(whole?.page?.tokens).toBeGreaterThan(8000);
  expect(paper?.page?.contentType).toBe("application/pdf");
  expect(gone).toEqual({
    url: `${url}/gone`,
    depth: 1,
    error: expect.objectContaining({ code: "http_error", status: 404 }),
  });
  expect(flaky?.page?.title).toBe("Flaky");
  expect(crawl.summary).toMatchObject({
    pages: 4,
    errors: 1,
    queued: 0,
    skippedCounts: { file_type: 1 },
    warnings: [],
  });
  expect(pagePaths()).not.toContain("/logo.png");
  const [cut] = await rowsOf(web.crawl(`${url}/long`, { maxTokens: 100, maxDepth: 0 }));
  expect(cut?.page?.tokens).toBeLessThanOrEqual(100);
});

test("pages are found through image maps, rel=next, frames, a base URL and a refresh", async () => {
  const maps = `<img src="plan.png" usemap="#plan"><map name="plan"><area href="/area" alt="Hall"></map>
    <map name="unused"><area href="/unseen"></map>`;
  const { url } = await site({
    "/": page("Home", ["/frames", "/old"], '<link rel="next" href="/second">') + maps,
    "/frames": '<!doctype html><title>API</title><frameset><frame src="/menu"></frameset>',
    "/menu": page("Menu", ["class"], '<base href="/api/">'),
    "/old": '<!doctype html><meta http-equiv="refresh" content="0; url=/new">',
    ...Object.fromEntries(["/area", "/second", "/api/class", "/new"].map((path) => [path, page(path)])),
  });
  const rows = await rowsOf(client().crawl(url));
  expect(pathsOf(rows)).toEqual(["/", "/frames", "/new", "/area", "/second", "/menu", "/api/class"]);
  expect(rows[0]?.page).not.toHaveProperty("namedPages");
});

test("with a query the likeliest pages come first", async () => {
  const { url } = await site({
    ...flatSite(20),
    "/": page("Home", [...Object.keys(flatSite(20)), ["/x", "Logs"], ["/compaction", "Log compaction"]]),
    "/x": page("X"),
    "/compaction": page("Compaction"),
  });
  const rows = await rowsOf(client().crawl(url, { query: "compaction of logs", limit: 3 }));
  expect(pathsOf(rows)).toEqual(["/", "/compaction", "/x"]);
});

describe("stopping", () => {
  test("it loads only a little ahead of its reader, and break stops it", async () => {
    const { url, pagePaths } = await site(flatSite(60));
    const crawl = client().crawl(url);
    for await (const row of crawl) {
      if (row.depth === 0) continue;
      await sleep(300);
      break;
    }
    await sleep(100);
    expect(pagePaths().length).toBeLessThanOrEqual(7);
    expect(await crawl.next()).toEqual({ done: true, value: undefined });
  });

  test.each(["signal", "close", "withinMs"])("%s ends the requests under way", async (how) => {
    const controller = new AbortController();
    const web = client();
    let open = 0;
    const { url } = await site({
      ...flatSite(1),
      "/1": (response) => {
        open++;
        response.on("close", () => open--);
        if (how === "signal") controller.abort(new Error("Enough"));
        if (how === "close") void web.close();
      },
    });
    await web.fetch(url);
    const crawl = web.crawl(url, {
      signal: controller.signal,
      withinMs: how === "withinMs" ? 3000 : undefined,
    });
    if (how === "withinMs") {
      expect(pathsOf(await rowsOf(crawl))).toEqual(["/"]);
      expect(messagesOf(crawl.summary)).toEqual(["Stopped after the time limit of 3 s."]);
    } else await expect(rowsOf(crawl)).rejects.toThrow(how === "signal" ? "Enough" : "closed");
    await expect.poll(() => open).toBe(0);
  });

  test("limit sends no request beyond it, and says what is left", async () => {
    const { url, pagePaths } = await site(flatSite(30));
    const crawl = client().crawl(url, { limit: 4 });
    expect(await rowsOf(crawl)).toHaveLength(4);
    expect(pagePaths()).toHaveLength(4);
    expect(crawl.summary.warnings).toEqual([
      { code: "partial", message: "Stopped at the limit of 4 pages, with 27 more known." },
    ]);
  });

  test.each<[string, (day: number) => string, CrawlOptions, number, RegExp]>([
    ["an endless calendar", (day) => page(`Day ${day}`, [`?day=${day + 1}`]), {}, 101, /depth limit of 100/],
    [
      "one page at endless URLs",
      (day) => page("Same", [`?day=${day + 1}`]),
      { limit: 2 },
      1,
      /102 URLs with no new page/,
    ],
  ])("%s ends at a stated limit", async (_name, day, options, count, warning) => {
    const { url } = await site((path) => (/^\/(\?|$)/.test(path) ? day(Number(path.slice(6))) : undefined));
    const crawl = client().crawl(url, options);
    expect(await rowsOf(crawl)).toHaveLength(count);
    expect(messagesOf(crawl.summary)).toEqual([expect.stringMatching(warning)]);
  });

  test("a relative link that makes ever longer paths ends", async () => {
    const { url } = await site((path) => (path.endsWith("/") ? page(path, ["more/"]) : undefined));
    const crawl = client().crawl(url);
    expect(await rowsOf(crawl)).toHaveLength(4);
    expect(crawl.summary.skippedCounts).toEqual({ repeating_path: 1 });
  });
});

describe("robots.txt", () => {
  const pages = {
    "/": page("Home", ["open", "secret/a", "secret/but", "~me", "via"]),
    "/via": redirect("/secret/b"),
  };
  const withRobots = (robots: Route) =>
    site((path) => ({ ...pages, "/robots.txt": robots })[path] ?? (/\./.test(path) ? undefined : page(path)));
  const rules = "User-agent: *\nDisallow: /secret # not for robots\nAllow: /secret/but\nDisallow: /%7Eme\n";

  test.each<[string, Route]>([
    ["plain", rules],
    [
      "a BOM, CRLF and upper case",
      `\ufeff${rules.replace(/^[\w-]+/gm, (name) => name.toUpperCase()).replaceAll("\n", "\r\n")}`,
    ],
    ["a BOM that was encoded twice", `ï»¿${rules}`],
    ["misspelled fields", rules.replace("User-agent", "useragent").replaceAll("Disallow", "Dissallow")],
    ["no colons", rules.replaceAll(":", "")],
    ["UTF-16", Buffer.from(`\ufeff${rules}`, "utf16le")],
    ["a group for this crawler", `User-agent: *\nDisallow: /\n\n${rules.replace("*", "SearchWright/1.0")}`],
    ["too long", `${rules}${"# filler\n".repeat(80_000)}Disallow: /open`],
  ])("is obeyed, and what it forbids is reported: %s", async (_name, robots) => {
    const { url, pagePaths } = await withRobots(robots);
    const told: string[] = [];
    const crawl = client().crawl(url, {
      onSkip: ({ url, reason }) => void told.push(`${reason} ${pathsOf([{ url }])}`),
    });
    expect(pathsOf(await rowsOf(crawl))).toEqual(["/", "/open", "/secret/but"]);
    expect(told).toEqual(["robots /secret/a", "robots /~me", "robots /via"]);
    expect(pagePaths().filter((path) => /secret\/[ab]$|~/.test(path))).toEqual([]);
  });

  test("a rule holds whether it or the link escapes a character", async () => {
    const links = ["x?filter[a]=1", "x?filter%5Ba%5D=2", "list[1]", "a|b", "find?q='a", "café"];
    const rules = ["/*?filter[", "/list%5b", "/*|", "/*?q='", "/café"].map((path) => `Disallow: ${path}`);
    const { url, pagePaths } = await site({
      "/": page("Home", links),
      "/robots.txt": ["User-agent: *", ...rules].join("\n"),
    });
    const crawl = client().crawl(url);
    await rowsOf(crawl);
    expect([pagePaths(), crawl.summary.skippedCounts]).toEqual([["/"], { robots: links.length }]);
  });

  test.each<[string, Route]>([
    ["403", status(403)],
    ["a redirect loop", redirect("/robots.txt")],
    ["a page in its place", page("Not found")],
  ])("allows everything after %s", async (_name, robots) => {
    const { url } = await withRobots(robots);
    expect(await rowsOf(client().crawl(url))).toHaveLength(6);
  });

  test("a redirect to a refused host allows nothing, and that host is not contacted", async () => {
    const other = await site({ "/robots.txt": "User-agent: *\nAllow: /" });
    const { url, host } = await withRobots(redirect(`${other.url}/robots.txt`));
    const web = client({ network: { ...NETWORK, allowPrivate: [host] } });
    expect(await failure(rowsOf(web.crawl(url)))).toMatchObject({
      code: "blocked",
      message: expect.stringMatching(/robots.txt redirects to an address that is refused.*robots/),
    });
    expect(await rowsOf(web.crawl(url, { robots: false }))).toHaveLength(6);
    expect(other.paths).toEqual([]);
  });

  test.each<[Route, RegExp]>([
    [status(500), /robots.txt answered with HTTP 500/],
    ["User-agent: *\nCrawl-delay: 86400", /more than 4 min between requests/],
    ["User-agent: *\nDisallow: /", /does not allow crawling \//],
  ])("a site that allows nothing is an error, unless robots is false: %#", async (robots, message) => {
    const { url, pagePaths } = await withRobots(robots);
    const web = client();
    expect(await failure(rowsOf(web.crawl(url)))).toMatchObject({
      code: "blocked",
      message: expect.stringMatching(message),
    });
    expect(pagePaths()).toEqual([]);
    expect(await rowsOf(web.crawl(url, { robots: false }))).toHaveLength(6);
  });
});
