import { join } from "node:path";
import { type ActionRequest, failFast, handOff, http, type SearchClientOptions } from "searchwright";
import { startMockEngine } from "searchwright/testing";
import { describe, expect, test } from "vitest";
import { sharedBrowser } from "../support/client.js";
import { closing, failure, tempDir } from "../support/resources.js";
import { client, flatSite, page, pathsOf, type Route, redirect, rowsOf, site, status } from "./support.js";

const browser = sharedBrowser();
const withBrowser = (options: SearchClientOptions = {}) =>
  client({ drivers: [...browser, http()], ...options });

const LOGIN = `<!doctype html><title>Sign in</title><main><h1>Sign in</h1><form method="post" action="/login">
  <input name="username"><input name="password" type="password"><button>Sign in</button></form></main>`;

const ACTIONS: [string, string][] = [
  ["/logout", "Sign out"],
  ["/session/end", "Log out"],
  ["/index.php?title=Special:UserLogout", ""],
  ["/pages/7/delete", "×"],
  ["/page?id=7&action=delete", "×"],
  ["/pages/removepage.action?pageId=7", "×"],
  ["/account/close", "Delete my account"],
  ["/mail/unsubscribe", "No more mail"],
  ["/list?u=7", "Unsubscribe"],
  ["/u/1", "Sair"],
  ["/u/2", "Wyloguj się"],
  ["/u/3", "로그아웃"],
  ["/u/4", "注销"],
  ["/u/5", "注销账号"],
  ["/uitloggen", ""],
  ["/index.php?title=Sp%C3%A9cial:D%C3%A9connexion", ""],
  ["/pages/7/supprimer", "×"],
  ["/pages/7/x", "Seite löschen"],
  ["/course?hide=7&sesskey=f00", "Hide"],
  ["/index.php?action=rollback&token=f00", "Undo"],
];

test("a mixed site is read over plain HTTP where it can be, and in the browser where it must be", async () => {
  const mock = closing(await startMockEngine());
  const crawl = withBrowser().crawl(`${mock.siteUrl}/docs`);
  const rows = await rowsOf(crawl);
  const guide = ["/docs/guide/indexes", "/docs/guide/backups"];
  const top = ["/docs/", "/docs/install", "/docs/guide/", "/docs/api", "/docs/playground"];
  expect(pathsOf(rows)).toEqual([...top, ...guide, "/docs/changelog"]);
  expect(rows.filter((row) => !row.page?.content.includes("a made-up manual"))).toEqual([]);
  expect(pathsOf(rows.filter((row) => row.page?.driver === "stealth"))).toEqual(["/docs/playground"]);
  expect(crawl.summary.skipped).toEqual([{ url: `${mock.siteUrl}/docs/drafts/next`, reason: "robots" }]);
});

