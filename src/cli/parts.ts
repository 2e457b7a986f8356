import { failFast } from "../captcha/fail-fast.js";
import { type HandOffOptions, handOff } from "../captcha/hand-off.js";
import { reveal } from "../captcha/reveal.js";
import type { SearchClientOptions } from "../client/types.js";
import type { CaptchaStrategy } from "../core/captcha.js";
import type { Driver } from "../core/driver.js";
import type { SearchEngine } from "../core/engine.js";
import { isSearchwrightError } from "../core/errors.js";
import { defaultStateDir } from "../core/util/platform.js";
import { http } from "../drivers/http/index.js";
import { addressOf, relay } from "../drivers/relay/relay.js";
import { stealth } from "../drivers/stealth/stealth.js";
import { brave, searxng, serper, tavily } from "../engines/api/index.js";
import { BUILT_IN_ENGINES } from "../engines/index.js";
import { API_ENGINE_VARIABLES, isApiEngineName } from "../engines/names.js";
import { usageError } from "./errors.js";
import type { ComponentConfig } from "./settings/config-file.js";
import type { Settings } from "./settings/load.js";

const API_ENGINES = { tavily, brave, serper, searxng };
const DRIVERS = { stealth, relay, http };
const STRATEGIES = { handOff, reveal, failFast };

type ClientOptions = SearchClientOptions & {
  engines: SearchEngine[];
  drivers: Driver[];
  captcha: CaptchaStrategy;
};

/** Makes the engines, drivers and strategy that the settings name, which checks their options. No I/O. */
export function clientOptionsOf(
  { client, configFile, env }: Settings,
  defaults?: HandOffOptions,
): ClientOptions {
  function make<T>(maker: (options: object) => T, { name: _name, ...options }: ComponentConfig<string>): T {
    try {
      return maker(options);
    } catch (error) {
      throw configFile && isSearchwrightError(error) ? usageError(`${configFile}: ${error.message}`) : error;
    }
  }
  function makeEngine(part: Settings["client"]["engines"][number]): SearchEngine {
    const { name } = part;
    if (!isApiEngineName(name)) return make(BUILT_IN_ENGINES[name], part);
    const { option, variable } = API_ENGINE_VARIABLES[name];
    const value = part[option] ?? env[variable]?.trim();
    if (!value) throw usageError(`The engine ${name} needs ${variable}, or "${option}" in the config file.`);
    return make(API_ENGINES[name] as (options: object) => SearchEngine, { ...part, [option]: value });
  }
  const { engines, drivers, captcha, ...rest } = client;
  return {
    ...rest,
    engines: engines.map(makeEngine),
    drivers: drivers.map((part) => make(DRIVERS[part.name], part)),
    captcha: make(
      STRATEGIES[captcha.name],
      captcha.name === "handOff" ? { ...defaults, ...captcha } : captcha,
    ),
  };
}

/** Where the relay that the settings describe listens, and the folder that holds its pairing. */
export function relayOf({ client }: Settings): { address: string; stateDir: string } {
  const { name: _name, ...options } = client.drivers.find(({ name }) => name === "relay") ?? {
    name: "relay",
  };
  return { address: addressOf(options), stateDir: client.stateDir ?? defaultStateDir() };
}
