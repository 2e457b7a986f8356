import { failFast } from "../captcha/fail-fast.js";
import { type HandOffOptions, handOff } from "../captcha/hand-off.js";
import { reveal } from "../captcha/reveal.js";
import type { SearchClientOptions } from "../client/types.js";
import type { CaptchaStrategy } from "../core/captcha.js";
import type { Driver } from "../core/driver.js";
import type { PageEngine } from "../core/engine.js";
import { isSearchwrightError } from "../core/errors.js";
import { defaultStateDir } from "../core/util/platform.js";
import { http } from "../drivers/http/index.js";
import { addressOf, relay } from "../drivers/relay/relay.js";
import { stealth } from "../drivers/stealth/stealth.js";
import { BUILT_IN_ENGINES } from "../engines/index.js";
import { usageError } from "./errors.js";
import type { ComponentConfig } from "./settings/config-file.js";
import type { Settings } from "./settings/load.js";

const DRIVERS = { stealth, relay, http };
const STRATEGIES = { handOff, reveal, failFast };

type ClientOptions = SearchClientOptions & {
  engines: PageEngine[];
  drivers: Driver[];
  captcha: CaptchaStrategy;
};

/** Makes the engines, drivers and strategy that the settings name, which checks their options. No I/O. */
export function clientOptionsOf({ client, configFile }: Settings, defaults?: HandOffOptions): ClientOptions {
  function make<T>(maker: (options: object) => T, { name: _name, ...options }: ComponentConfig<string>): T {
    try {
      return maker(options);
    } catch (error) {
      throw configFile && isSearchwrightError(error) ? usageError(`${configFile}: ${error.message}`) : error;
    }
  }
  const { engines, drivers, captcha, ...rest } = client;
  return {
    ...rest,
    engines: engines.map((part) => make(BUILT_IN_ENGINES[part.name], part)),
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
