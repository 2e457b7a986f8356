import { execFile, execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { BrowserSessions, type BrowserSessionsOptions } from "searchwright/sessions";
import { expect, test } from "vitest";
import { killRenderers } from "../browser/support.js";
import { closing, failure, serve, tempDir } from "../support/resources.js";
import { crossSite, refOf, resultOf, useSessions, useSite } from "./support.js";

const site = useSite();
const web = useSessions(site);
const own = (options: BrowserSessionsOptions) =>
  closing(new BrowserSessions({ network: site.network, ...options }));

test("sessions share no cookies or storage", async () => {
  const [first, second] = await Promise.all([web.open("<p>One"), web.open("<p>Two")]);
  await first.evaluate("document.cookie = 'who=first', localStorage.who = 'first'");
  const read = "[document.cookie, localStorage.length]";
  expect([await resultOf(first, read), await resultOf(second, read)]).toEqual([
    ["who=first", 1],
    ["", 0],
  ]);
  expect(web.sessions.get(first.id)).toBe(first);
});

test("calls run in order, and an abort rejects with its reason without disturbing the rest", async () => {
  const session = await web.open("<script>var order = []</script>");
  const push = (n: number, ms: number, signal?: AbortSignal) =>
    session.evaluate(`new Promise((done) => setTimeout(done, ${ms})).then(() => order.push(${n}))`, {
      signal,
    });
  const stop = new AbortController();
  const calls = [push(1, 300), failure(push(2, 0, stop.signal)), push(3, 0)];
  stop.abort("no longer wanted");
  expect((await Promise.all(calls))[1]).toBe("no longer wanted");
  expect(await resultOf(session, "order")).toEqual([1, 3]);
});

test("the cap holds under concurrent starts, and idle sessions make room", async () => {
  const sessions = own({ maxSessions: 2, idleTimeoutMs: 1500 });
  const start = async () => {
    const session = await sessions.start();
    // A call that outlasts the idle time keeps its session.
    await session.waitFor({ timeMs: 2000 });
    return session;
  };
  const started = await Promise.allSettled([start(), start(), start()]);
  const open = started.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
  expect(open).toHaveLength(2);
  expect(started[2]).toMatchObject({ reason: { code: "rate_limited" } });
  await sleep(2000);
  for (const session of open) {
    expect(() => sessions.get(session.id)).toThrow(/expired.*browser_start_session/);
    expect(await failure(session.snapshot())).toMatchObject({ code: "session_expired" });
  }
  const waiting = failure((await sessions.start()).waitFor({ timeMs: 60_000 }));
  await sessions.close();
  expect([await waiting, await failure(sessions.start())]).toMatchObject([
    { code: "closed" },
    { code: "closed" },
  ]);
});

test("an endless loop harms only its session, which recovers with its cookies", async () => {
  const [stuck, other] = await Promise.all([web.open("<p>Stuck"), web.open("<p>Fine")]);
  await stuck.evaluate("document.cookie = 'kept=1'");
  const looping = failure(stuck.evaluate("() => { for (;;); }", { timeoutMs: 2000 }));
  expect((await other.snapshot()).content).toContain("Fine");
  expect(await looping).toMatchObject({ code: "timeout" });
  expect((await stuck.snapshot()).content).toContain("Stuck");

  await failure(stuck.evaluate("() => { setInterval(() => { for (;;); }); for (;;); }", { timeoutMs: 1000 }));
  expect(await stuck.navigate(site.add("<title>New</title>"))).toMatchObject({ title: "New" });
  expect(await resultOf(stuck, "document.cookie")).toBe("kept=1");

  await failure(
    stuck.navigate(
      site.add(() => {}),
      { timeoutMs: 3000 },
    ),
  );
  expect((await stuck.snapshot()).title).toBe("New");
});

test("a hung frame leaves the rest of the snapshot", async () => {
  let isHung = false;
  const report = crossSite(
    site.add((_, response) => {
      isHung = true;
      response.end();
    }),
  );
  const hang = `const x = new XMLHttpRequest(); x.open("GET", "${report}", false); x.send(); for (;;);`;
  const frame = crossSite(site.add(`<script>onmessage = () => { ${hang} }</script>`));
  const session = await web.open(`<p>Outer</p><iframe src="${frame}"></iframe>`);
  await session.evaluate("frames[0].postMessage(0, '*')");
  await expect.poll(() => isHung).toBe(true);
  expect((await session.snapshot()).content).toBe("- text: Outer\n- iframe [not loaded]");
});

/** The browser that was started with `marker`. */
function browserWith(marker: string) {
  const rows = execFileSync("ps", ["-Awwo", "pgid=,args="], { encoding: "utf8" }).split("\n");
  return Number.parseInt(rows.find((row) => row.includes(marker)) ?? "", 10);
}

test("a crashed page loads again, and after a browser crash a new session works", async ({ skip }) => {
  if (process.platform === "win32") skip("needs ps");
  const marker = `--test-marker=${randomUUID()}`;
  const sessions = own({ args: [marker], maxSessions: 1 });
  const session = await sessions.start();
  const url = site.add("<title>Alive</title>");
  await session.navigate(url);
  const reaped = killRenderers(browserWith(marker));
  expect((await failure(session.waitFor({ timeMs: 30_000 }))).message).toMatch(/crashed.*browser_navigate/);
  await reaped;
  expect((await session.navigate(url)).title).toBe("Alive");

  const running = failure(session.evaluate("new Promise(() => {})"));
  await sleep(200);
  process.kill(browserWith(marker), "SIGKILL");
  expect((await running).message).toMatch(/crashed.*browser_start_session/);
  expect(() => sessions.get(session.id)).toThrow("browser_start_session");
  expect((await (await sessions.start()).navigate(url)).title).toBe("Alive");
});

test("no way of loading gets past the address guard", async () => {
  const denied = await serve((_, response) => response.end("private"));
  const redirect = site.add((_, response) => response.writeHead(302, { location: denied.url }).end());
  const session = await web.open(`<a href="${denied.url}">Inside</a><img src="${denied.url}/image">`);
  await session.evaluate(`fetch("${denied.url}").catch(() => {}), void open("${denied.url}")`);
  await expect.poll(async () => (await session.networkRequests())[0]?.failure).toContain("Refused");
  const link = await refOf(session, "Inside");
  const attempts = [
    session.navigate(denied.url),
    session.newTab(denied.url),
    session.click(link),
    session.navigate(redirect),
  ];
  for (const error of await Promise.all(attempts.map(failure)))
    expect(error).toMatchObject({ code: "address_refused" });
  expect((await session.navigate(site.add("<title>Fine</title>"))).title).toBe("Fine");
  expect(denied.paths).toEqual([]);
});

test("only http and https pages load", async () => {
  const file = new URL(import.meta.url).href;
  const session = await web.open(`<a href="${file}">File</a>`);
  const { url } = await session.snapshot();
  for (const other of [file, "chrome://version", "data:text/html,x", "javascript:1", `view-source:${url}`]) {
    expect(await failure(session.navigate(other))).toMatchObject({ code: "address_refused" });
    expect(await failure(session.newTab(other))).toMatchObject({ code: "address_refused" });
  }
  expect(await failure(session.click(await refOf(session, "File")))).toMatchObject({
    code: "address_refused",
  });
  const blob = "URL.createObjectURL(new Blob(['x'], { type: 'text/html' }))";
  for (const other of [`"${file}"`, "'chrome://version'", "'data:text/html,x'", blob]) {
    await session.evaluate(`void (location.href = ${other})`);
    await session.evaluate(`void open(${other})`);
  }
  const others = async () => (await session.tabs()).filter((tab) => !/^(about:blank|http:)/.test(tab.url));
  await expect.poll(others, { timeout: 20_000 }).toEqual([]);
  expect((await session.tabs())[0]?.url).toBe(url);
});

test("a script that never closes ends by itself, and neither it nor a download leaves a file", async () => {
  const download = site.add((_, response) =>
    response.writeHead(200, { "content-disposition": "attachment" }).end("x"),
  );
  const script = `
    const { BrowserSessions } = require("searchwright/sessions");
    (async () => {
      const session = await new BrowserSessions({ network: ${JSON.stringify(site.network)} }).start();
      await session.navigate("${site.add(`<a href="${download}">Get</a><script>throw new Error("oops")</script>`)}");
      const { content } = await session.snapshot();
      const { notes } = await session.click("e1");
      const { result } = await session.evaluate("1 + 1");
      const code = await session.navigate("${download}").catch((error) => error.code);
      console.log(JSON.stringify({ content, notes, result, code, logged: (await session.consoleMessages()).length }));
    })();`;
  const dir = tempDir();
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["-e", script], {
    env: { ...process.env, TMPDIR: dir },
  });
  expect(JSON.parse(stdout)).toEqual({
    content: '- link "Get" [ref=e1]',
    notes: [expect.stringContaining("download was refused")],
    result: 2,
    code: "unsupported_content",
    logged: 1,
  });
  expect([stderr, readdirSync(dir)]).toEqual(["", []]);
});

test("bad options fail at construction, and a missing browser frees its place", async () => {
  expect(() => own({ maxSessions: 0 })).toThrow("maxSessions must be at least 1");
  expect(() => own({ args: ["--no-proxy-server"] })).toThrow("cannot set the proxy");
  const sessions = own({ executablePath: "/no/such/browser", maxSessions: 1 });
  for (const _ of [1, 2])
    expect(await failure(sessions.start())).toMatchObject({ code: "browser_unavailable" });
});