describe("a signed-in crawl", () => {
  /** A wiki whose session ends after `lasts` pages. The sign-in page goes back once `signIn` has been called. */
  async function wiki(lasts: number) {
    const session = { id: 1, left: lasts, isSigningIn: true };
    const methods = new Set<string | undefined>();
    const pages = ["/", ...Array.from({ length: 12 }, (_, index) => `/wiki/${index}`)];
    const polling = `<script>setInterval(async () => (await fetch("/grant")).ok && location.replace(new URLSearchParams(location.search).get("next")), 100)</script>`;
    const server = await site((path) => (response, { headers, method }) => {
      methods.add(method);
      const grant = { "set-cookie": `session=${session.id}; Max-Age=600` };
      if (path === "/grant")
        return response.writeHead(session.isSigningIn ? 200 : 403, session.isSigningIn ? grant : {}).end();
      if (path.startsWith("/login")) return response.end(LOGIN + polling);
      if (!pages.includes(path) && path !== "/admin") return status(404)(response);
      if (session.left === 0) Object.assign(session, { id: session.id + 1, left: -1, isSigningIn: false });
      if (!headers.cookie?.includes(`session=${session.id}`))
        return redirect(`/login?next=${path}`)(response);
      if (path === "/admin") return response.writeHead(403, { "content-type": "text/html" }).end(LOGIN);
      session.left--;
      const form = '<form method="post" action="/pages/7"><button>Delete</button></form>';
      return response.end(page(`Wiki ${path}`, [...pages, "/admin", ...ACTIONS]) + form);
    });
    const signIn = () => {
      session.isSigningIn = true;
    };
    return { ...server, pages, methods, signIn };
  }

  test("pauses once when the session expires, follows no action link, and stores no login page", async () => {
    const { url, paths, pages, methods, signIn } = await wiki(6);
    const asked: ActionRequest[] = [];
    const onAction = (request: ActionRequest) => {
      asked.push(request);
      signIn();
    };
    const web = withBrowser({ captcha: handOff({ waitMs: 60_000, onAction }) });
    await web.fetch(`${url}/login?next=/`);
    asked.length = 0;
    const crawl = web.crawl(url);
    const rows = await rowsOf(crawl);
    expect(asked).toEqual([expect.objectContaining({ action: "login" })]);
    expect(rows.map((row) => row.page?.title ?? row.error?.action)).toEqual([
      ...pages.map((path) => `Wiki ${path}`),
      "login",
    ]);
    expect(paths.filter((path) => ACTIONS.some(([href]) => href === path))).toEqual([]);
    expect(crawl.summary.skippedCounts).toEqual({ action_link: ACTIONS.length });
    expect([...methods]).toEqual(["GET"]);
  });

  test("that cannot wait rejects with action_required, and goes on when it is iterated again", async () => {
    const { url, pages, signIn } = await wiki(4);
    const web = withBrowser();
    await web.fetch(`${url}/login?next=/`, { waitMs: 60_000 });
    const crawl = web.crawl(url, { excludePaths: ["/admin"] });
    const titles: unknown[] = [];
    const read = async () => {
      for await (const row of crawl) titles.push(row.page?.title);
    };
    const error = await failure(read());
    expect(error).toMatchObject({ code: "action_required", action: "login", solveUrl: expect.any(String) });
    signIn();
    await web.resume(error.resumeToken, { waitMs: 60_000 });
    await read();
    expect(titles).toEqual(pages.map((path) => `Wiki ${path}`));
  });

  describe("whose session ends with no sign-in form", () => {
    const EXPIRED = `<!doctype html><title>Acme</title><p>Your session has expired. <a href="/login">Sign in</a>`;
    const SSO = `<!doctype html><title>Acme</title><main><h1>Welcome</h1><a href="/start">Continue with Okta</a></main>`;

    /** Shows `signedOut` in place of every page from `/3` on, until `signIn` is called. */
    async function expiring(signedOut: Route, label = "Sign out") {
      let stage: "first" | "ended" | "second" = "first";
      const pages = ["/", "/1", "/2", "/3", "/4"];
      const { url } = await site((path) => {
        if (path === "/3" && stage === "first") stage = "ended";
        if (path === "/login" || path === "/anmelden") return stage === "ended" ? SSO : redirect("/");
        if (path === "/start") return page("Start");
        if (path === "/help") return page("/help", ["/login"]);
        if (!pages.includes(path)) return undefined;
        return stage === "ended" ? signedOut : page(path, [...pages, "/help", "/gone", ["/logout", label]]);
      });
      const signIn = () => {
        stage = "second";
      };
      return { url, signIn, titles: [...pages, "/help", 404] };
    }

    test.each<[string, Route, string]>([
      ["a redirect to a page with one button", redirect("/login"), "Sign out"],
      ["a notice in place of the page", EXPIRED, "Sign out"],
      ["a notice on a site that shows no link to sign out", EXPIRED, "Account"],
    ])("pauses at %s, and gives no cached copy of that", async (_name, signedOut, label) => {
      const { url, signIn, titles } = await expiring(signedOut, label);
      const crawl = withBrowser({ maxFetchTabsPerHost: 1 }).crawl(url, {
        driver: "stealth",
        maxAgeMs: 600_000,
      });
      const read: unknown[] = [];
      const readOn = async () => {
        for await (const row of crawl) read.push(row.page?.title ?? row.error?.status);
      };
      expect(await failure(readOn())).toMatchObject({ code: "action_required", action: "login" });
      signIn();
      await readOn();
      expect(read).toEqual(titles);
    });

    const GERMAN = `<!doctype html><meta charset="utf-8"><title>Acme</title><p>Die Sitzung ist abgelaufen.`;

    test.each<[string, Route, string]>([
      ["a 404", status(404), "Sign out"],
      ["a notice with no link", GERMAN, "Abmelden"],
      ["a notice in another language", `${GERMAN} <a href="/start">Anmelden</a>`, "Konto"],
      ["a redirect to one page", redirect("/anmelden"), "Konto"],
    ])(
      "stops when every page turns into %s, and the next run loses none",
      async (_name, signedOut, label) => {
        const { url, signIn, titles } = await expiring(signedOut, label);
        const web = withBrowser({ maxFetchTabsPerHost: 1 });
        const options = { driver: "stealth", stateFile: join(tempDir(), "state.jsonl") };
        const read: unknown[] = [];
        const readOn = async () => {
          for await (const row of web.crawl(url, options)) read.push(row.page?.title ?? row.error?.status);
        };
        expect(await failure(readOn())).toMatchObject({ code: "blocked", action: "login" });
        signIn();
        await readOn();
        expect(read).toEqual(titles);
      },
    );
  });

  test("by a password in its URL follows no link that may act", async () => {
    const { url, pagePaths } = await site({ "/": page("Home", ["/pages/intro/delete"]) });
    await rowsOf(client().crawl(url.replace("//", "//me:secret@")));
    expect(pagePaths()).toEqual(["/"]);
  });

  test("fails when the start page has a wall and nobody can be asked", async () => {
    const { url } = await site({ "/": LOGIN });
    const error = await failure(rowsOf(client({ captcha: failFast() }).crawl(url)));
    expect(error).toMatchObject({ code: "blocked", action: "login" });
  });
});

