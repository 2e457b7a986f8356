import type { Socket } from "node:net";

/** SSRF protection and proxy settings. By default only public http and https hosts are reached. */
export interface NetworkOptions {
  /**
   * Private, loopback and link-local addresses that may be reached: `host`, `host:port`, `*.domain` or
   * a CIDR range, or `true` for all. Even then, a fetch that began at a public URL may not end there.
   */
  allowPrivate?: boolean | string[] | undefined;
  /**
   * Set it behind a VPN in fake-IP mode (Clash, Surge, sing-box), whose DNS answers every name from
   * `198.18.0.0/15`. Such names are then reached, though the guard cannot see where they lead. Default: false.
   */
  allowFakeIp?: boolean | undefined;
  /** When set, every other host is refused before any DNS lookup. It does not admit private addresses. */
  allowHosts?: string[] | undefined;
  /** Hosts that are always refused. */
  denyHosts?: string[] | undefined;
  /** One upstream HTTP proxy behind the guard, and the hosts that are reached without it. */
  proxy?: { url: string; bypass?: string | string[] | undefined } | undefined;
}

/** The SSRF guard of one call. Every refusal is a `SearchwrightError` with `address_refused`. */
export interface AddressGuard {
  /** Equal for guards with the same rules, so that they may share connections. */
  readonly key: string;
  /** Rejects unless `url` is http or https and its host may be reached. It may look the name up. */
  check(url: string, signal?: AbortSignal): Promise<void>;
  /** Resolves `host`, checks it, and dials that same address, through the upstream proxy if there is one. */
  connect(host: string, port: number, signal?: AbortSignal): Promise<Socket>;
  /** `fetch` that checks every hop and limits the size of the reply. */
  readonly fetch: typeof fetch;
}
