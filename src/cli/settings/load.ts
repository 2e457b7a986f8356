import type { NetworkOptions } from "../../core/guard.js";
import { didYouMean } from "../../core/util/did-you-mean.js";
import type { StealthOptions } from "../../drivers/stealth/options.js";
import { DEFAULT_ENGINES } from "../../engines/names.js";
import type { FlagValues, SettingGroup } from "../flags.js";
import type { ClientConfig, ComponentConfig, ServerSettings } from "./config-file.js";
import type { Environment } from "./dotenv-file.js";
import {
  DRIVER_NAMES,
  ENGINE_NAMES,
  flagOf,
  SETTINGS,
  type SettingValues,
  settingsIn,
  variableOf,
} from "./table.js";

export interface Settings {
  client: ClientConfig & Required<Pick<ClientConfig, "engines" | "drivers" | "captcha">>;
  /** The browser's options, also when the stealth driver is not listed. The config file's are not checked yet. */
  stealth: StealthOptions;
  /** The driver that a flag or variable named. Unless it is "auto", it is also the first of `client.drivers`. */
  driver?: string;
  server: ServerSettings;
  demo: boolean;
  configFile?: string;
  /** The process's variables, over those of `--dotenv`. */
  env: Environment;
  /** Warnings about settings that were ignored. */
  notices: string[];
}

/** Joins flags, `SEARCHWRIGHT_*` variables, their aliases, `--dotenv` and `--config`; the earlier wins. */
export async function resolveSettings(
  groups: readonly SettingGroup[],
  flags: FlagValues,
  processEnv: Environment,
): Promise<Settings> {
  const direct = readValues(groups, flags, [processEnv]);
  const { variables: dotenv, notices } = direct.dotenv
    ? await (await import("./dotenv-file.js")).readDotenv(direct.dotenv, processEnv)
    : { variables: {}, notices: [] };
  const values = readValues(groups, flags, [processEnv, dotenv]);
  const file = values.config ? await (await import("./config-file.js")).readConfig(values.config) : {};
  const { server, ...client } = file;
  const env = { ...dotenv, ...processEnv };
  return {
    client: configure(client, values, env),
    stealth: stealthOf(client, values),
    driver: values.driver,
    server: { ...server, ...values },
    demo: values.demo ?? false,
    configFile: values.config,
    env,
    notices: [...notices, ...misspeltVariables(env), ...retiredVariables(env)],
  };
}

function readValues(
  groups: readonly SettingGroup[],
  flags: FlagValues,
  layers: Environment[],
): SettingValues {
  const values: Record<string, unknown> = {};
  for (const [name, { read, aliases }] of settingsIn(groups)) {
    // Only `serve` reads PORT. For the other commands it was probably set for another program.
    const variables = Object.entries({ [variableOf(name)]: read, ...aliases }).filter(
      ([variable]) => variable !== "PORT" || groups.includes("http"),
    );
    const sources = [
      { source: `--${flagOf(name)}`, given: flags[flagOf(name)], read },
      ...layers.flatMap((env) => variables.map(([source, read]) => ({ source, given: env[source], read }))),
    ];
    // Kubernetes sets SEARCHWRIGHT_PORT=tcp://… in every pod near a service of that name.
    const first = sources.find(
      ({ given }) => given?.trim() && !(name === "port" && given.startsWith("tcp://")),
    );
    if (first?.given) values[name] = first.read(first.given.trim(), first.source);
  }
  return values;
}

function configure(file: ClientConfig, values: SettingValues, env: Environment): Settings["client"] {
  const { routing, stateDir, maxFetchTabs, tokenTtlMs, minGapMs, hostGapMs, captcha } = values;
  const gaps = defined({ minGapMs: minGapMs === false ? undefined : minGapMs, hostGapMs });
  return {
    ...file,
    ...defined({ routing, stateDir, maxFetchTabs, tokenTtlMs }),
    engines: enginesOf(file, values),
    drivers: driversOf(file, values),
    // Any other driver that is named comes first in `drivers`, and so loads the pages too.
    ...(values.driver && { fetchDriver: values.driver === "auto" ? "auto" : undefined }),
    captcha:
      captcha && captcha !== file.captcha?.name ? { name: captcha } : (file.captcha ?? { name: "handOff" }),
    pacing: minGapMs !== false && (Object.keys(gaps).length > 0 ? { ...file.pacing, ...gaps } : file.pacing),
    network: networkOf(file.network ?? {}, values, env),
  };
}

