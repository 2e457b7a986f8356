import type { Flag, SettingGroup } from "../flags.js";
import {
  list,
  listOf,
  oneOf,
  path,
  program,
  seconds,
  text,
  url,
  type ValueParser,
  wholeNumber,
  yesOrNo,
} from "./values.js";

export const ENGINE_NAMES = ["google", "duckduckgo", "bing"] as const;
export const DRIVER_NAMES = ["stealth", "relay", "http"] as const;
export const STRATEGY_NAMES = ["handOff", "reveal", "failFast"] as const;

export const engineName = oneOf(ENGINE_NAMES);

/** localvily calls the stealth driver `cloak`. */
export const driverName: ValueParser<(typeof DRIVER_NAMES)[number]> = (value, source) =>
  oneOf(DRIVER_NAMES)(value.replace(/^cloak$/i, "stealth"), source);

/** `handOff` may also be written `hand-off`. */
export const strategyName: ValueParser<(typeof STRATEGY_NAMES)[number]> = (value, source) =>
  oneOf(STRATEGY_NAMES)(value.replace(/(?<=^hand|^fail)[-_]/i, ""), source);

interface Setting<T> extends Flag {
  group: SettingGroup;
  read: ValueParser<T>;
  /** The replaced tools' variables, the strongest first, each with the reader of its unit. */
  aliases?: Record<string, ValueParser<T>>;
}

function setting<T>(
  group: SettingGroup,
  value: string | undefined,
  help: string,
  read: ValueParser<T>,
  aliases?: Record<string, ValueParser<T>>,
): Setting<T> {
  return { group, value, help, read, aliases, list: value?.endsWith("LIST") };
}

const count = wholeNumber(1);
const port = wholeNumber(0, 65_535);
const httpUrl = url("http", "https");
const relayUrl = url("http", "ws");
const allOrList: ValueParser<boolean | string[]> = (value, source) =>
  /^(true|false)$/i.test(value) ? yesOrNo(value, source) : list(value, source);

