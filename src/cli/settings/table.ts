import { API_ENGINE_VARIABLES, type ApiEngineName, DEFAULT_ENGINES } from "../../engines/names.js";
import type { Flag, SettingGroup } from "../flags.js";
import {
  jsonObject,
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

export const PAGE_ENGINE_NAMES = [...DEFAULT_ENGINES, "yahoo"] as const;
export const ENGINE_NAMES = [...PAGE_ENGINE_NAMES, ...(Object.keys(API_ENGINE_VARIABLES) as ApiEngineName[])];
export const DRIVER_NAMES = ["stealth", "relay", "http"] as const;
export const STRATEGY_NAMES = ["handOff", "reveal", "failFast"] as const;

export const engineName = oneOf(ENGINE_NAMES);

/** localvily calls the stealth driver `cloak`. */
function driverAmong<const T extends string>(names: readonly T[]): ValueParser<T> {
  return (value, source) => oneOf(names)(value.replace(/^cloak$/i, "stealth"), source);
}

export const driverName = driverAmong(DRIVER_NAMES);

/** `handOff` may also be written `hand-off`. */
export const strategyName: ValueParser<(typeof STRATEGY_NAMES)[number]> = (value, source) =>
  oneOf(STRATEGY_NAMES)(value.replace(/(?<=^hand|^fail)[-_]/i, ""), source);

/** plsearch's and localvily's variables, in order of precedence, each with the parser for its unit. */
type Aliases<T> = Record<string, ValueParser<T>>;

interface Setting<T> extends Flag {
  group: SettingGroup;
  read: ValueParser<T>;
  aliases?: Aliases<T>;
}

/** Makes the settings of one group. `value` names the flag's value in the help; a switch has none. */
function settingIn(group: SettingGroup) {
  return <T>(
    value: string | undefined,
    help: string,
    read: ValueParser<T>,
    aliases?: Aliases<T>,
  ): Setting<T> => ({ group, value, help, read, aliases, list: value?.endsWith("LIST") });
}

const client = settingIn("client");
const address = settingIn("address");
const tools = settingIn("tools");
const http = settingIn("http");

const count = wholeNumber(1);
const port = wholeNumber(0, 65_535);
const httpUrl = url("http", "https");
const relayUrl = url("http", "ws");
const allOrList: ValueParser<boolean | string[]> = (value, source) =>
  /^(true|false)$/i.test(value) ? yesOrNo(value, source) : list(value, source);

const CLIENT_SETTINGS = {
  config: client("FILE", "Read the client's options from a JSON file", path),
  dotenv: client("FILE", "Read variables from a .env file", path),
  demo: client(undefined, "Run offline against a mock engine, with made-up results", yesOrNo),
  engines: client("LIST", "Engines in order of preference (google,duckduckgo,bing)", listOf(engineName)),
  fallbackEngines: client(
    "LIST",
    "Ask these only when the others fail, such as tavily or brave",
    listOf(engineName),
  ),
  defaultEngine: client("NAME", "The engine to prefer", engineName, {
    BROWSER_RELAY_DEFAULT_ENGINE: engineName,
  }),
  routing: client("MODE", "spread (ask the first ready engine) or ordered", oneOf(["spread", "ordered"])),
  driver: client(
    "NAME",
    "stealth, relay, http, or auto for each page (stealth; auto in map and crawl)",
    driverAmong([...DRIVER_NAMES, "auto"]),
  ),
  captcha: client("NAME", "At a challenge: handOff (the default), reveal or failFast", strategyName),
  stateDir: client("DIR", "Where profiles, pacing state and the cache are kept", path),
  profileDir: client("DIR", "The browser's profile folder", path, {
    PROFILE_DIR: path,
    BROWSER_RELAY_CLOAK_PROFILE_DIR: path,
  }),
  executablePath: client("FILE", "The Chrome, Edge or Chromium to run", program),
  display: client("MODE", "hidden (the default) or visible", oneOf(["hidden", "visible"])),
  cdpUrl: client("URL", "Use a browser that runs elsewhere", url("http", "https", "ws", "wss")),
  relayUrl: client("URL", "The relay's URL (http://127.0.0.1:15552)", relayUrl, {
    BROWSER_RELAY_URL: relayUrl,
  }),
  minGapMs: client<number | false>(
    "MS",
    "The least time between requests to an engine (2000)",
    wholeNumber(0),
    {
      PLSEARCH_MIN_INTERVAL_SECONDS: (value, source) => seconds(value, source) || false,
      BROWSER_RELAY_SEARCH_MIN_SPACING_MS: wholeNumber(0),
    },
  ),
  hostGapMs: client("MS", "The least time between pages of one host (250 in map and crawl)", wholeNumber(0)),
  maxFetchTabs: client("N", "Pages fetched at once (5)", count, {
    BROWSER_RELAY_FETCH_CAP: count,
  }),
  tokenTtlMs: client("MS", "How long a paused call is held (300000)", count, {
    BROWSER_RELAY_ACTION_TTL: seconds,
  }),
  allowPrivate: client("LIST", "Private hosts that pages may be read from, or true for all", allOrList),
  allowFakeIp: client(undefined, "Work behind a VPN in fake-IP mode (Clash, Surge)", yesOrNo),
  allowManagedProxy: client(undefined, "Use a browser whose company policy sets its proxy", yesOrNo),
  allowHosts: client("LIST", "Reach only these hosts", list),
  denyHosts: client("LIST", "Never reach these hosts", list),
  proxy: client("URL", "An upstream HTTP proxy (HTTPS_PROXY)", text),
};

/** The settings that are not options of the client. A config file has them under `server`. */
export const SERVER_SETTINGS = {
  redisUrl: client("URL", "Share pacing and the cache through Redis", url("redis", "rediss")),
  host: address("HOST", "The server's address (127.0.0.1)", text, { PLSEARCH_HOST: text }),
  port: address("PORT", "The server's port (8765)", port, { PLSEARCH_PORT: port, PORT: port }),
  token: address("TOKEN", "The server's bearer token; safer in SEARCHWRIGHT_TOKEN", text, {
    MCP_BEARER_TOKEN: text,
  }),
  tools: tools("LIST", "Tool sets (search, the default; site; browser; web-search) or single tools", list),
  fixed: tools("JSON", 'Options that the model cannot change: {"region":"DE"}', jsonObject),
  toolPrefix: tools("TEXT", "Put this before every tool's name", text),
  isError: tools(undefined, "Make failures of the search tools set MCP's isError", yesOrNo),
  toolTimeoutMs: tools("MS", "Every tool call answers within this time (50000)", wholeNumber(1000)),
  maxQueue: tools("N", "Tool calls that may run or wait at once (100)", count),
  logFile: tools("FILE", "Write the log to a rotated file, not to stderr", path),
  secretsFile: tools("FILE", "Passwords for browser_login, as PWD_<hostname>=…", path),
  maxSessions: tools("N", "Browser sessions at once (5)", count, { MAX_SESSIONS: count }),
  idleTimeoutMs: tools("MS", "When an idle browser session is closed (600000)", count, {
    IDLE_TIMEOUT_MS: count,
  }),
  noEvaluate: tools(undefined, "Turn browser_evaluate off", yesOrNo),
  allowedHosts: http("LIST", "Further names by which clients reach this server", list),
  publicUrl: http("URL", "Where a person reaches this server, for solve_url", httpUrl),
  maxBodyBytes: http("N", "The largest request body (1048576)", count),
  drainMs: http("MS", "How long running calls get to finish at a stop (50000)", wholeNumber(0)),
};

/** Each is a flag and a variable: `stateDir` is `--state-dir` and `SEARCHWRIGHT_STATE_DIR`. */
export const SETTINGS = { ...CLIENT_SETTINGS, ...SERVER_SETTINGS };

export type SettingName = keyof typeof SETTINGS;

/** The client's settings without those that only a search uses. */
export const PAGE_SETTINGS = settingsIn(["client"])
  .map(([name]) => name)
  .filter((name) => !["engines", "fallbackEngines", "defaultEngine", "routing", "minGapMs"].includes(name));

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
