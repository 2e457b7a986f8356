import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { resolveSettings } from "../../src/cli/settings/load.js";
import { flagOf, SETTINGS } from "../../src/cli/settings/table.js";
import { tempFile } from "../support/cli.js";

type Texts = Record<string, string>;

const settingsOf = (env: Texts = {}, flags: Texts = {}) =>
  resolveSettings(["client", "address", "tools", "http"], flags, env);
const configOf = (content: string | Uint8Array, env?: Texts) =>
  settingsOf(env, { config: tempFile("c.json", content) });
const dotenvOf = (content: string | Uint8Array, env?: Texts) =>
  settingsOf(env, { dotenv: tempFile(".env", content) });

const ENCODINGS: Record<string, (text: string) => Uint8Array> = {
  "UTF-8 with a BOM": (text) => Buffer.from(`\uFEFF${text}`),
  "UTF-16LE with a BOM": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "UTF-16BE with a BOM": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
  "UTF-16LE": (text) => Buffer.from(text, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(text, "utf16le").swap16(),
  "windows-1252": (text) => Buffer.from(text, "latin1"),
  CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  CR: (text) => Buffer.from(text.replaceAll("\n", "\r")),
};

describe("precedence", () => {
  test("is flag, variable, alias, dotenv, config", async () => {
    const config = tempFile("c.json", '{ "server": { "port": 5 } }');
    const dotenv = tempFile(".env", "SEARCHWRIGHT_PORT=4");
    const both = { SEARCHWRIGHT_PORT: "2", PLSEARCH_PORT: "3" };
    const all = await Promise.all([
      settingsOf(both, { config, dotenv, port: "1" }),
      settingsOf(both, { config, dotenv }),
      settingsOf({ PLSEARCH_PORT: "3" }, { config, dotenv }),
      settingsOf({ SEARCHWRIGHT_PORT: " " }, { config, dotenv }),
      settingsOf({}, { config }),
    ]);
    expect(all.map(({ server }) => server.port)).toEqual([1, 2, 3, 4, 5]);
  });

  test("a variable changes one option and keeps the file's others", async () => {
    const file = {
      engines: ["google", { name: "bing", baseUrl: "http://127.0.0.1:1" }],
      drivers: ["http", { name: "cloak", args: ["--x"] }],
      pacing: { burst: 2 },
    };
    const env = {
      SEARCHWRIGHT_ENGINES: "Bing",
      SEARCHWRIGHT_DRIVER: "cloak",
      SEARCHWRIGHT_DISPLAY: "visible",
      SEARCHWRIGHT_MIN_GAP_MS: "9",
    };
    expect((await configOf(JSON.stringify(file), env)).client).toMatchObject({
      engines: [{ name: "bing", baseUrl: "http://127.0.0.1:1" }],
      drivers: [{ name: "stealth", args: ["--x"], display: "visible" }, { name: "http" }],
      pacing: { burst: 2, minGapMs: 9 },
    });
  });
});

describe("variables", () => {
  test("of the replaced tools work, in their own units", async () => {
    const { client, server } = await settingsOf({
      PROFILE_DIR: "~/profile",
      PLSEARCH_HOST: "localhost",
      PLSEARCH_MIN_INTERVAL_SECONDS: "2.5",
      BROWSER_RELAY_URL: "http://127.0.0.1:1234",
      BROWSER_RELAY_FETCH_CAP: "7",
      BROWSER_RELAY_ACTION_TTL: "60",
      BROWSER_RELAY_DEFAULT_ENGINE: "bing",
      MCP_BEARER_TOKEN: "secret",
      IDLE_TIMEOUT_MS: "1000",
      MAX_SESSIONS: "2",
      PORT: "3000",
    });
    expect(client).toMatchObject({
      engines: [{ name: "bing" }, { name: "google" }, { name: "duckduckgo" }],
      drivers: [
        { profileDir: join(homedir(), "profile") },
        { url: "http://127.0.0.1:1234" },
        { name: "http" },
      ],
      pacing: { minGapMs: 2500 },
      maxFetchTabs: 7,
      tokenTtlMs: 60_000,
    });
    expect(server).toMatchObject({
      host: "localhost",
      port: 3000,
      token: "secret",
      idleTimeoutMs: 1000,
      maxSessions: 2,
    });
  });

  test("plsearch's interval of 0 turns pacing off", async () => {
    expect((await settingsOf({ PLSEARCH_MIN_INTERVAL_SECONDS: "0.0" })).client.pacing).toBe(false);
  });

  test.each([
    ["3", [expect.stringContaining("no effect")]],
    ["1", [expect.stringContaining("no effect")]],
    [" ", []],
  ])("localvily's search concurrency of %j is accepted, and said to be unused", async (value, notices) => {
    expect((await settingsOf({ BROWSER_RELAY_SEARCH_CONCURRENCY: value })).notices).toEqual(notices);
  });

  test("that are meant for others are left alone", async () => {
    expect((await resolveSettings(["client", "address"], {}, { PORT: "x" })).server.port).toBeUndefined();
    const pod = await settingsOf({ SEARCHWRIGHT_PORT: "tcp://127.0.0.1:80", SEARCHWRIGHT_PORT_80_TCP: "x" });
    expect([pod.server.port, pod.notices]).toEqual([undefined, []]);
  });

  test("that are wrong are named, with the nearest right one", async () => {
    await expect(settingsOf({ SEARCHWRIGHT_ENGINES: "bing,gogle" })).rejects.toThrow(
      /SEARCHWRIGHT_ENGINES .*Did you mean "google"/,
    );
    await expect(settingsOf({ PLSEARCH_PORT: "80a" })).rejects.toThrow(
      /PLSEARCH_PORT must be a whole number/,
    );
    expect((await settingsOf({ SEARCHWRIGHT_TOKN: "x" })).notices[0]).toContain('"SEARCHWRIGHT_TOKEN"');
  });

  test("name a proxy in either case, unless the file names one", async () => {
    const env = { https_proxy: "127.0.0.1:3128", NO_PROXY: ".corp" };
    expect((await settingsOf(env)).client.network?.proxy).toEqual({
      url: "http://127.0.0.1:3128",
      bypass: ".corp",
    });
    const own = await configOf('{ "network": { "proxy": { "url": "http://127.0.0.1:1" } } }', env);
    expect(own.client.network?.proxy?.url).toBe("http://127.0.0.1:1");
  });
});

describe("the config file", () => {
  test.each(Object.entries(ENCODINGS))("may be %s, with comments and trailing commas", async (_, encode) => {
    const { client } = await configOf(
      encode('// mine\n{\n\u00a0 "stateDir": "/zo\u00eb", /* x */\n "engines": ["bing",],\n}\n'),
    );
    expect(client).toMatchObject({ stateDir: resolve("/zo\u00eb"), engines: [{ name: "bing" }] });
  });

  test("has paths that start from its own folder", async () => {
    const drivers = [{ name: "stealth", profileDir: "p", executablePath: "chromium" }];
    const {
      client,
      server,
      configFile = "",
    } = await configOf(JSON.stringify({ stateDir: "s", drivers, server: { logFile: "l" } }));
    const beside = (name: string) => join(dirname(configFile), name);
    expect(client).toMatchObject({
      stateDir: beside("s"),
      drivers: [{ profileDir: beside("p"), executablePath: "chromium" }],
    });
    expect(server.logFile).toBe(beside("l"));
  });

  test.each([
    ['{\n  "cache": false\n  "pacing": false }', /line 3, column 3: a comma is missing/],
    ['{ "stateDir": "C:\\Users" }', /line 1, column \d+: a backslash must be doubled/],
    ['{ "stateDir": "C:\\temp" }', /a backslash must be doubled/],
    ["{ “cache”: false }", /straight double quotes/],
    ['{ "cache": false, "cache": {} }', /"cache" is given twice/],
    ['{ "engins": [] }', /unknown option "engins". Did you mean "engines"/],
    ['{ "pacing": { "minGap": 1 } }', /"pacing.minGap". Did you mean "minGapMs"/],
    ['{ "engines": [{ "name": "gogle" }] }', /engines\[0\] .*Did you mean "google"/],
    ['{ "routing": "orderd" }', /Did you mean "ordered"/],
    ['{ "server": { "port": 70000 } }', /server.port must be a whole number from 0 to 65535/],
    ['{ "port": 1 }', /"port" belongs under "server"/],
    ["", /is empty/],
    ["// The network rules\n", /is empty/],
    ["[]", /must be an object/],
    ["null", /must be an object/],
    ["[".repeat(100_000), /nested too deeply/],
  ])("is refused with the cause, case %#", async (content, message) => {
    await expect(configOf(content)).rejects.toThrow(message);
  });
});

describe("the dotenv file", () => {
  test.each(Object.entries(ENCODINGS))("may be %s", async (_, encode) => {
    const { server } = await dotenvOf(encode("PLSEARCH_PORT=1\nMCP_BEARER_TOKEN=zo\u00eb\n"));
    expect(server).toMatchObject({ port: 1, token: "zo\u00eb" });
  });

  test("in windows-1252 keeps the characters that Latin-1 lacks", async () => {
    const { server } = await dotenvOf(Buffer.from("MCP_BEARER_TOKEN=hunter\x8022\x9c\x96\n", "latin1"));
    expect(server.token).toBe("hunter€22œ–");
  });

  test.each([
    ["export A = b c  # note", "b c"],
    ["A=b#c", "b#c"],
    ['A="b # c" # note', "b # c"],
    ['A="C:\\new\\"', "C:\\new\\"],
    ['A="C:\\\\new"', "C:\\new"],
    ['A="say \\"b\\""', 'say "b"'],
    ["A='b\nc'", "b\nc"],
    ["A=“b”", "b"],
    ["set A=b", "b"],
    ['$env:A = "b"', "b"],
    [`B=b\nA=\${B}/\${OUTER}/\${NONE:-c}/$B`, "b/outer/c/$B"],
    [`A='\${OUTER}'`, `\${OUTER}`],
    ["A=\nB=b", ""],
  ])("reads %j", async (content, value) => {
    const { env, notices } = await dotenvOf(content, { OUTER: "outer" });
    expect([env.A, notices]).toEqual([value, []]);
  });

  test("names a bad line without quoting it", async () => {
    expect((await dotenvOf("A=1\n\nhunter2\n")).notices).toEqual([
      expect.stringMatching(/line 3 was passed over: it is not NAME=value\.$/),
    ]);
    await expect(dotenvOf('A=1\nB="hunter2')).rejects.toThrow(
      /line 2: the value of B must end with the quote/,
    );
  });
});

test("the manual names every setting and alias", () => {
  const manual = readFileSync("docs/cli.md", "utf8");
  const names = Object.entries(SETTINGS).flatMap(([name, { aliases }]) => [
    `--${flagOf(name)}`,
    ...Object.keys(aliases ?? {}),
  ]);
  expect(names.filter((name) => !manual.includes(`\`${name}`))).toEqual([]);
});
