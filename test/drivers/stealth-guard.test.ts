import { createSocket } from "node:dgram";
import { once } from "node:events";
import { stealth } from "searchwright";
import { describe, expect, it, onTestFinished } from "vitest";
import { sleep } from "../../src/core/util/time.js";
import { ownDriver, PATIENCE } from "../browser/support.js";
import { guardFor, NEVER, reply, sharedDriver, site } from "../support/driver-contract.js";
import { failure } from "../support/resources.js";

const { open, visit } = sharedDriver(() => stealth());
const SCRIPT = { "content-type": "text/javascript" };

/** A server that records requests of every kind. */
async function target() {
  const server = await site({});
  server.server.on("upgrade", (request, socket) => {
    server.paths.push(request.url ?? "");
    socket.destroy();
  });
  return server;
}

const WAYS = [
  "image",
  "script",
  "style",
  "frame",
  "fetch",
  "name",
  "redirect",
  "beacon",
  "events",
  "socket",
  "worker",
  "shared",
  "service",
  "inner",
  "nested",
  "prefetch",
  "form",
];

/** A site whose page tries each of `WAYS` to reach `to`. */
function prying(to: { url: string; port: number }) {
  const page = `<img src="${to.url}/image"><script async src="${to.url}/script"></script>
    <link rel="stylesheet" href="${to.url}/style"><link rel="prefetch" href="${to.url}/prefetch">
    <iframe src="${to.url}/frame"></iframe><iframe name="foreign"></iframe><iframe name="sink"></iframe>
    <form action="${to.url}/form" method="post" target="sink"></form>
    <script>
      frames.foreign.location = "http://localhost:" + location.port + "/foreign";
      document.forms[0].submit();
      for (const url of ["${to.url}/fetch", "http://localhost:${to.port}/name", "/away"]) fetch(url, { mode: "no-cors" });
      navigator.sendBeacon("${to.url}/beacon");
      new EventSource("${to.url}/events");
      new WebSocket("ws://127.0.0.1:${to.port}/socket");
      new Worker("/code?worker");
      new SharedWorker("/code?shared");
      navigator.serviceWorker.register("/code?service");
    </script>`;
  const attempt = (way: string) =>
    `fetch("${to.url}/${way}", { mode: "no-cors" }).catch(() => {}).then(() => fetch("/tried/${way}"))`;
  return site({
    "/": page,
    "/away": reply(302, { location: `${to.url}/redirect` }),
    "/foreign": `<iframe src="${to.url}/nested"></iframe><script>${attempt("inner")}</script>`,
    "/code": (request, response) =>
      response.writeHead(200, SCRIPT).end(attempt(request.url?.split("?")[1] ?? "")),
  });
}

async function pry(
  to: { url: string; port: number },
  { allowed = [] as { port: number }[], workers = 4 } = {},
) {
  const server = await prying(to);
  const tab = await open(guardFor(server, ...allowed));
  tab.hold?.();
  await tab.navigate(server.url, NEVER);
  await expect
    .poll(() => server.paths.filter((path) => path.startsWith("/tried")), PATIENCE)
    .toHaveLength(workers);
  await sleep(300);
}

describe("a page's ways to another port", () => {
  it("all work where the guard allows them", async () => {
    const allowed = await target();
    await pry(allowed, { allowed: [allowed] });
    await expect.poll(() => WAYS.filter((way) => !allowed.paths.includes(`/${way}`)), PATIENCE).toEqual([]);
  });

  it("all fail where it does not", async () => {
    const denied = await target();
    let connections = 0;
    denied.server.on("connection", () => connections++);
    await pry(denied);
    expect(connections).toBe(0);
  });

  it("all fail while another tab may use that port, and has", async () => {
    const denied = await target();
    const other = await open(guardFor(denied), "search");
    await other.navigate(`${denied.url}/own`, NEVER);
    // Shared and service workers belong to no tab, so here they may not even report back.
    await pry(denied, { workers: 2 });
    expect(denied.paths.filter((path) => !/own|favicon/.test(path))).toEqual([]);
  });

  it("include no WebRTC", async () => {
    const socket = createSocket("udp4").bind(0, "127.0.0.1");
    onTestFinished(() => void socket.close());
    await once(socket, "listening");
    let packets = 0;
    socket.on("message", () => packets++);
    const { tab, url, paths } = await visit({
      "/": `<script>
        const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:${socket.address().port}" }] });
        peer.createDataChannel("x");
        peer.setLocalDescription().then(() => setTimeout(() => fetch("/tried"), 500));
      </script>`,
    });
    await tab.navigate(url, NEVER);
    await expect.poll(() => paths, PATIENCE).toContain("/tried");
    expect(packets).toBe(0);
  });
});

it.each([
  ["a meta tag", (url: string) => `<meta http-equiv="refresh" content="0;url=${url}">`],
  ["a script", (url: string) => `<script>location = "${url}"</script>`],
  ["a late script", (url: string) => `<script>setTimeout(() => (location = "${url}"), 300)</script>`],
])("refuses a page that %s sends to an address that only another tab may reach", async (_name, page) => {
  const denied = await target();
  await open(guardFor(denied), "search");
  const { tab, url } = await visit({ "/": page(denied.url) });
  const reading = tab
    .navigate(url, NEVER)
    .then(() => tab.settle?.({ ...NEVER, timeoutMs: 20_000 }))
    .then(() => tab.read(NEVER));
  expect(await failure(reading)).toMatchObject({ code: "address_refused" });
  expect(denied.paths).toEqual([]);
});

it.each(["search", "fetch"] as const)(
  "never lets the page of a finished %s act under the next call's guard",
  async (purpose) => {
    const next = await target();
    const { tab, url } = await visit(
      {
        "/": `<script>
        const reach = () => { navigator.sendBeacon("${next.url}/stale"); new WebSocket("ws://127.0.0.1:${next.port}/stale"); };
        setInterval(reach, 20);
        onpagehide = reach;
      </script>`,
      },
      purpose,
    );
    await tab.navigate(url, NEVER);
    await tab.read(NEVER);
    await tab.close();
    await (await open(guardFor(next))).navigate(`${next.url}/own`, NEVER);
    await sleep(200);
    expect(next.paths).not.toContain("/stale");
  },
);

it("sends no description of a page's forms to the autofill server", async () => {
  const fields = ["name", "email", "address"].map((name) => `<input name="${name}">`);
  const form = `<form>${fields.join("")}<input type="password" name="secret"></form>`;
  /** Loads the form in a browser whose autofill server is the page's own, and lists that server's requests. */
  const loadForm = async (...args: string[]) => {
    const server = await site({ "/": form });
    const { open } = ownDriver(server, { args: [`--autofill-server-url=${server.url}/autofill/`, ...args] });
    await (await open()).navigate(server.url, NEVER);
    expect(server.paths).toContain("/");
    return () => server.paths.filter((path) => /autofill|\/v1\/pages/.test(path));
  };
  const ours = await loadForm();
  // The control starts later and has the feature on, because this flag replaces our list.
  const control = await loadForm("--disable-features=HttpsUpgrades");
  await expect.poll(control, PATIENCE).not.toEqual([]);
  expect(ours()).toEqual([]);
});
