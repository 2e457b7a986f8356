import { readFileSync } from "node:fs";
import type { IncomingHttpHeaders, RequestListener } from "node:http";
import { join } from "node:path";
import { stealth, type Tab } from "searchwright";
import { describe, expect, it, onTestFinished } from "vitest";
import { cookieSite, ownDriver, PATIENCE } from "../browser/support.js";
import { HTML, NEVER, reply, sharedDriver } from "../support/driver-contract.js";
import { failure } from "../support/resources.js";

const { visit } = sharedDriver(stealth);
const request = async (tab: Tab, url: string, options = NEVER) => tab.request?.(url, options);
const toTarget = reply(302, { location: "/target" });

describe("a link request", () => {
  it("is a spaced navigation, also under a strict CSP, and leaves the page whole", async () => {
    const seen: IncomingHttpHeaders[] = [];
    const csp = { "content-security-policy": "default-src 'none'; form-action 'none'" };
    const { tab, url, paths } = await visit(
      {
        "/": reply(200, { ...HTML, ...csp }, `${"<p>Row</p>".repeat(5000)}<a id="next" href="/two">Next</a>`),
        "/goto": (incoming, response) => {
          seen.push(incoming.headers);
          toTarget(incoming, response);
        },
        "/two": "<p>Page two</p>",
      },
      "search",
    );
    await tab.navigate(url, NEVER);
    const began = performance.now();
    const replies = await Promise.all([...Array(10).keys()].map((n) => request(tab, `${url}/goto?${n}`)));
    expect(performance.now() - began).toBeGreaterThan(9 * 45);
    expect(replies).toMatchObject(Array(10).fill({ status: 302, location: "/target" }));
    const asClick = { "sec-fetch-mode": "navigate", "sec-fetch-user": "?1", referer: `${url}/` };
    expect(seen).toMatchObject(Array(10).fill(asClick));
    expect(await tab.press({ selector: "#next" }, NEVER)).toBe(true);
    expect((await tab.read(NEVER)).html).toContain("Page two");
    expect(paths).not.toContain("/target");
  });

  it("is the browser's own for another site, and from a tab with no page", async () => {
    const echo: RequestListener = ({ headers }, response) =>
      response.writeHead(200, HTML).end(`${headers["sec-fetch-mode"]} ${headers["sec-fetch-site"]}`);
    const { tab, url, port } = await visit({ "/": "<p>Results</p>", "/echo": echo }, "search");
    expect(await request(tab, `${url}/echo`)).toMatchObject({ body: "navigate none" });
    await tab.navigate(url, NEVER);
    expect(await request(tab, `http://localhost:${port}/echo`)).toMatchObject({
      body: "navigate cross-site",
    });
    expect((await tab.read(NEVER)).html).toContain("Results");
  });

  it("that fails, hangs or is given up spoils neither the next one nor the page", async () => {
    const controller = new AbortController();
    const { tab, url, paths } = await visit(
      {
        "/": "<p>Results</p>",
        "/drop": ({ socket }) => socket.destroy(),
        "/hang": () => {},
        "/late": (incoming, response) => {
          controller.abort(new Error("Given up"));
          toTarget(incoming, response);
        },
        "/goto": toTarget,
      },
      "search",
    );
    await tab.navigate(url, NEVER);
    const outcomes = await Promise.all([
      failure(request(tab, `${url}/drop`)),
      failure(request(tab, `${url}/hang`)),
      failure(request(tab, `${url}/late`, controller)),
      request(tab, `${url}/goto`),
    ]);
    const lost = { code: "network_error" };
    expect(outcomes).toMatchObject([lost, lost, { message: "Given up" }, { status: 302 }]);
    expect(await tab.read(NEVER)).toMatchObject({ url: `${url}/`, html: expect.stringContaining("Results") });
    expect(paths).not.toContain("/target");
  });

  it("can be repeated at once", async () => {
    const slowly: RequestListener = (...exchange) => void setTimeout(toTarget, 150, ...exchange);
    const { tab, url } = await visit({ "/": "<p>Results</p>", "/goto": slowly }, "search");
    await tab.navigate(url, NEVER);
    const replies = await Promise.all(Array.from({ length: 8 }, () => request(tab, `${url}/goto`)));
    expect(replies).toMatchObject(Array(8).fill({ status: 302, location: "/target" }));
  });

  it("does not wait for ever for a page whose script never comes", async () => {
    const routes = {
      "/": '<body><script src="/hang"></script></body>',
      "/hang": () => {},
      "/goto": toTarget,
    };
    const { tab, url } = await visit(routes, "search");
    await tab.navigate(url, NEVER);
    expect(await request(tab, `${url}/goto`)).toMatchObject({ status: 302 });
  });
});