test("a public site's pages about deleting are read, and its walls pause nothing", async () => {
  const docs: [string, string][] = [
    ["/sql-delete.html", "DELETE"],
    ["/os#remove", "remove"],
    ["/how-to-delete-a-branch", "How to delete a branch"],
    ["/api/users/delete", "Delete a user"],
  ];
  const routes: Record<string, Route> = {
    "/robots.txt": "Sitemap: ORIGIN/sitemap.txt",
    "/sitemap.txt": "ORIGIN/cli/logout",
    "/": page("Home", [...docs, "/cli/logout", "/edit", "/login?next=/", "/pages/7/delete"]),
    "/edit": redirect("/login"),
    "/login": LOGIN,
  };
  const { url } = await site((path) => routes[path] ?? (path.endsWith(".txt") ? undefined : page(path)));
  const crawl = client().crawl(url);
  const rows = await rowsOf(crawl);
  const read = [
    "/",
    "/api/users/delete",
    "/cli/logout",
    "/how-to-delete-a-branch",
    "/os",
    "/sql-delete.html",
  ];
  expect(pathsOf(rows.filter((row) => row.page)).sort()).toEqual(read);
  expect(rows.filter((row) => row.error)).toMatchObject([{ url: `${url}/edit`, error: { action: "login" } }]);
  expect(pathsOf(crawl.summary.skipped)).toEqual(["/login?next=/", "/pages/7/delete"]);
  expect(pathsOf(await rowsOf(client().crawl(url, { followActionLinks: true })))).toContain(
    "/pages/7/delete",
  );
});

test("short pages that are alike and have a sign-in link pause nothing", async () => {
  const stub = `<!doctype html><title>Soon</title><a href="/login">Sign in</a><p>This page is not written yet.</p>`;
  const { url } = await site({ "/": page("Home", ["a", "b", "/login"]), "/a": stub, "/b": stub });
  const rows = await rowsOf(withBrowser({ maxFetchTabsPerHost: 1 }).crawl(url, { driver: "stealth" }));
  expect(rows.map((row) => row.page?.title)).toEqual(["Home", "Soon", "Soon"]);
});

describe("a host's pace", () => {
  test("after a 429 nothing is sent until Retry-After, and no page is lost", async () => {
    const times: number[] = [];
    const routes = flatSite(4);
    const { url } = await site((path) => {
      if (!routes[path]) return undefined;
      return times.push(Date.now()) === 3 ? status(429, { "retry-after": "1" }) : routes[path];
    });
    const rows = await rowsOf(client({ maxFetchTabsPerHost: 1, pacing: { hostGapMs: 0 } }).crawl(url));
    expect(rows.map((row) => row.page?.title)).toEqual(["Home", "Page 1", "Page 2", "Page 3", "Page 4"]);
    expect(Number(times[3]) - Number(times[2])).toBeGreaterThanOrEqual(990);
  });

  test("a host that asks for an hour ends the crawl with that time", async () => {
    const { url, pagePaths } = await site({ ...flatSite(30), "/1": status(429, { "retry-after": "3600" }) });
    const error = await failure(rowsOf(client({ pacing: { hostGapMs: 0 } }).crawl(url)));
    expect(error.code).toBe("rate_limited");
    expect(error.retryAfterMs).toBeGreaterThan(3_500_000);
    expect(pagePaths().length).toBeLessThan(8);
  });

  test("other hosts go on while one backs off", async () => {
    let refusals = 0;
    const { port } = await site((path) => (response, { headers }) => {
      const links = [
        "/1",
        `//b.docs.localhost:${port}/1`,
        `//b.docs.localhost:${port}/2`,
        `//localhost:${port}/3`,
      ];
      if (path.includes(".")) return status(404)(response);
      if (path === "/1" && headers.host?.startsWith("docs") && refusals++ === 0)
        return status(429, { "retry-after": "3" })(response);
      return response.end(page(`${headers.host?.split(":")[0]}${path}`, path === "/" ? links : []));
    });
    const web = client({
      network: { allowHosts: ["*.localhost"], allowPrivate: true },
      pacing: { hostGapMs: 0 },
    });
    const rows = await rowsOf(web.crawl(`http://docs.localhost:${port}/`, { includeSubdomains: true }));
    const titles = ["docs.localhost/", "b.docs.localhost/1", "b.docs.localhost/2", "docs.localhost/1"];
    expect(rows.map((row) => row.page?.title)).toEqual(titles);
  });

  test("Crawl-delay holds even with pacing off", async () => {
    const times: number[] = [];
    const routes = flatSite(3);
    const { url } = await site((path) => {
      if (routes[path]) times.push(Date.now());
      return path === "/robots.txt" ? "user-agent: *\ncrawl-delay: 0.3" : routes[path];
    });
    const began = Date.now();
    await rowsOf(client().crawl(url, { sitemaps: false }));
    expect(times).toHaveLength(4);
    expect(times.filter((time, index) => time - began < index * 300)).toEqual([]);
  });
});