/** Each is a flag and a variable: `stateDir` is `--state-dir` and `SEARCHWRIGHT_STATE_DIR`. */
export const SETTINGS = {
  config: setting("client", "FILE", "Read the client's options from a JSON file", path),
  dotenv: setting("client", "FILE", "Read variables from a .env file", path),
  demo: setting("client", undefined, "Run offline against a mock engine, with made-up results", yesOrNo),
  engines: setting(
    "client",
    "LIST",
    "Engines in order of preference (google,duckduckgo,bing)",
    listOf(engineName),
  ),
  defaultEngine: setting("client", "NAME", "The engine to prefer", engineName, {
    BROWSER_RELAY_DEFAULT_ENGINE: engineName,
  }),
  routing: setting(
    "client",
    "MODE",
    "spread (ask the first ready engine) or ordered",
    oneOf(["spread", "ordered"]),
  ),
  driver: setting("client", "NAME", "stealth (the default), relay or http", driverName),
  captcha: setting(
    "client",
    "NAME",
    "At a challenge: handOff (the default), reveal or failFast",
    strategyName,
  ),
  stateDir: setting("client", "DIR", "Where profiles, pacing state and the cache are kept", path),
  profileDir: setting("client", "DIR", "The browser's profile folder", path, {
    PROFILE_DIR: path,
    BROWSER_RELAY_CLOAK_PROFILE_DIR: path,
  }),
  executablePath: setting("client", "FILE", "The Chrome, Edge or Chromium to run", program),
  display: setting("client", "MODE", "hidden (the default) or visible", oneOf(["hidden", "visible"])),
  cdpUrl: setting("client", "URL", "Use a browser that runs elsewhere", url("http", "https", "ws", "wss")),
  relayUrl: setting("client", "URL", "The relay's address (http://127.0.0.1:15552)", relayUrl, {
    BROWSER_RELAY_URL: relayUrl,
  }),
  minGapMs: setting<number | false>(
    "client",
    "MS",
    "The least time between requests to an engine (2000)",
    wholeNumber(0),
    {
      PLSEARCH_MIN_INTERVAL_SECONDS: (value, source) => seconds(value, source) || false,
      BROWSER_RELAY_SEARCH_MIN_SPACING_MS: wholeNumber(0),
    },
  ),
  maxFetchTabs: setting("client", "N", "Pages fetched at once (5)", count, {
    BROWSER_RELAY_FETCH_CAP: count,
  }),
  tokenTtlMs: setting("client", "MS", "How long a paused call is held (300000)", count, {
    BROWSER_RELAY_ACTION_TTL: seconds,
  }),
  allowPrivate: setting(
    "client",
    "LIST",
    "Private hosts that pages may be read from, or true for all",
    allOrList,
  ),
  allowFakeIp: setting("client", undefined, "Work behind a VPN in fake-IP mode (Clash, Surge)", yesOrNo),
  allowManagedProxy: setting(
    "client",
    undefined,
    "Use a browser whose company policy sets its proxy",
    yesOrNo,
  ),
  allowHosts: setting("client", "LIST", "Reach only these hosts", list),
  denyHosts: setting("client", "LIST", "Never reach these hosts", list),
  proxy: setting("client", "URL", "An upstream HTTP proxy (HTTPS_PROXY)", text),
  redisUrl: setting("client", "URL", "Share pacing and the cache through Redis", url("redis", "rediss")),
  host: setting("address", "HOST", "The server's address (127.0.0.1)", text, { PLSEARCH_HOST: text }),
  port: setting("address", "PORT", "The server's port (8765)", port, { PLSEARCH_PORT: port, PORT: port }),
  token: setting("address", "TOKEN", "The server's bearer token; safer in SEARCHWRIGHT_TOKEN", text, {
    MCP_BEARER_TOKEN: text,
  }),
  tools: setting(
    "tools",
    "LIST",
    "Tool sets (search, the default; browser; web-search) or single tools",
    list,
  ),
  toolPrefix: setting("tools", "TEXT", "Put this before every tool's name", text),
  isError: setting("tools", undefined, "Make failures of the search tools set MCP's isError", yesOrNo),
  toolTimeoutMs: setting(
    "tools",
    "MS",
    "Every tool call answers within this time (50000)",
    wholeNumber(1000),
  ),
  maxQueue: setting("tools", "N", "Tool calls that may run or wait at once (100)", count),
  logFile: setting("tools", "FILE", "Write the log to a rotated file, not to stderr", path),
  secretsFile: setting("tools", "FILE", "Passwords for browser_login, as PWD_<hostname>=…", path),
  maxSessions: setting("tools", "N", "Browser sessions at once (5)", count, { MAX_SESSIONS: count }),
  idleTimeoutMs: setting("tools", "MS", "When an idle browser session is closed (600000)", count, {
    IDLE_TIMEOUT_MS: count,
  }),
  noEvaluate: setting("tools", undefined, "Turn browser_evaluate off", yesOrNo),
  allowedHosts: setting("http", "LIST", "Further names by which clients reach this server", list),
  publicUrl: setting("http", "URL", "Where a person reaches this server, for solve_url", httpUrl),
  maxBodyBytes: setting("http", "N", "The largest request body (1048576)", count),
  drainMs: setting("http", "MS", "How long running calls get to finish at a stop (50000)", wholeNumber(0)),
};

/** The settings that are no options of the client. A config file has them under `server`. */
export const SERVER_SETTINGS = [
  "host",
  "port",
  "token",
  "allowedHosts",
  "publicUrl",
  "maxBodyBytes",
  "drainMs",
  "tools",
  "toolPrefix",
  "isError",
  "toolTimeoutMs",
  "maxQueue",
  "logFile",
  "secretsFile",
  "maxSessions",
  "idleTimeoutMs",
  "noEvaluate",
  "redisUrl",
] as const;

type SettingName = keyof typeof SETTINGS;

/** What flags and variables say. */
export type SettingValues = { [Name in SettingName]?: ReturnType<(typeof SETTINGS)[Name]["read"]> };

export function flagOf(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

export function variableOf(name: string): string {
  return `SEARCHWRIGHT_${name.replace(/[A-Z]/g, "_$&").toUpperCase()}`;
}

export function settingsIn(groups: readonly SettingGroup[]): [SettingName, Setting<unknown>][] {
  const all = Object.entries(SETTINGS) as [SettingName, Setting<unknown>][];
  return all.filter(([, { group }]) => groups.includes(group));
}

export function settingFlags(groups: readonly SettingGroup[]): Record<string, Flag> {
  return Object.fromEntries(settingsIn(groups).map(([name, flag]) => [flagOf(name), flag]));
}
