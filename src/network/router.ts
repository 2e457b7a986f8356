import dns from "node:dns/promises";
import type { Socket } from "node:net";
import { LRUCache } from "lru-cache";
import { SearchwrightError } from "../core/errors.js";
import type { NetworkOptions } from "../core/guard.js";
import { abortable, withTimeout } from "../core/util/time.js";
import { connected, type Dialler, dialChecked } from "./dial.js";
import { networkError } from "./failures.js";
import {
  authority,
  fakeIpAddresses,
  fixedAddresses,
  normalizeHost,
  withoutLocalNat64,
} from "./policy/address.js";
import { type Pattern, parseBypass } from "./policy/patterns.js";
import { type NetworkTarget, Policy, type PolicyRules } from "./policy/policy.js";
import { parseProxyUrl, Upstream } from "./proxy/upstream.js";

/** Stand-ins for the system's resolver and dialler. */
export interface NetworkOverrides {
  resolve?: (host: string) => Promise<string[]>;
  dial?: Dialler;
}

/** A target that passed the policy, with the addresses or the proxy to connect to. */
export interface CheckedRoute extends NetworkTarget {
  /** The addresses that may be dialled. Empty when only the upstream proxy can resolve the name. */
  addresses: readonly string[];
  upstream?: Upstream | undefined;
}

/** Behind a proxy, local DNS may never answer for outside names. */
const PROXIED_LOOKUP_MS = 2000;

/** Checks a target, resolves it and connects to a checked address, which defeats DNS rebinding. */
export class Router {
  readonly policy: Policy;
  readonly #upstream: Upstream | undefined;
  readonly #bypass: Pattern;
  readonly #overrides: NetworkOverrides;
  readonly #lookups = new LRUCache<string, Promise<string[]>>({ max: 500, ttl: 30_000 });

  constructor(rules: PolicyRules, proxy: NetworkOptions["proxy"], overrides: NetworkOverrides) {
    const url = proxy && parseProxyUrl(proxy.url);
    if (proxy && !url)
      throw new SearchwrightError("invalid_input", "network.proxy.url must be an http(s) URL.");
    this.policy = new Policy(rules);
    this.#upstream = url && new Upstream(url);
    this.#bypass = parseBypass(proxy?.bypass);
    this.#overrides = overrides;
  }

  /** The proxy through which `target` is reached, if any. */
  upstreamFor({ host, port }: NetworkTarget): Upstream | undefined {
    return this.#bypass(host, port) ? undefined : this.#upstream;
  }

  /** Checks the name, then resolves it and checks its addresses. */
  async route(target: NetworkTarget, signal?: AbortSignal): Promise<CheckedRoute> {
    signal?.throwIfAborted();
    this.policy.screen(target);
    const upstream = this.upstreamFor(target);
    const found =
      fixedAddresses(target.host) ?? (await abortable(this.#lookUp(target.host, upstream), signal));
    // A fake IP says nothing about the host, so the proxy gets the name, as when local DNS has no answer.
    const isUnknown = upstream && fakeIpAddresses(target.host, found).length > 0;
    return { ...target, upstream, addresses: this.policy.select(target, isUnknown ? [] : found) };
  }

  /** Whether this router's rules also allow a route that another router made. */
  allows(route: CheckedRoute): boolean {
    const upstream = this.upstreamFor(route);
    if (upstream ? !upstream.equals(route.upstream) : route.upstream) return false;
    try {
      this.policy.screen(route);
      return this.policy.select(route, route.addresses).length === route.addresses.length;
    } catch {
      return false;
    }
  }

  /** Connects along a route. In the `background`, the attempt does not keep Node alive. */
  connect(route: CheckedRoute, signal?: AbortSignal, { background = false } = {}): Promise<Socket> {
    if (route.upstream) return route.upstream.tunnel(route, signal, { background });
    const socket = dialChecked(route, async () => route.addresses, this.#overrides.dial);
    // Node gives each address that it tries a new handle.
    if (background) socket.unref().on("connectionAttempt", () => socket.unref());
    return connected(socket, authority(route.host, route.port), signal);
  }

  /** Returns a socket synchronously, as an HTTP agent needs. A refusal after the DNS lookup is the socket's error. */
  dial(target: NetworkTarget): Socket {
    this.policy.screen(target);
    return dialChecked(target, async () => (await this.route(target)).addresses, this.#overrides.dial);
  }

  #lookUp(host: string, upstream: Upstream | undefined): Promise<string[]> {
    const key = `${upstream ? "proxied" : "direct"} ${host}`;
    const known = this.#lookups.get(key);
    if (known) return known;
    const lookup = upstream
      ? withTimeout({ ms: PROXIED_LOOKUP_MS, onTimeout: () => "slow" }, () => this.#resolve(host)).catch(
          () => [],
        )
      : this.#resolve(host).catch((error) => {
          this.#lookups.delete(key);
          throw networkError(host, error);
        });
    this.#lookups.set(key, lookup);
    return lookup;
  }

  async #resolve(host: string): Promise<string[]> {
    const found = await (this.#overrides.resolve ?? systemLookup)(host);
    const addresses = found.flatMap((address) => normalizeHost(address) ?? []);
    if (addresses.length === 0) throw Object.assign(new Error("no address"), { code: "ENOTFOUND" });
    return withoutLocalNat64(addresses);
  }
}

async function systemLookup(host: string): Promise<string[]> {
  return (await dns.lookup(host, { all: true })).map(({ address }) => address);
}
