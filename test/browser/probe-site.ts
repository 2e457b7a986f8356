import type { IncomingMessage } from "node:http";
import { gzipSync } from "node:zlib";
import { vi } from "vitest";
import { HTML, reply, site } from "../support/driver-contract.js";
import { PATIENCE } from "./support.js";

const SCRIPT = { "content-type": "text/javascript" };

/** Runs in the page, in a cross-site frame and in a worker. */
const IDENTITY = `async function identity() {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl");
  const renderer = gl && gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL);
  const { userAgent, languages, platform, hardwareConcurrency, deviceMemory } = navigator;
  const hints = await navigator.userAgentData.getHighEntropyValues(
    ["architecture", "bitness", "fullVersionList", "platformVersion", "uaFullVersion"]);
  return {
    userAgent, languages, platform, hardwareConcurrency, deviceMemory, hints,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    webGl: renderer && renderer.replace(/, OpenGL.*/, ""),
  };
}`;

const MEDIA = [
  "prefers-color-scheme: dark",
  "prefers-reduced-motion: reduce",
  "prefers-contrast: more",
  "forced-colors: active",
  "hover: hover",
  "pointer: fine",
];

const PAGE = `<!doctype html><html><body style="height:9000px;margin:0">
<a href="/link" style="display:block;height:300px">A result</a>
<img src="/image"><script src="/script"></script>
<script>
${IDENTITY}
(async () => {
  const globals = Object.getOwnPropertyNames(window).filter((key) => /^(__|cdc_)/.test(key));
  const isPlaywrights = (key) => /^__(pwInitScripts|playwright_builtins__)$/.test(key);
  const { hasBeenActive } = navigator.userActivation;
  let isInspected = false;
  console.debug(Object.create(new Proxy({}, { ownKeys: () => ((isInspected = true), []) })));
  let readsErrors = false;
  dispatchEvent(new ErrorEvent("error", { error: { toString: () => ((readsErrors = true), "") } }));
  const frame = Object.assign(document.createElement("iframe"), { src: "//localhost:" + location.port + "/frame" });
  const messageTo = (target) => new Promise((resolve) => (target.onmessage = ({ data }) => resolve(data)));
  document.body.append(frame);
  const [inFrame, inWorker] = await Promise.all([messageTo(window), messageTo(new Worker("/worker"))]);
  // The window's size may reach a new page a moment late.
  for (let tries = 0; tries < 20 && outerHeight <= innerHeight; tries++) await new Promise((go) => setTimeout(go, 100));
  const [timing] = performance.getEntriesByType("navigation");
  const gl = new OffscreenCanvas(1, 1).getContext("webgl");
  const values = {
    ...(await identity()), inFrame, inWorker, isInspected, readsErrors,
    __pwInitScripts: globals.some(isPlaywrights),
    otherGlobals: globals.filter((key) => !isPlaywrights(key)),
    "navigator.webdriver": navigator.webdriver,
    "navigator.userActivation": hasBeenActive,
    "window.open()": Boolean(window.open("about:blank")),
    "keyboard.getLayoutMap()": (await navigator.keyboard.getLayoutMap()).size,
    UNMASKED_RENDERER_WEBGL: gl && gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL),
    nextHopProtocol: timing.nextHopProtocol,
    encodedBodySize: timing.encodedBodySize < timing.decodedBodySize,
    media: ${JSON.stringify(MEDIA)}.filter((query) => matchMedia("(" + query + ")").matches),
    screen: [screen.width, screen.height, screen.colorDepth, devicePixelRatio],
    outerHeight: outerHeight - innerHeight,
    scrollbar: innerWidth - document.documentElement.clientWidth,
    visibilityState: document.visibilityState,
    plugins: [...navigator.plugins].map(({ name }) => name),
    chrome: Object.keys(window.chrome || {}),
    notifications: [Notification.permission, (await navigator.permissions.query({ name: "notifications" })).state],
  };
  fetch("/report", { method: "POST", body: JSON.stringify(values) });
})();
</script></body></html>`;

const FRAME = `<script>${IDENTITY}
let storage = "works";
try { localStorage.setItem("key", "value"); } catch (error) { storage = error.name; }
identity().then((values) => parent.postMessage({ ...values, storage }, "*"));
</script>`;

/** What one browser showed: values by name, and each request's headers in order, as "headers of /path". */
export type Observations = Record<string, unknown>;

/** A page that reports what it can see of its browser, on a server that records how it was asked. */
export async function probeSite() {
  let seen: Observations = {};
  let report: Observations | undefined;
  const server = await site({
    "/": reply(
      200,
      { ...HTML, "content-encoding": "gzip", "set-cookie": "id=1; SameSite=Strict" },
      gzipSync(PAGE),
    ),
    "/frame": FRAME,
    "/script": reply(200, SCRIPT, ""),
    "/worker": reply(200, SCRIPT, `${IDENTITY} identity().then((values) => postMessage(values))`),
    "/link": reply(204, {}),
    "/report": async (request, response) => {
      report = JSON.parse(Buffer.concat(await request.toArray()).toString());
      response.end();
    },
  });
  server.server.on("request", ({ url, rawHeaders }: IncomingMessage) => {
    const lines = rawHeaders.flatMap((name, index) => (index % 2 ? [] : `${name}: ${rawHeaders[index + 1]}`));
    if (url !== "/favicon.ico")
      seen[`headers of ${url}`] = lines.filter((line) => !/^content-length/i.test(line));
  });
  return {
    ...server,
    /** Waits for the page's report, has its link followed, and gives all that was seen since the last call. */
    async observe(followLink: () => Promise<unknown>): Promise<Observations> {
      await vi.waitUntil(() => report && seen["headers of /image"], PATIENCE);
      await followLink();
      await vi.waitUntil(() => seen["headers of /link"], PATIENCE);
      const all = { ...report, ...seen };
      [seen, report] = [{}, undefined];
      return all;
    },
  };
}
