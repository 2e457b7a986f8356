import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { startMockEngine } from "searchwright/testing";
import { describe, expect, test } from "vitest";
import { version } from "../../package.json";
import { withDisplay } from "../browser/support.js";
import { mockFlags, NO_TERMINAL, runCli, startCli, tempFile } from "../support/cli.js";
import { reservePort } from "../support/ports.js";
import { closing, serve, tempDir } from "../support/resources.js";

const startMock = async (...options: Parameters<typeof startMockEngine>) =>
  closing(await startMockEngine(...options));
const urlsOf = (rows: { url: string }[]) => rows.map(({ url }) => url);

/** A site with one page, and the arguments that fetch it with no browser. */
async function siteWith(type: string, body: string) {
  const site = await serve((_, response) => response.setHeader("content-type", type).end(body));
  return ["fetch", site.host, "--driver", "http", "--allow-private", site.host];
}

describe("usage", () => {
  test("--version and --help", async () => {
    expect(await runCli(["--version"])).toMatchObject({ code: 0, stdout: `${version}\n` });
    expect(await runCli(["--help"])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/fetch[\s\S]+doctor/),
    });
    expect((await runCli(["--demo", "fetch", "-h"])).stdout).toContain("searchwright fetch URL");
    expect((await runCli([])).code).toBe(2);
  });

  test("a command's help leaves out the settings that do not affect it, and they are still accepted", async () => {
    const { stdout } = await runCli(["crawl", "--help"]);
    expect(stdout).toContain("--host-gap-ms");
    expect(stdout).not.toContain("--routing");
    const fetch = await siteWith("text/plain", "Tides");
    expect((await runCli([...fetch, "--routing", "ordered"])).json.content).toBe("Tides");
  });

  test.each([
    [[" "], /query is blank/],
    [["x".repeat(3000)], /2000/],
    [["raft", "--limt", "3"], /Did you mean "--limit"/],
    [["raft", "--engine", "gogle"], /Did you mean "google"/],
    [["raft", "--config", "nowhere.json"], /nowhere.json: there is no such file/],
    [["fetch"], /takes one argument/],
    [["--demo", "fetch", "example.com", "--driver", "atuo"], /or "auto"; got "atuo"/],
    [["--demo", "fetch", "example.com", "--pages", "x"], /invalid_input: --pages must be/],
    [["--demo", "map", "example.com", "--include-paths", "docs"], /invalid_input: --include-paths must/],
    [["raft", "--redis-url", "redis://:100%@127.0.0.1:1"], /%25/],
    [["raft", "--port", "1", "--token", "two\nlines"], /printable ASCII/],
    [["install", "node"], /searchwright search "install node"/],
  ])("mistake %# exits 2 with a JSON error", async (args, message) => {
    const { code, json, stderr } = await runCli(args);
    expect([code, json.error.code]).toEqual([2, "invalid_input"]);
    expect(stderr).toMatch(message);
  });

  test("a wrong option of an engine names the file", async () => {
    const config = tempFile("mine.json", '{ "engines": [{ "name": "bing", "baseURL": "x" }] }');
    expect((await runCli(["raft", "--config", config])).stderr).toMatch(
      /mine.json: .*Did you mean "baseUrl"/,
    );
  });

  test("a browser that cannot start exits 1", async () => {
    const { code, json } = await runCli(["--demo", "raft", "--executable-path", join(tempDir(), "none")]);
    expect([code, json.error.code]).toEqual([1, "browser_unavailable"]);
    expect(json.error.message).toContain("Correct --executable-path");
  });

  test("a Redis that cannot be reached exits 1, without its password", async () => {
    const port = await reservePort();
    const { code, stderr, json } = await runCli([
      "raft",
      "--redis-url",
      `redis://:hunter2@127.0.0.1:${port}`,
    ]);
    expect([code, json.error.code]).toEqual([1, "store_unavailable"]);
    expect(stderr).not.toContain("hunter2");
  });
});