describe("a press", () => {
  const RECORDER = `<script>
    const log = { moves: 0, mutations: 0 };
    new MutationObserver(() => log.mutations++).observe(document.body, { attributes: true, subtree: true });
    onpointermove = (event) => (log.moves += event.getCoalescedEvents().length);
    onpointerdown = ({ clientX, clientY, timeStamp }) => Object.assign(log, { at: [clientX, clientY], down: timeStamp });
    onpointerup = ({ timeStamp }) => {
      document.cookie = "log=" + JSON.stringify({ ...log, heldMs: timeStamp - log.down, scrollY });
    };
  </script>`;

  it.each([
    ["a link", '<a id="go" href="/done" target="_self">Go on</a>'],
    ["a link to a new tab", '<a id="go" href="/done" target="_blank">Go on</a>'],
    ["a form's button", '<form action="/done" target="_top"><button id="go">Go on</button></form>'],
  ])("on %s approaches, holds the button and changes nothing in the page", async (_name, control) => {
    let cookie = "";
    const { tab, url } = await visit({
      "/": `<body style="height:9000px;padding:500px 200px">${control}${RECORDER}</body>`,
      "/done": ({ headers }, response) => {
        cookie = headers.cookie ?? "";
        response.writeHead(200, HTML).end("<p>Done</p>");
      },
    });
    await tab.navigate(url, NEVER);
    await tab.press({ selector: "#go" }, NEVER);
    expect((await tab.read(NEVER)).html).toContain("Done");
    const log = JSON.parse(cookie.slice("log=".length));
    expect(log).toMatchObject({ mutations: 0, scrollY: 0, at: log.at.map(Math.round) });
    expect(log.moves).toBeGreaterThanOrEqual(4);
    expect(log.heldMs).toBeGreaterThanOrEqual(50);
  });

  it.each(["onpointermove", "onpointerdown"])("follows a control that shifts %s", async (handler) => {
    const { tab, url } = await visit({
      "/": `<a href="/done">Go on</a><script>${handler} = () => (document.body.style.margin = "200px")</script>`,
      "/done": "<p>Done</p>",
    });
    await tab.navigate(url, NEVER);
    await tab.press({ selector: "a" }, NEVER);
    expect((await tab.read(NEVER)).html).toContain("Done");
  });
});

it("leaves a page's first dialog open for a moment", async () => {
  const page =
    "<body><script>const began = Date.now(); alert(); document.title = Date.now() - began</script>";
  const { tab, url } = await visit({ "/": page });
  await tab.navigate(url, NEVER);
  expect(Number(/<title>(\d+)/.exec((await tab.read(NEVER)).html)?.[1])).toBeGreaterThan(200);
});

it("saves the cookies after a search on Windows, which kills the browser together with Node", async () => {
  const server = await cookieSite();
  const { open, profileDir } = ownDriver(server);
  const tab = await open("search");
  await tab.navigate(`${server.url}/set`, NEVER);
  await tab.read(NEVER);
  const { platform } = process;
  const pretend = (value: string) => void Object.defineProperty(process, "platform", { value });
  onTestFinished(() => pretend(platform));
  pretend("win32");
  await tab.close();
  pretend(platform);
  await expect
    .poll(() => readFileSync(join(profileDir, "searchwright-cookies.json"), "utf8"), PATIENCE)
    .toContain('"lasting"');
});
