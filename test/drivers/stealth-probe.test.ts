import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { OpenOptions, StealthOptions } from "searchwright";
import { BrowserSessions } from "searchwright/sessions";
import { expect, it } from "vitest";
import { WebSocket } from "ws";
import { findBrowser } from "../../src/browser/find.js";
import { type Observations, probeSite } from "../browser/probe-site.js";
import { OFFLINE, ownDriver, withDisplay } from "../browser/support.js";
import { NEVER } from "../support/driver-contract.js";
import { reservePort } from "../support/ports.js";
import { closing, LOOPBACK, tempDir } from "../support/resources.js";

type Probe = Awaited<ReturnType<typeof probeSite>>;

/** Stands for a desktop with a GPU, dark mode and reduced motion, in every browser of this test. */
const DESKTOP = ["--ignore-gpu-blocklist", "--force-dark-mode", "--force-prefers-reduced-motion"];

/** Chromium on a display, with no DevTools client until the page has reported. One then clicks the link. */
async function inPlainChromium(probe: Probe): Promise<Observations> {
  // Port 0 would set navigator.webdriver.
  const port = await reservePort();
  const flags = [
    ...[`--user-data-dir=${tempDir()}`, `--remote-debugging-port=${port}`, "--window-size=1280,900"],
    // Root cannot have the sandbox, and --test-type hides the warning bar about that.
    ...["--no-sandbox", "--test-type", "--no-first-run", "--password-store=basic", "--ozone-platform=x11"],
    // Otherwise a click that comes before the page's first frame is dropped.
    "--allow-pre-commit-input",
  ];
  const child = spawn(await findBrowser(), [...flags, ...OFFLINE, ...DESKTOP, probe.url], {
    stdio: "ignore",
  });
  const exited = once(child, "exit");
  try {
    return await probe.observe(async () => {
      const targets: Record<string, string>[] = await (await fetch(`http://127.0.0.1:${port}/json`)).json();
      const tab = targets.find(({ url }) => url === `${probe.url}/`);
      const socket = closing(new WebSocket(tab?.webSocketDebuggerUrl ?? ""));
      await once(socket, "open");
      for (const [id, type] of ["mousePressed", "mouseReleased"].entries()) {
        const params = { type, x: 50, y: 150, button: "left", clickCount: 1 };
        socket.send(JSON.stringify({ id, method: "Input.dispatchMouseEvent", params }));
        await once(socket, "message");
      }
    });
  } finally {
    child.kill("SIGINT");
    await exited;
  }
}

async function inDriver(probe: Probe, purpose: OpenOptions["purpose"], options: StealthOptions = {}) {
  const { driver, open } = ownDriver(probe, { ...options, args: DESKTOP });
  const tab = await open(purpose);
  await tab.navigate(probe.url, NEVER);
  // A fetch loads images only once somebody looks at the page.
  tab.hold?.();
  return probe.observe(async () => tab.request?.(`${probe.url}/link`, NEVER)).finally(() => driver.close());
}

async function inSession(probe: Probe) {
  const network = { ...LOOPBACK, allowPrivate: [probe.host, `localhost:${probe.port}`] };
  const session = await closing(new BrowserSessions({ network, args: DESKTOP })).start();
  await session.navigate(probe.url);
  return probe.observe(() => session.click("a"));
}

/** The names in backticks in those rows of the docs' table of differences that apply to one of `places`. */
function documentedFor(...places: string[]): string[] {
  const docs = readFileSync(new URL("../../docs/browser.md", import.meta.url), "utf8");
  const section = docs.split(/^#+ /m).find((text) => text.startsWith("What pages can still detect")) ?? "";
  return [...section.matchAll(/^\| (.+?) \| (.+?) \|/gm)]
    .filter(([, where = ""]) => where.split(", ").some((place) => ["All", ...places].includes(place)))
    .flatMap(([, , what = ""]) => [...what.matchAll(/`(.+?)`/g)].map(([, name = ""]) => name));
}

it("differs from plain Chromium only as the docs say", { timeout: 240_000 }, async (context) => {
  await withDisplay(context);
  const probe = await probeSite();
  const plain = await inPlainChromium(probe);
  expect(plain).toMatchObject({
    "navigator.webdriver": false,
    inFrame: { storage: "works" },
    media: expect.arrayContaining(["prefers-color-scheme: dark", "prefers-reduced-motion: reduce"]),
    "headers of /link": expect.arrayContaining(["Sec-Fetch-Mode: navigate", "Sec-Fetch-User: ?1"]),
  });

  const compare = (observed: Observations, ...places: string[]) => {
    const documented = documentedFor(...places);
    const undocumented = (all: Observations) =>
      Object.fromEntries(Object.entries(all).filter(([name]) => !documented.includes(name)));
    expect.soft(undocumented(observed), places.join(", ")).toEqual(undocumented(plain));
  };
  compare(await inDriver(probe, "search"), "Hidden");
  compare(await inDriver(probe, "fetch"), "Hidden", "Fetch");
  compare(await inDriver(probe, "search", { display: "visible" }), "Visible");
  compare(await inDriver(probe, "search", { backend: "rebrowser" }), "Hidden", "rebrowser");
  compare(await inSession(probe), "Hidden", "Sessions");
});