describe("search", () => {
  test("--demo says that it is made up, ignores the working directory and leaves nothing", async () => {
    const [cwd, temp, state] = [tempDir(), tempDir(), tempDir()];
    writeFileSync(join(cwd, ".env"), "SEARCHWRIGHT_ENGINES=wrong");
    const env = { TMPDIR: temp, TEMP: temp, SEARCHWRIGHT_STATE_DIR: state };
    const { code, json, stderr } = await runCli(["--demo", "raft", "vs", "paxos", "--read", "-n", "2"], {
      cwd,
      env,
    });
    expect(code).toBe(0);
    expect(json).toMatchObject({ query: "raft vs paxos", engine: "google", warnings: [{ code: "demo" }] });
    expect(json.results[1].page.content).toContain("raft vs paxos");
    expect(stderr).toContain("made up");
    expect([...readdirSync(temp), ...readdirSync(state)]).toEqual([]);
  });

  test("flags reach the engine, and a failover is told on stderr", async () => {
    const mock = await startMock();
    mock.setMode("google", "blocked");
    const flags = ["--engines", "google,bing", "--limit", "12", "--safe-search", "strict"];
    const { json, stderr } = await runCli(["search", "raft", ...flags, ...mockFlags(mock)]);
    expect(urlsOf(json.results)).toEqual(urlsOf(mock.resultsFor("raft").slice(0, 12)));
    expect(mock.searches("google")[0]?.params.safe).toBe("active");
    expect(stderr).toContain("google: blocked");
  });

  test("a challenge with no terminal fails, and offers nothing that died with the process", async () => {
    const mock = await startMock();
    mock.setMode("bing", "challenge");
    const { code, json, stdout, stderr } = await runCli(["raft", "-e", "bing", ...mockFlags(mock)]);
    expect([code, json.error.code]).toEqual([2, "action_required"]);
    expect(stderr).toContain("Clear it, then search again: searchwright login bing");
    expect(stderr).not.toContain("Run this again");
    expect(stdout + stderr).not.toMatch(/solveUrl|resumeToken|\/solve\//);
  });

  test("reveal with no display fails without sending the person anywhere", async ({ skip }) => {
    if (process.platform !== "linux") skip("only Linux can be without a display");
    const mock = await startMock();
    mock.setMode("google", "challenge");
    const args = ["raft", "-e", "google", "--captcha", "reveal", ...mockFlags(mock)];
    const { code, json, stderr } = await runCli(args, { env: { DISPLAY: "", WAYLAND_DISPLAY: "" } });
    expect([code, json.error.code]).toEqual([1, "browser_unavailable"]);
    expect(stderr).not.toMatch(/Waiting for you|\/solve\//);
  });

  test("reveal with a display sends the person to the window", async (context) => {
    await withDisplay(context);
    const mock = await startMock();
    mock.setMode("bing", "challenge");
    const cli = startCli(["raft", "-e", "bing", "--captcha", "reveal", ...mockFlags(mock)]);
    await cli.until(/Look in the browser's window[\s\S]+Waiting for you/);
    mock.solve("bing");
    const { code, stderr } = await cli.done;
    expect([code, stderr.match(/Waiting for you/g)?.length]).toEqual([0, 1]);
  });

  test.for([
    ["--wait", ["--wait"], undefined],
    ["a terminal", [], 60],
  ] as const)("with %s it waits for the person", async ([, flags, terminal], { skip }) => {
    if (terminal && NO_TERMINAL) skip(NO_TERMINAL);
    const mock = await startMock();
    mock.setMode("bing", "challenge");
    const cli = startCli(["raft", "-e", "bing", ...flags, ...mockFlags(mock)], { terminal });
    const [solveUrl] = await cli.until(/http:\/\/127\.0\.0\.1:\d+\/solve\/[\w-]+\/?/);
    expect((await fetch(solveUrl)).status).toBe(200);
    mock.solve("bing");
    const { code, stdout } = await cli.done;
    expect(code).toBe(0);
    expect(stdout).toContain(mock.resultsFor("raft")[0]?.url);
    expect(stdout.includes("10 results from bing")).toBe(Boolean(terminal));
  });
});

describe("fetch", () => {
  test("takes --driver auto, and with --max-age a later run finds the page", async () => {
    const args = [...(await siteWith("text/plain", "Some words.")).with(3, "auto"), "--max-age", "600"];
    const env = { SEARCHWRIGHT_STATE_DIR: tempDir() };
    expect((await runCli(args, { env })).json).toMatchObject({ driver: "http", content: "Some words." });
    expect((await runCli(args, { env })).json).toMatchObject({ driver: "http", cached: true });
  });

  test("says how to get the rest, in place of a cursor", async () => {
    const args = await siteWith("text/plain", "A line of some words.\n\n".repeat(20_000));
    const { json } = await runCli([...args, "--max-tokens", "100"]);
    expect([json.truncated, json.nextCursor]).toEqual([true, undefined]);
    const [, enough = ""] = /--max-tokens (\d+)/.exec(json.warnings[0].message) ?? [];
    const whole = await runCli([...args, "--max-tokens", enough]);
    expect([whole.json.truncated, whole.json.content.match(/words/g).length]).toEqual([undefined, 20_000]);
  });

  test("is quiet when its reader goes", async () => {
    const cli = startCli([
      ...(await siteWith("text/plain", "word ".repeat(200_000))),
      "--max-tokens",
      "900000",
    ]);
    cli.child.stdout.once("data", () => cli.child.stdout.destroy());
    expect(await cli.done).toMatchObject({ code: 0, stderr: "" });
  });

  test("lets a page send no escapes", async () => {
    const args = await siteWith(
      "text/plain; charset=utf-8",
      `${"Plain words. ".repeat(50)}a\x1b[2J\u009b1m\u202eb`,
    );
    for (const format of ["--json", "--no-json"]) {
      const { stdout } = await runCli([...args, format]);
      expect(stdout).toContain("Plain words");
      expect([..."\x1b\u009b\u202e"].filter((control) => stdout.includes(control))).toEqual([]);
    }
  });

  test("Ctrl-C keeps the cookies", async ({ skip }) => {
    if (process.platform === "win32") skip("Windows cannot send a child Ctrl-C");
    const site = await serve(({ url, headers }, response) => {
      if (url === "/set")
        response.writeHead(302, { "set-cookie": "kept=yes; Max-Age=600", location: "/hang" }).end();
      else if (url !== "/hang")
        response.setHeader("content-type", "text/plain").end(`Cookies: ${headers.cookie}`);
    });
    const env = { SEARCHWRIGHT_STATE_DIR: tempDir(), SEARCHWRIGHT_ALLOW_PRIVATE: site.host };
    const cli = startCli(["fetch", `${site.url}/set`], { env });
    await expect.poll(() => site.paths, { timeout: 60_000 }).toContain("/hang");
    cli.child.kill("SIGINT");
    expect(await cli.done).toMatchObject({ code: 130, stdout: "", stderr: "" });
    expect((await runCli(["fetch", `${site.url}/echo`], { env })).json.content).toContain("kept=yes");
  });
});

describe("parse", () => {
  test("recognises the engine, in a plain, packed or piped page", async () => {
    const mock = await startMock();
    const url = `${mock.baseUrls.bing}/search?q=raft`;
    const html = await (await fetch(url)).text();
    const utf16 = Buffer.from(`\uFEFF${html}`, "utf16le");
    for (const file of [tempFile("a.html", utf16), tempFile("a.gz", gzipSync(html)), "-"]) {
      const { json } = await runCli(["parse", file, "--url", url], { input: html });
      expect(json).toMatchObject({ engine: "bing", kind: "results" });
      expect(urlsOf(json.results)).toEqual(urlsOf(mock.resultsFor("raft").slice(0, 10)));
    }
  });

  test.each([
    ["bing", "/search?q=raft"],
    ["duckduckgo", "/html/?q=raft"],
    ["google", "/search?q=raft"],
  ] as const)("without --url, each link of %s is the real one or is marked", async (engine, path) => {
    const mock = await startMock({ google: { layout: "basic", links: "url" } });
    const served = await (await fetch(mock.baseUrls[engine] + path)).text();
    // A browser makes links absolute when it saves a page.
    const html = served.replace(/href="\/(?!\/)/g, `href="${mock.baseUrls[engine]}/`);
    const { results } = (await runCli(["parse", "-"], { input: html })).json;
    const real = urlsOf(mock.resultsFor("raft"));
    expect(results).toHaveLength(10);
    expect(results.filter(({ url, unresolved }) => real.includes(url) === Boolean(unresolved))).toEqual([]);
  });

  test("fails on a page that no engine knows", async () => {
    const { code, json } = await runCli(["parse", tempFile("a.html", "<h1>A diary</h1><p>Dear diary</p>")]);
    expect([code, json]).toEqual([2, { kind: "unknown", results: [] }]);
  });
});

test("extension prints text in a pipe, with or without --no-json", async () => {
  for (const flags of [[], ["--no-json"]]) {
    const { code, stdout } = await runCli(["extension", ...flags]);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/^Folder /)]);
  }
});

test("login waits until the person has cleared the challenge", async () => {
  const mock = await startMock();
  mock.setMode("bing", "challenge");
  const cli = startCli(["login", "bing", "--no-window", ...mockFlags(mock)]);
  await cli.until(/\/solve\//);
  mock.solve("bing");
  expect((await cli.done).json).toEqual({ target: "bing", done: true });
});

test("a login that runs out of time offers nothing that died with the process", async () => {
  const mock = await startMock();
  mock.setMode("bing", "challenge");
  const { code, json, stdout } = await runCli([
    "login",
    "bing",
    "--no-window",
    "--wait",
    "0",
    ...mockFlags(mock),
  ]);
  expect([code, json.error.code]).toEqual([2, "action_required"]);
  expect(json.error.message).toContain("--wait");
  expect(stdout).not.toMatch(/solveUrl|resumeToken|\/solve\//);
});

describe("doctor", () => {
  test("names each problem with its fix", async () => {
    const file = tempFile("state", "");
    const broken = await runCli(["doctor", "--state-dir", file, "--executable-path", `${file}-none`]);
    const failed = broken.json.checks.filter(({ status }) => status === "fail");
    expect(broken.code).toBe(1);
    expect(failed).toMatchObject(
      ["browser", "profile", "state"].map((name) => ({ name, fix: expect.any(String) })),
    );
  });

  test("goes on past a config that cannot be read", async () => {
    const { code, json } = await runCli(["doctor", "--config", tempFile("c.json", "{")]);
    expect(code).toBe(2);
    expect(json.checks.slice(0, 2)).toMatchObject([{ name: "config", status: "fail" }, { status: "ok" }]);
  });

  test("--live exits 1 when no engine can be reached", async () => {
    const baseUrl = `http://127.0.0.1:${await reservePort()}`;
    const engines = ["google", "duckduckgo", "bing"].map((name) => ({ name, baseUrl }));
    const flags = mockFlags(await startMock(), { engines });
    const { code, json } = await runCli(["doctor", "--live", "--driver", "http", ...flags]);
    expect([code, json.checks.at(-1).code]).toEqual([1, "network_error"]);
  });

  test("--live tries each engine once and saves the page that was not understood", async () => {
    const [mock, dir] = [await startMock(), tempDir()];
    mock.setMode("bing", "changed_markup");
    const { code, json } = await runCli(["doctor", "--live", "--save", dir, ...mockFlags(mock)]);
    const live = Object.fromEntries(json.checks.map((check) => [check.name, check]));
    expect([code, live.google.status, live.duckduckgo.status, live.bing.status]).toEqual([
      2,
      "ok",
      "ok",
      "fail",
    ]);
    expect(mock.searches("bing")).toHaveLength(1);
    expect(readdirSync(dir)).toHaveLength(1);
    expect(readFileSync(live.bing.saved, "utf8")).toMatch(/raft consensus/i);
    expect(JSON.stringify(json)).not.toMatch(/--live|--save/);
  });

  test("--live does not advise --live for a browser that runs elsewhere", async () => {
    const mock = await startMock();
    const flags = ["--cdp-url", mock.siteUrl, "--driver", "http", ...mockFlags(mock)];
    const { json } = await runCli(["doctor", "--live", ...flags]);
    expect(json.checks[1]).toMatchObject({ name: "browser", status: "warn" });
    expect(json.checks[1].fix).not.toContain("--live");
  });
});
