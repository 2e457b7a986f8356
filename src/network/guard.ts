import { createHash } from "node:crypto";
import { isSearchwrightError } from "../core/errors.js";
import type { AddressGuard, NetworkOptions } from "../core/guard.js";
import { authority, fakeIpAddresses, isPublicAddress } from "./policy/address.js";
import { type BlockRule, blockRules } from "./policy/block-list.js";
import { anyOf } from "./policy/patterns.js";
import { type Rules, targetAt, targetOf } from "./policy/policy.js";
import { type NetworkOverrides, Router } from "./router.js";
import { TtlCache } from "./ttl-cache.js";

/** A guard of ours, which can also say how it would connect. */
export interface RoutingGuard extends AddressGuard {
  readonly router: Router;
  readonly blockList: BlockRule[];
}

/** Guards that decide alike are one object, so that they share DNS answers and idle connections. */
const guards = new TtlCache<RoutingGuard>(64, Number.POSITIVE_INFINITY);

/**
 * The guard for `options`. The host and port of each base URL in `admit` may be private, though
 * `allowHosts` and `denyHosts` still apply to them.
 */
export function createGuard(
  options: NetworkOptions,
  extra: { admit?: string[] } & NetworkOverrides = {},
): RoutingGuard {
  const { admit = [], ...wiring } = extra;
  const admitted = admit.map(targetOf).map(({ host, port }) => authority(host, port));
  return guardFor({ ...options, admitted: [...new Set(admitted)].sort() }, wiring);
}

/**
 * The guard for a fetch of `url`, which is refused here if it may not be reached. A fetch that begins
 * at a public URL gets no `allowPrivate`, so that no outside page can lead it inside.
 */
export async function guardForFetch(
  options: NetworkOptions,
  url: string,
  signal?: AbortSignal,
  wiring: NetworkOverrides = {},
): Promise<RoutingGuard> {
  const target = targetOf(url);
  const guard = guardFor(options, wiring);
  const { addresses } = await guard.router.route(target, signal).catch((error) => {
    // A name that does not resolve is the driver's to report, and counts as public meanwhile.
    if (isSearchwrightError(error, "network_error") && !signal?.aborted) return { addresses: [] };
    throw error;
  });
  const { allowPrivate, allowFakeIp } = options;
  const isFake = allowFakeIp && fakeIpAddresses(target.host, addresses).length > 0;
  const isPrivate =
    addresses.length > 0 && !isFake
      ? !addresses.some(isPublicAddress)
      : Array.isArray(allowPrivate) && anyOf(allowPrivate)(target.host, target.port);
  return isPrivate || !allowPrivate ? guard : guardFor({ ...options, publicStart: true }, wiring);
}

/** What a page may refuse on a guard's behalf. A guard that is not ours is asked about everything. */
export function blockListOf(guard: AddressGuard | RoutingGuard): BlockRule[] {
  return "blockList" in guard ? guard.blockList : [];
}

function guardFor(rules: Rules & NetworkOptions, wiring: NetworkOverrides): RoutingGuard {
  const { allowPrivate, allowHosts, denyHosts = [], admitted = [], publicStart, proxy } = rules;
  const mayBePrivate = publicStart ? "never" : allowPrivate || [];
  const decisive = [mayBePrivate, allowHosts, denyHosts, mayBePrivate === true ? [] : admitted, proxy];
  if (rules.allowFakeIp) decisive.push("fake-ip");
  // Hashed, because the proxy's URL can hold a password.
  const key = createHash("sha256").update(JSON.stringify(decisive)).digest("base64url").slice(0, 22);
  const build = (): RoutingGuard => guardOn(new Router(rules, proxy, wiring), key, blockRules(rules));
  return wiring.resolve || wiring.dial ? build() : (guards.get(key) ?? guards.set(key, build()));
}

function guardOn(router: Router, key: string, blockList: BlockRule[]): RoutingGuard {
  let loading: Promise<typeof fetch> | undefined;
  return {
    key,
    router,
    blockList,
    check: async (url, signal) => void (await router.route(targetOf(url), signal)),
    connect: async (host, port, signal) =>
      router.connect(await router.route(targetAt(host, port), signal), signal),
    fetch: async (input, init) => {
      loading ??= import("./http/fetch.js").then(({ guardedFetch }) => guardedFetch(router));
      return (await loading)(input, init);
    },
  };
}
