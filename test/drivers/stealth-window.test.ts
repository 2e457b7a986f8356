import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Tab } from "searchwright";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { loadBackend } from "../../src/browser/backend.js";
import { findBrowser } from "../../src/browser/find.js";
import { headlessFlags } from "../../src/browser/hidden.js";
import { isRunning } from "../../src/core/util/platform.js";
import {
  cookieSite,
  OFFLINE,
  onlyOnLinux,
  ownDriver,
  PATIENCE,
  processesOf,
  script,
  withDisplay,
} from "../browser/support.js";
import { NEVER, reply, site } from "../support/driver-contract.js";
import { closing, failure, tempDir } from "../support/resources.js";

const BOTH = "lasting=1 session=1";
const html = async (tab: Tab) => (await tab.read(NEVER)).html;
const isHidden = (pid: number) => processesOf(pid)[0]?.command.includes("--ozone-platform=headless");

describe("headless fingerprints", () => {
  const PAGE = `<body style="height:9000px"><script>
    const globals = Object.keys(window).filter((key) => /^(__|cdc_)/.test(key));
    const worker = new Promise((resolve) => (new SharedWorker("/worker").port.onmessage = ({ data }) => resolve(data)));
    let isInspected = false;
    console.debug(Object.create(new Proxy({}, { ownKeys: () => ((isInspected = true), []) })));
    Promise.all([worker, navigator.userAgentData.getHighEntropyValues(["fullVersionList", "uaFullVersion"])]).then(([agent, hints]) =>
      fetch("/report?" + JSON.stringify({
        webdriver: navigator.webdriver,
        headless: /Headless/.test(navigator.userAgent + agent + JSON.stringify(hints)),
        hints: hints.fullVersionList.length > 0 && hints.uaFullVersion !== "",
        screen: screen.width,
        scrollbar: innerWidth > document.documentElement.clientWidth,
        toolbar: outerHeight > innerHeight,
        mouse: matchMedia("(hover: hover) and (pointer: fine)").matches,
        visible: document.visibilityState,
        plugins: navigator.plugins.length > 0,
        globals,
        isInspected,
      })));
    </script></html>`;
  const NONE = {
    ...{ webdriver: false, headless: false, hints: true, screen: 1920, scrollbar: true, toolbar: true },
    ...{ mouse: true, visible: "visible", plugins: true, globals: [], isInspected: false },
  };

  async function detector() {
    const reports: object[] = [];
    const server = await site({
      "/": PAGE,
      "/worker": reply(
        200,
        { "content-type": "text/javascript" },
        "onconnect = (e) => e.ports[0].postMessage(navigator.userAgent)",
      ),
      "/report": ({ url = "", headers }, response) => {
        expect(headers["user-agent"]).not.toMatch(/Headless/);
        reports.push(JSON.parse(decodeURIComponent(url.slice("/report?".length))));
        response.end();
      },
    });
    return { ...server, reports };
  }

  it.for([
    ["search", "fetch"],
    ["fetch", "search"],
  ] as const)(
    "shows none, in a first tab for a %s or a later one for a %s",
    async ([first, second], context) => {
      onlyOnLinux(context);
      const server = await detector();
      const { open } = ownDriver(server);
      const tabs = [await open(first), await open(second)];
      for (const tab of tabs) await tab.navigate(server.url, NEVER);
      await expect.poll(() => server.reports, PATIENCE).toEqual([NONE, NONE]);
    },
  );

  it("shows none in the headless mode that macOS and Windows use", async () => {
    const [server, dir, executablePath] = [await detector(), tempDir(), await findBrowser()];
    const chromium = await loadBackend("patchright");
    const { preparePage, args, ...mode } = await headlessFlags(chromium, executablePath, dir);
    const options = { ...mode, executablePath, args: [...args, ...OFFLINE], viewport: null };
    const context = closing(await chromium.launchPersistentContext(dir, options));
    const page = await context.newPage();
    await preparePage?.(await context.newCDPSession(page));
    await page.goto(server.url);
    // macOS draws scrollbars over the page.
    await expect
      .poll(() => server.reports, PATIENCE)
      .toEqual([{ ...NONE, scrollbar: process.platform !== "darwin" }]);
  });
});

