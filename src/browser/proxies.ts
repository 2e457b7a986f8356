import type { SearchwrightError } from "../core/errors.js";
import type { AddressGuard } from "../core/guard.js";
import { startGuardProxy } from "../network/proxy/guard-proxy.js";

/** The guard proxies that carry all of one browser's traffic. */
export interface Proxies {
  args: string[];
  /** The entry of `args` that is unique to this browser, by which its process is recognised. */
  marker: string;
  /** The proxy's own port as an http URL. A request for it stays on this machine, with the proxy or without. */
  probeUrl: string;
  admit(guard: AddressGuard): () => void;
  failureFor(url: string): SearchwrightError | undefined;
  wasDisconnected(url: string, since: number): boolean;
  close(): Promise<void>;
}

/**
 * Starts two guard proxies. A proxy cannot tell tabs apart, so the main one makes any connection that some admitted
 * guard allows, and request interception checks each tab's requests. WebSockets cannot be intercepted, so their
 * proxy makes only the connections that every admitted guard allows.
 */
export async function startProxies(): Promise<Proxies> {
  const [web, sockets] = await Promise.all([startGuardProxy(), startGuardProxy()]);
  const admitted = new Set<{ guard: AddressGuard }>();
  let socketGuard: { key: string; release(): void } | undefined;
  const update = (): void => {
    const [first, ...others] = new Map([...admitted].map(({ guard }) => [guard.key, guard])).values();
    const guard = first && strictest(first, others);
    if (guard?.key === socketGuard?.key) return;
    socketGuard?.release();
    socketGuard = guard && { key: guard.key, release: sockets.admit(guard) };
  };
  // Chromium sends WebSockets to the "socks" entry, and uses it for nothing else that has its own.
  const marker = `--proxy-server=http=${web.url};https=${web.url};socks=${sockets.url}`;
  return {
    args: [...web.chromiumArgs.filter((arg) => !arg.startsWith("--proxy-server=")), marker],
    marker,
    probeUrl: web.url.replace("socks5:", "http:"),
    admit(guard) {
      const entry = { guard };
      const release = web.admit(guard);
      admitted.add(entry);
      update();
      return () => {
        if (!admitted.delete(entry)) return;
        release();
        update();
      };
    },
    failureFor: (url) => web.failureFor(url),
    wasDisconnected: (url, since) => web.wasDisconnected(url, since),
    close: async () => void (await Promise.all([web.close(), sockets.close()])),
  };
}

function strictest(first: AddressGuard, others: AddressGuard[]): AddressGuard {
  if (others.length === 0) return first;
  const checkOthers = (url: string, signal?: AbortSignal): Promise<unknown> =>
    Promise.all(others.map((guard) => guard.check(url, signal)));
  return {
    key: JSON.stringify([first, ...others].map((guard) => guard.key).sort()),
    fetch: first.fetch,
    async check(url, signal) {
      await checkOthers(url, signal);
      await first.check(url, signal);
    },
    async connect(host, port, signal) {
      await checkOthers(`http://${/^[^[]*:/.test(host) ? `[${host}]` : host}:${port}/`, signal);
      return first.connect(host, port, signal);
    },
  };
}
