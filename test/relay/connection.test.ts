import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { WebSocket as NodeSocket, WebSocketServer } from "ws";
import { reply, site } from "../support/driver-contract.js";
import { reservePort } from "../support/ports.js";
import { failure } from "../support/resources.js";
import { runCli, until } from "./chrome.js";
import { article, otherProcess, relayClient, relayHealth, sharedChrome, stalledPage } from "./support.js";

const chrome = sharedChrome();
/** Has no relay to find until its one test. */
const idle = sharedChrome();
let idleSince = 0;
beforeAll(() => {
  idleSince = performance.now();
});
/** Chrome stops an idle worker after 30 s. */
const LONG_MS = 40_000;
const LOST = { code: "browser_unavailable", retryable: false, message: expect.stringMatching(/was lost/) };

const statusShows = (state: string) =>
  chrome.visit("options.html", (page) => page.locator(`#status[data-state=${state}]`).innerText());

describe("several processes", () => {
  it("share the extension, and a call under way outlives the holder of the port", async () => {
    const stalled = await stalledPage();
    const { url } = await site({ "/": article("Shared") });
    const holder = otherProcess(chrome);
    expect(await holder.fetch(url)).toBe("Shared");
    const web = relayClient(chrome);
    expect(await relayHealth(web)).toMatchObject({ state: "connected", available: true });

    const [theirs, ours] = [holder.fetch(`${stalled.url}?theirs`), web.fetch(`${stalled.url}?ours`)];
    await until(() => stalled.responses.length === 2);
    holder.child.kill("SIGKILL");
    expect(await theirs).toBeUndefined();
    await until(async () => !(await chrome.tabs()).some((tab) => tab.url.endsWith("theirs")));
    stalled.finish("Still here");
    expect(await ours).toMatchObject({ title: "Still here" });
    expect(await otherProcess(chrome).fetch(url)).toBe("Shared");
  });

  it("end by themselves, and leave not even a held tab", async () => {
    const wall = '<title>Sign in</title><h1>Sign in to continue</h1><form><input type="password"></form>';
    const { url } = await site({ "/login": wall, "/": reply(302, { location: "/login" }) });
    const script = otherProcess(chrome);
    expect(await script.fetch(url)).toBe("action_required");
    script.child.stdin.end();
    expect(await script.exited).toEqual([0, null]);
    await chrome.untilTidy();
  });
});

describe("the extension", () => {
  it("shows in health before any call", async () => {
    const web = relayClient(chrome);
    await until(async () => (await relayHealth(web))?.state === "connected");
    expect(await relayHealth(web)).toMatchObject({ available: true });
  });

  it("keeps its connection and its tabs through a long silence", async () => {
    const stalled = await stalledPage();
    const fetching = relayClient(chrome).fetch(stalled.url, { timeoutMs: 110_000 });
    await until(() => stalled.responses.length > 0);
    await sleep(LONG_MS);
    stalled.finish("Patient");
    expect(await fetching).toMatchObject({ title: "Patient" });
  });

  it("finds a new relay after a long time without one", async () => {
    await sleep(Math.max(0, idleSince + LONG_MS - performance.now()));
    const { url } = await site({ "/": article("Found") });
    expect(await relayClient(idle).fetch(url)).toMatchObject({ title: "Found" });
  });

  it("fails a call when the browser quits, and comes back with the browser", async () => {
    const stalled = await stalledPage();
    const web = relayClient(chrome);
    const failing = failure(web.fetch(stalled.url));
    await until(() => stalled.responses.length > 0);
    await chrome.quit();
    expect(await failing).toMatchObject(LOST);
    expect(await relayHealth(web)).toMatchObject({
      state: "stale",
      available: false,
      lastSeenMs: expect.any(Number),
    });

    await chrome.start();
    await until(async () => (await relayHealth(web))?.state === "connected");
    expect(await web.fetch((await site({ "/": article("Back") })).url)).toMatchObject({ title: "Back" });
  });

  it("closes the tabs that a stopped worker left", async () => {
    const stalled = await stalledPage();
    const failing = failure(relayClient(chrome).fetch(stalled.url));
    await until(() => stalled.responses.length > 0);
    await chrome.stopWorker();
    expect(await failing).toMatchObject(LOST);
    await chrome.untilTidy();
  });
});

describe("refusals", () => {
  it("ends the connection when the code is replaced, until the new one is entered", async () => {
    const { url, paths } = await site({ "/": article("Paired") });
    const web = relayClient(chrome);
    await web.fetch(url);
    const old = chrome.pairing;
    chrome.pairing = JSON.parse(await runCli(chrome, "extension", "--new-code", "--json"));
    expect(chrome.pairing.code).not.toBe(old.code);
    expect(await statusShows("refused")).toContain("Pairing code not accepted");
    expect((await failure(web.fetch(`${url}/?wrong`))).message).toContain("another pairing code");
    expect(paths).not.toContain("/?wrong");

    await chrome.pair();
    expect(await web.fetch(url)).toMatchObject({ title: "Paired" });
  });

  it("lets no web page connect", async () => {
    const { url } = await site({ "/": article("Page") });
    await relayClient(chrome).fetch(url);
    const outcome = await chrome.visit(url, (page) =>
      page.evaluate(
        (port) =>
          new Promise((resolve) => {
            const socket = new WebSocket(`ws://127.0.0.1:${port}/`);
            socket.onopen = socket.onerror = ({ type }) => resolve(type);
          }),
        chrome.port,
      ),
    );
    expect(outcome).toBe("error");
  });

  /** A relay of the test's own that lacks the code, and to which the extension is pointed. */
  async function falseRelay(onConnection: (socket: NodeSocket, origin?: string) => void) {
    const server = new WebSocketServer({ host: "127.0.0.1", port: await reservePort() });
    await once(server, "listening");
    server.on("connection", (socket, { headers }) => onConnection(socket, headers.origin));
    onTestFinished(async () => {
      server.close();
      await chrome.pair();
    });
    await chrome.pair({ url: `localhost:${server.options.port}`, code: chrome.pairing.code });
  }

  it("tells a false relay nothing and obeys none of its commands", async () => {
    const { url, paths } = await site({});
    const heard: string[] = [];
    await falseRelay((socket) => {
      socket.send(JSON.stringify({ nonce: "0".repeat(64) }));
      socket.on("message", (data) => {
        heard.push(String(data));
        socket.send(String(data));
        socket.send(JSON.stringify({ type: "command", id: 1, name: "open", args: { tab: 1 } }));
        socket.send(JSON.stringify({ type: "command", id: 2, name: "navigate", args: { tab: 1, url } }));
      });
    });
    await statusShows("refused");
    expect(heard.map((text) => Object.keys(JSON.parse(text)).join())).toEqual(heard.map(() => "nonce,proof"));
    expect(heard.join()).not.toContain(chrome.pairing.code);
    expect(paths).toEqual([]);
  });

  it("refuses a false relay that passes everything on to the true one", async () => {
    const web = relayClient(chrome);
    await web.fetch((await site({ "/": article("Page") })).url);
    await falseRelay((socket, origin) => {
      const onward = new NodeSocket(`ws://127.0.0.1:${chrome.port}`, { origin });
      for (const [from, to] of [
        [socket, onward],
        [onward, socket],
      ] as const) {
        from.on("message", (data, binary) => to.send(data, { binary }));
        from.on("close", () => to.terminate()).on("error", () => {});
      }
    });
    await statusShows("refused");
    expect(await relayHealth(web)).toMatchObject({ state: "stale" });
  });
});