function enginesOf({ engines }: ClientConfig, values: SettingValues): Settings["client"]["engines"] {
  const chosen =
    values.engines?.map((name) => named(engines, name)) ??
    engines ??
    DEFAULT_ENGINES.map((name) => ({ name }));
  const ordered = values.defaultEngine ? withFirst(chosen, named(engines, values.defaultEngine)) : chosen;
  const fallbacks = values.fallbackEngines ?? [];
  return [
    ...ordered.filter(({ name }) => !fallbacks.includes(name)),
    ...fallbacks.map((name) => ({ ...named(engines, name), fallbackOnly: true })),
  ];
}

/** Adds the engines that a command names and that no client has by default, so that `--engine yahoo` is enough. */
export function withNamedEngines(settings: Settings, names: unknown[]): Settings {
  const { engines } = settings.client;
  const listed: string[] = [...DEFAULT_ENGINES, ...engines.map(({ name }) => name)];
  const added = ENGINE_NAMES.filter((name) => names.includes(name) && !listed.includes(name));
  return {
    ...settings,
    client: { ...settings.client, engines: [...engines, ...added.map((name) => ({ name }))] },
  };
}

function stealthOf({ drivers }: ClientConfig, values: SettingValues): StealthOptions {
  const { profileDir, executablePath, display, cdpUrl, allowManagedProxy } = values;
  const { name: _name, ...options } = named(drivers, "stealth");
  return { ...options, ...defined({ profileDir, executablePath, display, cdpUrl, allowManagedProxy }) };
}

function driversOf(file: ClientConfig, values: SettingValues): Settings["client"]["drivers"] {
  const { relayUrl, driver } = values;
  const changes = {
    stealth: stealthOf(file, values),
    relay: relayUrl && { url: relayUrl, port: undefined },
    http: {},
  };
  const listed = file.drivers ?? DRIVER_NAMES.map((name) => ({ name }));
  const ordered = driver && driver !== "auto" ? withFirst(listed, named(listed, driver)) : listed;
  return ordered.map((part) => ({ ...part, ...changes[part.name] }));
}

/** searchwright's own proxy setting takes precedence over HTTPS_PROXY. */
function networkOf(file: NetworkOptions, values: SettingValues, env: Environment): NetworkOptions {
  const { allowPrivate, allowFakeIp, allowHosts, denyHosts } = values;
  const url = values.proxy ?? file.proxy?.url ?? (env.https_proxy?.trim() || env.HTTPS_PROXY?.trim());
  const bypass = file.proxy?.bypass ?? (env.no_proxy?.trim() || env.NO_PROXY?.trim() || undefined);
  const proxy = url ? { url: url.includes("://") ? url : `http://${url}`, bypass } : undefined;
  return { ...file, ...defined({ allowPrivate, allowFakeIp, allowHosts, denyHosts, proxy }) };
}

function named<Name extends string>(
  parts: ComponentConfig<Name>[] | undefined,
  name: Name,
): ComponentConfig<Name> {
  return parts?.find((part) => part.name === name) ?? { name };
}

function withFirst<Name extends string>(
  parts: ComponentConfig<Name>[],
  first: ComponentConfig<Name>,
): ComponentConfig<Name>[] {
  return [first, ...parts.filter((part) => part.name !== first.name)];
}

function defined<T extends object>(fields: T): Partial<T> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<T>;
}

/** Warns of likely typos only. Other programs may use the prefix, so an unknown variable is not an error. */
function misspeltVariables(env: Environment): string[] {
  const prefix = variableOf("");
  const known = Object.keys(SETTINGS).map((name) => variableOf(name).slice(prefix.length));
  return Object.keys(env).flatMap((variable) => {
    const name = variable.slice(prefix.length);
    if (!variable.startsWith(prefix) || known.includes(name) || /^PORT_\d/.test(name)) return [];
    const hint = didYouMean(name, known).replace('"', `"${prefix}`);
    return hint ? [`${variable} is no setting, so it has no effect.${hint}`] : [];
  });
}

function retiredVariables({ BROWSER_RELAY_SEARCH_CONCURRENCY: given }: Environment): string[] {
  if (!given?.trim()) return [];
  return ["BROWSER_RELAY_SEARCH_CONCURRENCY has no effect: each engine's pace decides when a search goes."];
}
