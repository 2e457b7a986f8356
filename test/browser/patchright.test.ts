// What the driver assumes about patchright's internals. A failure here after an upgrade names the file to revisit.
import { readFileSync } from "node:fs";
import type { Page } from "patchright";
import { expect, it } from "vitest";
import { loadBackend } from "../../src/browser/backend.js";
import { findBrowser } from "../../src/browser/find.js";
import { directSession } from "../../src/browser/patchright/direct-session.js";
import { disableInstrumentation } from "../../src/browser/patchright/disable-instrumentation.js";
import { site } from "../support/driver-contract.js";
import { closing } from "../support/resources.js";
import { OFFLINE, onlyOnLinux, ownDriver } from "./support.js";

async function newPage() {
  const chromium = await loadBackend("patchright");
  return closing(await chromium.launch({ executablePath: await findBrowser(), args: OFFLINE })).newPage();
}

interface NetworkManager {
  _forEachSession(send: () => Promise<never>): Promise<void>;
  _userRequestInterceptionEnabled: boolean;
}

interface Delegate {
  _networkManager: NetworkManager;
  _mainFrameSession: { _client: { _markAsCrashed(): void; _onMessage(message: object): void } };
}

function delegateOf(page: Page) {
  type Bridged = { _connection: { toImpl(page: Page): { delegate: Delegate } } };
  return (page as unknown as Bridged)._connection.toImpl(page).delegate;
}

const networkManagerOf = (page: Page) => delegateOf(page)._networkManager;

it("is pinned to one version", () => {
  const { dependencies } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  expect(dependencies.patchright).toMatch(/^\d+\.\d+\.\d+$/);
});

it("catch-closed-page.ts swallows the errors of a closed page, and no others", async () => {
  const manager = networkManagerOf(await newPage());
  const failWith = (type: string) => manager._forEachSession(() => Promise.reject({ type }));
  await expect(failWith("closed")).resolves.toBeUndefined();
  await expect(failWith("crashed")).resolves.toBeUndefined();
  await expect(failWith("error")).rejects.toEqual({ type: "error" });
});

it("catch-closed-page.ts ignores a reply that comes after a crash, and no other stray reply", async () => {
  const live = delegateOf(await newPage())._mainFrameSession._client;
  // A copy is marked, because patchright retries for ever on a live page whose session alone has crashed.
  const session: typeof live = Object.assign(Object.create(live), { _callbacks: new Map() });
  const reply = () => session._onMessage({ id: 1e9, result: {} });
  expect(reply).toThrow("Assertion error");
  session._markAsCrashed();
  expect(reply).not.toThrow();
});

it("direct-session.ts bypasses the channel for commands and events, and rejects once the page has closed", async () => {
  const page = await newPage();
  const session = directSession(await page.context().newCDPSession(page));
  let [relayed, loads] = [0, 0];
  session.on("event", () => relayed++);
  session.on("Page.loadEventFired", () => loads++);
  await session.send("Page.enable");
  await page.goto("data:text/html,Tides");
  await expect.poll(() => loads).toBe(1);
  expect(relayed).toBe(0);
  // The channel would put its own call's name before the message.
  await expect(session.send("DOM.focus", { nodeId: 1 })).rejects.toThrow(/^Protocol error/);
  await page.close();
  await expect(session.send("Page.enable")).rejects.toThrow();
});

it("disable-instrumentation.ts stops interception, request events and patchright's world, and input still works", async () => {
  const [page, server] = await Promise.all([newPage(), site({ "/": "<input autofocus>" })]);
  const session = await page.context().newCDPSession(page);
  let [requests, worlds] = [0, 0];
  page.on("request", () => requests++);
  session.on("Runtime.executionContextCreated", ({ context }) => context.auxData?.isDefault || worlds++);
  await Promise.all([session.send("Runtime.enable"), session.send("Page.enable")]);
  const load = async (url: string) => {
    requests = worlds = 0;
    const loaded = new Promise((resolve) => session.once("Page.loadEventFired", resolve));
    await session.send("Page.navigate", { url });
    await loaded;
    const intercepts = networkManagerOf(page)._userRequestInterceptionEnabled;
    return { intercepts, seesRequests: requests > 0, hasWorld: worlds > 0 };
  };
  expect(await load(server.url)).toEqual({ intercepts: true, seesRequests: true, hasWorld: true });
  // patchright enters its world a moment after the load.
  await page.title();
  const enableInput = await disableInstrumentation(page);
  // Within one site, Chromium itself recreates the worlds of the page before.
  expect(await load(`http://localhost:${server.port}`)).toEqual({
    intercepts: false,
    seesRequests: false,
    hasWorld: false,
  });

  enableInput();
  await page.mouse.click(20, 15);
  await page.keyboard.type("hi");
  const typed = await session.send("Runtime.evaluate", {
    expression: "document.querySelector('input').value",
  });
  expect(typed.result.value).toBe("hi");
});

it("features.ts repeats every feature that patchright disables, but storage partitioning", async (context) => {
  onlyOnLinux(context);
  const { open, pid } = ownDriver(await site({}));
  await open();
  const command = readFileSync(`/proc/${pid()}/cmdline`, "utf8");
  const lists = [...command.matchAll(/--disable-features=([\w,]+)/g)].map(([, list = ""]) => list.split(","));
  const ours = lists.pop() ?? [];
  expect(lists.flat().filter((feature) => !ours.includes(feature))).toEqual([
    "ThirdPartyStoragePartitioning",
  ]);
});
