import { createError } from "../../core/advice.js";
import type { SearchwrightError } from "../../core/errors.js";
import type { NetworkOptions } from "../../core/guard.js";
import { describeValue } from "../../core/util/describe-value.js";
import {
  authority,
  fakeIpAddresses,
  fixedAddresses,
  isPublicAddress,
  normalizeHost,
  unwrapped,
} from "./address.js";
import { anyOf, type Pattern } from "./patterns.js";

/** Where a connection is to go. `host` is normalised. */
export interface NetworkTarget {
  host: string;
  port: number;
}

/** The network options, and the exceptions that a call adds to them. */
export interface PolicyRules extends Omit<NetworkOptions, "proxy"> {
  /** Each `host:port` that may be private whatever `allowPrivate` says. */
  admitted?: string[];
  /** Set for a fetch that began at a public URL, to which `allowPrivate` does not apply. */
  publicStart?: boolean;
}

/** Reads a host and port as a client gave them. */
export function targetAt(hostText: string, port: number): NetworkTarget {
  const host = normalizeHost(hostText);
  if (host !== undefined && Number.isInteger(port) && port > 0 && port <= 65_535) return { host, port };
  throw refused(describeValue(`${hostText}:${port}`), "it is not a valid host and port");
}

/** The host and port of an http or https URL. Anything else is refused. */
export function targetOf(url: string | URL): NetworkTarget {
  if (!URL.canParse(url)) {
    const fact = `${describeValue(url)} is not a URL.`;
    throw createError("invalid_input", fact, ["give it in full, with https://"]);
  }
  const { protocol, hostname, port, href } = new URL(url);
  if (protocol !== "http:" && protocol !== "https:") {
    throw refused(describeValue(href), "only http and https URLs can be read");
  }
  return targetAt(hostname, Number(port || (protocol === "https:" ? 443 : 80)));
}

/** Decides which hosts and addresses may be reached. It does no I/O. */
export class Policy {
  readonly #allowed: Pattern;
  readonly #denied: Pattern;
  readonly #mayBePrivate: Pattern;
  readonly #publicStart: boolean;
  readonly #allowFakeIp: boolean;

  constructor(rules: PolicyRules) {
    const { allowHosts, denyHosts = [], allowPrivate, admitted = [], publicStart = false } = rules;
    const named = publicStart ? false : allowPrivate;
    this.#allowed = allowHosts ? anyOf(allowHosts) : () => true;
    this.#denied = anyOf(denyHosts);
    this.#mayBePrivate = named === true ? () => true : anyOf([...(named || []), ...admitted]);
    this.#publicStart = publicStart;
    this.#allowFakeIp = rules.allowFakeIp === true;
  }

  /** Throws every refusal that needs no DNS lookup. */
  screen(target: NetworkTarget): void {
    const { host, port } = target;
    const name = authority(host, port);
    if (this.#denied(host, port))
      throw refused(name, "network.denyHosts lists it", "take it out of {network.denyHosts}");
    if (!this.#allowed(host, port)) {
      throw refused(name, "network.allowHosts does not list it", `add "${host}" to {network.allowHosts}`);
    }
    const addresses = fixedAddresses(host);
    if (addresses) this.select(target, addresses);
  }

  /**
   * Those of a host's addresses that may be dialled; it throws if there are none. A name that is private
   * throughout needs only one allowed address, as `localhost` does when `127.0.0.1` is allowed. One
   * that mixes public addresses with refused ones is refused whole.
   */
  select(target: NetworkTarget, addresses: readonly string[]): string[] {
    const { host, port } = target;
    const denied = addresses.find((ip) => this.#denied(ip, port) || this.#denied(unwrapped(ip), port));
    if (denied) {
      throw refused(authority(host, port), `network.denyHosts lists its address, ${unwrapped(denied)}`);
    }
    if (this.#mayBePrivate(host, port)) return [...addresses];
    const fake = fakeIpAddresses(host, addresses);
    if (fake.length > 0 && this.#allowFakeIp) return fake;
    const usable = addresses.filter((ip) => isPublicAddress(ip) || this.#mayBePrivate(ip, port));
    const refusedAddress = addresses.find((ip) => !usable.includes(ip));
    if (fake.length > 0 && usable.length === 0) throw fakeIpRefusal(target, fake);
    if (refusedAddress && (usable.length === 0 || usable.some(isPublicAddress)))
      throw this.#private(target, refusedAddress);
    return usable;
  }

  #private({ host, port }: NetworkTarget, address: string): SearchwrightError {
    const name = authority(host, port);
    const cause = address === host ? "it is a private address" : `it leads to the private address ${address}`;
    if (!this.#publicStart)
      return refused(name, cause, `if you trust it, add "${name}" to {network.allowPrivate}`);
    const advice = "if you trust it, list it in {network.allowPrivate} and fetch it directly";
    return refused(name, `${cause}, which a fetch that began at a public URL may not reach`, advice);
  }
}

function fakeIpRefusal({ host, port }: NetworkTarget, [address]: string[]): SearchwrightError {
  return refused(
    authority(host, port),
    `it resolves to ${address}, as every name does behind a VPN in fake-IP mode (Clash, Surge, sing-box)`,
    "if you use one, set {network.allowFakeIp} (SEARCHWRIGHT_ALLOW_FAKE_IP=1)",
  );
}

function refused(what: string, why: string, ...advice: string[]): SearchwrightError {
  return createError("address_refused", `Refused ${what}: ${why}.`, advice);
}
