import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { isSearchwrightError } from "../core/errors.js";
import type { AddressGuard, NetworkOptions } from "../core/guard.js";
import { authority, fakeIpAddresses, isPublicAddress } from "./policy/address.js";
import { type BlockRule, blockRules } from "./policy/block-list.js";
import { anyOf } from "./policy/patterns.js";
import { type PolicyRules, targetAt, targetOf } from "./policy/policy.js";
import { type NetworkOverrides, Router } from "./router.js";

/** The built-in SSRF guard. It exposes its router, so that the guard proxy can dial the checked addresses. */
export interface RoutingGuard extends AddressGuard {
  readonly router: Router;
  readonly blockList: BlockRule[];
}

/** Guards with equal rules are cached, so that they share DNS answers and idle connections. */
const guards = new LRUCache<string, RoutingGuard>({ max: 64 });

/**
 * The guard for `options`. The host and port of each base URL in `admit` may be private, though
 * `allowHosts` and `denyHosts` still apply to them.
 */
export function createGuard(
  options: NetworkOptions,
  extra: { admit?: string[] } & NetworkOverrides = {},
): RoutingGuard {
  const { admit = [], ...overrides } = extra;
  const admitted = admit.map(targetOf).map(({ host, port }) => authority(host, port));
  return guardFor({ ...options, admitted: [...new Set(admitted)].sort() }, overrides);
}

/**
 * The guard for a fetch of `url`, which is refused here if it may not be reached. A fetch that begins
 * at a public URL gets no `allowPrivate`, so that a public page cannot redirect it to a private host.
 */
export async function guardForFetch(
  options: NetworkOptions,
  url: string,
  signal?: AbortSignal,
  overrides: NetworkOverrides = {},
): Promise<RoutingGuard> {
  const target = targetOf(url);
  const guard = guardFor(options, overrides);
  const { addresses } = await guard.router.route(target, signal).catch((error) => {
    // The driver reports a failed DNS lookup itself. Until then the host counts as public.
    if (isSearchwrightError(error, "network_error") && !signal?.aborted) return { addresses: [] };
    throw error;
  });
  const { allowPrivate, allowFakeIp } = options;
  const isFake = allowFakeIp && fakeIpAddresses(target.host, addresses).length > 0;
  const isPrivate =
    addresses.length > 0 && !isFake
      ? !addresses.some(isPublicAddress)
      : Array.isArray(allowPrivate) && anyOf(allowPrivate)(target.host, target.port);
  return isPrivate || !allowPrivate ? guard : guardFor({ ...options, publicStart: true }, overrides);
}

/** URL patterns that Chromium can block without asking the guard. A custom guard has none. */
export function blockListOf(guard: AddressGuard | RoutingGuard): BlockRule[] {
  return "blockList" in guard ? guard.blockList : [];
}

function guardFor(rules: PolicyRules & NetworkOptions, overrides: NetworkOverrides): RoutingGuard {
  const { allowPrivate, allowFakeIp = false, allowHosts, denyHosts = [], publicStart, proxy } = rules;
  const mayBePrivate = publicStart ? "never" : allowPrivate || [];
  const admitted = mayBePrivate === true ? [] : (rules.admitted ?? []);
  const decisive = [mayBePrivate, allowFakeIp, allowHosts, denyHosts, admitted, proxy];
  // Hashed, because the proxy's URL can hold a password.
  const key = hash("sha256", JSON.stringify(decisive), "base64url").slice(0, 22);
  const build = (): RoutingGuard => guardOn(new Router(rules, proxy, overrides), key, blockRules(rules));
  if (overrides.resolve || overrides.dial) return build();
  const guard = guards.get(key) ?? build();
  guards.set(key, guard);
  return guard;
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