describe("a window", () => {
  it("is refused at once with no display", async (context) => {
    onlyOnLinux(context);
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("DISPLAY", "").stubEnv("WAYLAND_DISPLAY", "");
    const server = await cookieSite();
    const refusal = {
      code: "browser_unavailable",
      retryable: false,
      message: expect.stringMatching(/no display/),
    };
    expect(await failure(ownDriver(server, { display: "visible" }).open())).toMatchObject(refusal);
    await expect((await ownDriver(server).open()).show?.(NEVER)).rejects.toMatchObject(refusal);
  });

  it("stays with display: visible, and needs no relaunch to show a tab", async (context) => {
    await withDisplay(context);
    const server = await cookieSite();
    const { open, load, pid } = ownDriver(server, { display: "visible" });
    const tab = await open();
    await load("/set");
    const first = pid();
    await tab.show?.(NEVER);
    await tab.hide?.(NEVER);
    expect(await load("/echo")).toContain(BOTH);
    expect([pid(), isHidden(first)]).toEqual([first, false]);
  });

  it("comes and goes, while calls in flight finish, new ones wait, and held tabs and cookies stay", async (context) => {
    await withDisplay(context);
    const server = await cookieSite({ "/solve": '<script>document.cookie = "solved=1"</script>' });
    const { open, load, pid } = ownDriver(server);
    await load("/set");
    const [shown, held, inFlight] = [await open(), await open(), await open()];
    await Promise.all([
      shown.navigate(`${server.url}/echo?shown`, NEVER),
      held.navigate(`${server.url}/echo?held`, NEVER),
    ]);
    held.hold?.();
    const hidden = pid();

    const showing = shown.show?.(NEVER);
    await inFlight.navigate(`${server.url}/echo`, NEVER);
    const waiting = load("/echo");
    expect(await html(inFlight)).toContain(BOTH);
    expect(pid()).toBe(hidden);
    await inFlight.close();
    await showing;
    expect(isHidden(pid())).toBe(false);
    expect(await waiting).toContain(BOTH);
    expect(await shown.read(NEVER)).toMatchObject({
      url: `${server.url}/echo?shown`,
      html: expect.stringContaining(BOTH),
    });

    await shown.navigate(`${server.url}/solve`, NEVER);
    const visible = pid();
    await shown.hide?.(NEVER);
    expect(isRunning(visible)).toBe(false);
    expect(await held.read(NEVER)).toMatchObject({
      url: `${server.url}/echo?held`,
      html: expect.stringContaining(`${BOTH} solved=1`),
    });
    expect((await shown.read(NEVER)).url).toBe(`${server.url}/solve`);
    expect(isHidden(pid())).toBe(true);
  });

  it("may be closed by the person", async (context) => {
    await withDisplay(context);
    const server = await cookieSite();
    const { open, load, pid } = ownDriver(server);
    const tab = await open();
    await tab.navigate(`${server.url}/set`, NEVER);
    await tab.show?.(NEVER);
    // Chromium answers this signal by closing its windows, as its menu's Exit does.
    process.kill(pid(), "SIGINT");
    await expect
      .poll(() => tab.read(NEVER).catch((error) => error), PATIENCE)
      .toMatchObject({ code: "browser_unavailable", retryable: true });
    expect(await load("/echo")).toContain(BOTH);
    // The tab closes before the browser does, so that load may still have reached the visible one.
    await expect.poll(() => load("/echo").then(() => isHidden(pid())), PATIENCE).toBe(true);
  });
});

describe("cdpUrl", () => {
  async function remoteBrowser() {
    const dir = tempDir();
    const flags = [
      "--headless",
      "--no-sandbox",
      "--remote-debugging-port=0",
      `--user-data-dir=${dir}`,
      ...OFFLINE,
    ];
    const child = spawn(await findBrowser(), [...flags, "about:blank"], { stdio: "ignore" });
    const exited = once(child, "exit");
    onTestFinished(async () => {
      child.kill("SIGINT");
      await exited;
    });
    const port = await vi.waitUntil(async () => {
      try {
        return readFileSync(join(dir, "DevToolsActivePort"), "utf8").split("\n")[0];
      } catch {}
    }, PATIENCE);
    const cdpUrl = `http://127.0.0.1:${port}`;
    const tabs = async () => {
      const targets: { type: string; url: string }[] = await (await fetch(`${cdpUrl}/json/list`)).json();
      return targets.filter(({ type }) => type === "page").map(({ url }) => url);
    };
    return { cdpUrl, tabs };
  }

  it("uses that browser, guards its own tabs, and leaves the rest as it was", async () => {
    const denied = await site({});
    const server = await cookieSite({
      "/away": reply(302, { location: denied.url }),
      "/pry": `<script src="${denied.url}"></script>`,
      "/framing": `<iframe></iframe><script>frames[0].location = "//localhost:" + location.port + "/framed"</script>`,
      "/framed": `<script>fetch("/ran")</script>`,
    });
    const { cdpUrl, tabs } = await remoteBrowser();
    await expect.poll(tabs, PATIENCE).toHaveLength(1);
    const { driver, open, load, stateDir } = ownDriver(server, { cdpUrl });
    await load("/set");
    expect(await load("/echo")).toContain(BOTH);
    await load("/pry");
    const framing = await open("search");
    await framing.navigate(`${server.url}/framing`, NEVER);
    await expect.poll(() => server.paths, PATIENCE).toContain("/ran");
    await framing.close();
    expect(await failure(load("/away"))).toMatchObject({ code: "address_refused" });
    expect(denied.paths).toEqual([]);
    await driver.close();
    await expect.poll(tabs, PATIENCE).toHaveLength(1);

    expect(
      await script('await load("/set");', { url: server.url, stateDir, options: { cdpUrl } }).exited,
    ).toBe(0);
    await expect.poll(tabs, PATIENCE).toHaveLength(1);
  });

  it("says so when nothing answers, without the token", async () => {
    const server = await site({});
    const error = await failure(ownDriver(server, { cdpUrl: `ws://${server.host}/?token=secret` }).open());
    expect(error).toMatchObject({
      code: "browser_unavailable",
      message: expect.stringContaining(server.host),
    });
    expect(error.message).not.toContain("secret");
  });
});
