import { resolve } from "node:path";
import { handOff } from "../captcha/hand-off.js";
import type { CaptchaStrategy } from "../core/captcha.js";
import type { Driver } from "../core/driver.js";
import type { SearchEngine } from "../core/engine.js";
import { SearchwrightError } from "../core/errors.js";
import type { NetworkOptions } from "../core/guard.js";
import type { Store } from "../core/store.js";
import { check } from "../core/util/check.js";
import { describeValue } from "../core/util/describe-value.js";
import { didYouMean } from "../core/util/did-you-mean.js";
import { defaultStateDir } from "../core/util/platform.js";
import { enginePacingSchema } from "../core/util/schemas.js";
import { http } from "../drivers/http/index.js";
import { relay } from "../drivers/relay/relay.js";
import { stealth } from "../drivers/stealth/stealth.js";
import { BUILT_IN_ENGINES } from "../engines/index.js";
import { DEFAULT_ENGINES } from "../engines/names.js";
import { HostPacer } from "../pacing/host-pacer.js";
import { Pacer } from "../pacing/pacer.js";
import { fileStore } from "../stores/file.js";
import { clientOptionsSchema } from "./options.js";
import type { Logger, Rerank, SearchClientOptions } from "./types.js";

/** A client's options, checked and with every default filled in. */
export interface ResolvedOptions {
  engines: SearchEngine[];
  routing: "spread" | "ordered";
  drivers: Driver[];
  fetchDriver?: string;
  strategy: CaptchaStrategy;
  pacer: Pacer;
  hostPacer: HostPacer;
  /** 0 when the cache is off. */
  cacheTtlMs: number;
  network: NetworkOptions;
  stateDir: string;
  store: Store;
  maxFetchTabs: number;
  maxFetchTabsPerHost: number;
  maxHeldTabs: number;
  tokenTtlMs: number;
  pageTimeoutMs: number;
  rerank?: Rerank;
  logger: Logger;
}

export function resolveOptions(given: SearchClientOptions): ResolvedOptions {
  const options = check(clientOptionsSchema, given, "SearchClient");
  const stateDir = resolve(options.stateDir ?? defaultStateDir());
  const store = options.store ?? fileStore({ dir: stateDir });
  const drivers = options.drivers ?? [stealth(), relay(), http()];
  const { fetchDriver } = options;
  if (fetchDriver !== undefined && fetchDriver !== "auto") named(drivers, fetchDriver, "driver");
  const engines = options.engines ?? DEFAULT_ENGINES.map((name) => BUILT_IN_ENGINES[name]());
  for (const { name, pacing = {} } of engines) check(enginePacingSchema, pacing, `The pacing of ${name}`);
  return {
    engines,
    routing: options.routing ?? "spread",
    drivers,
    fetchDriver,
    strategy: options.captcha ?? handOff(),
    pacer: new Pacer(store, options.pacing, engines),
    hostPacer: new HostPacer(store, options.pacing),
    cacheTtlMs: options.cache === false ? 0 : (options.cache?.ttlMs ?? 600_000),
    network: options.network ?? {},
    stateDir,
    store,
    maxFetchTabs: options.maxFetchTabs ?? 5,
    maxFetchTabsPerHost: options.maxFetchTabsPerHost ?? 3,
    maxHeldTabs: options.maxHeldTabs ?? 5,
    tokenTtlMs: options.tokenTtlMs ?? 300_000,
    pageTimeoutMs: options.pageTimeoutMs ?? 15_000,
    rerank: options.rerank,
    logger: options.logger ?? {},
  };
}

/** The engine or driver called `name`, or `invalid_input` that lists those there are. */
export function named<T extends { name: string }>(list: T[], name: string, what: "engine" | "driver"): T {
  const found = list.find((each) => each.name === name);
  if (found) return found;
  const names = list.map((each) => each.name);
  throw new SearchwrightError(
    "invalid_input",
    `There is no ${what} ${describeValue(name)}; this client has ${names.join(", ")}.${didYouMean(name, names)}`,
  );
}

/** The driver that a search or login asks for. It is the first by default, and for `"auto"`. */
export function driverFor({ drivers }: ResolvedOptions, name: string | undefined): Driver {
  return name === undefined || isAuto(drivers, name)
    ? (drivers[0] as Driver)
    : named(drivers, name, "driver");
}

/** The driver that a call asks for to load pages, or else the client's `fetchDriver`. */
export function fetchDriverFor(options: ResolvedOptions, name = options.fetchDriver): Driver | "auto" {
  return isAuto(options.drivers, name) ? "auto" : driverFor(options, name);
}

/** A driver of the user's own that is named "auto" goes first. */
function isAuto(drivers: Driver[], name: string | undefined): boolean {
  return name === "auto" && !drivers.some((driver) => driver.name === name);
}
