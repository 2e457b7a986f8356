import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { LRUCache } from "lru-cache";
import { isSearchwrightError, SearchwrightError } from "../../core/errors.js";
import type { AddressGuard } from "../../core/guard.js";
import { networkError } from "../failures.js";
import type { RoutingGuard } from "../guard.js";
import { authority } from "../policy/address.js";
import { type NetworkTarget, targetAt, targetOf } from "../policy/policy.js";
import type { CheckedRoute, Router } from "../router.js";
import { readSocksRequest, SOCKS_REPLY, socksReply, take } from "./socks.js";

/** A loopback SOCKS5 server that all of one browser's traffic has to pass. It never keeps Node alive. */
export interface GuardProxy {
  url: string;
  /** The flags that leave Chromium no way round the proxy. */
  chromiumArgs: string[];
  /**
   * Lets through what `guard` allows, until the returned function is called. With no guard, every new
   * connection is refused. An open connection is closed once guards are admitted and none of them allows it.
   */
  admit(guard: AddressGuard): () => void;
  /** Why the latest connection to this URL's host and port failed, if it did so lately. */
  failureFor(url: string): SearchwrightError | undefined;
  /** Whether the server has ended a connection to this URL's host and port since this `performance.now()`. */
  wasDisconnected(url: string, since: number): boolean;
  close(): Promise<void>;
}

type GuardRouter = Pick<Router, "route" | "allows" | "connect">;

const HANDSHAKE_MS = 30_000;

/** Starts a guard proxy on a free loopback port. */
export async function startGuardProxy(): Promise<GuardProxy> {
  const socks = new SocksServer();
  const server = createServer({ noDelay: true }, (socket) => void socks.accept(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  // A failed accept, as when file handles run out, costs one connection and must not end the process.
  server.unref().on("error", () => {});
  const url = `socks5://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    chromiumArgs: [
      `--proxy-server=${url}`,
      "--proxy-bypass-list=<-loopback>",
      "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    ],
    admit: (guard) => socks.admit(guard),
    failureFor: (address) => socks.failureFor(address),
    wasDisconnected: (address, since) => socks.wasDisconnected(address, since),
    async close() {
      server.close();
      socks.dropAll();
    },
  };
}

class SocksServer {
  readonly #admitted = new Set<{ key: string; router: GuardRouter }>();
  /** Each of the browser's sockets, with its route once it has one. */
  readonly #clients = new Map<Socket, CheckedRoute | undefined>();
  readonly #failures = new LRUCache<string, SearchwrightError>({ max: 500, ttl: 30_000 });
  readonly #disconnectedAt = new LRUCache<string, number>({ max: 500 });

  admit(guard: AddressGuard): () => void {
    const entry = { key: guard.key, router: routerOf(guard) };
    const dropRefused = (): void => {
      if ([...this.#admitted].some((other) => other !== entry && other.key === entry.key)) return;
      for (const [client, route] of this.#clients) if (route && this.#isRefused(route)) client.destroy();
    };
    this.#admitted.add(entry);
    dropRefused();
    return () => {
      if (this.#admitted.delete(entry)) dropRefused();
    };
  }

  failureFor(url: string): SearchwrightError | undefined {
    return this.#failures.get(authorityOf(url));
  }

  wasDisconnected(url: string, since: number): boolean {
    return (this.#disconnectedAt.get(authorityOf(url)) ?? 0) > since;
  }

  dropAll(): void {
    for (const client of this.#clients.keys()) client.destroy();
  }

  async accept(client: Socket): Promise<void> {
    const left = new AbortController();
    this.#clients.set(client, undefined);
    client.unref().on("error", () => {});
    client.on("close", () => {
      this.#clients.delete(client);
      left.abort();
    });
    const timer = setTimeout(() => client.destroy(), HANDSHAKE_MS).unref();
    try {
      const { host, port } = await readSocksRequest(client);
      clearTimeout(timer);
      await this.#serve(client, targetAt(host, port), left.signal);
    } catch {
      clearTimeout(timer);
      client.destroySoon();
    }
  }

  async #serve(client: Socket, target: NetworkTarget, signal: AbortSignal): Promise<void> {
    const name = authority(target.host, target.port);
    const report = (error: unknown): void => void this.#failures.set(name, networkError(name, error));
    let hasReplied = false;
    const reply = (code: number): void => {
      if (hasReplied) return;
      hasReplied = true;
      client.write(socksReply(code));
    };
    try {
      const { router, route } = await this.#choose(target, signal);
      // The guards may have changed during the lookup.
      if (signal.aborted || this.#isRefused(route)) throw unguarded(name);
      this.#clients.set(client, route);
      const onEnded = (): void => {
        const isByBrowser = client.readableEnded || client.errored;
        if (!isByBrowser) this.#disconnectedAt.set(name, performance.now());
      };
      client.once("finish", onEnded).once("close", onEnded);
      if (route.upstream && route.port !== 443) {
        // Plain http is forwarded and all else is tunnelled. Only the first bytes show which this is.
        const { forwardPlainHttp } = await import("./forward.js");
        reply(SOCKS_REPLY.ok);
        const first = await take(client).catch(() => undefined);
        if (!first) return void client.destroy();
        client.unshift(first);
        this.#failures.delete(name);
        if (isPlainHttp(first)) return forwardPlainHttp(client, route, route.upstream, report);
      }
      const site = await router.connect(route, signal, { background: true });
      this.#failures.delete(name);
      reply(SOCKS_REPLY.ok);
      splice(client, site);
    } catch (error) {
      if (!signal.aborted) report(error);
      reply(isSearchwrightError(error, "address_refused") ? SOCKS_REPLY.notAllowed : SOCKS_REPLY.failed);
      throw error;
    }
  }

  /** The first guard that allows `target`, newest first. */
  async #choose(
    target: NetworkTarget,
    signal: AbortSignal,
  ): Promise<{ router: GuardRouter; route: CheckedRoute }> {
    let refusal: unknown;
    const routers = new Map([...this.#admitted].reverse().map(({ key, router }) => [key, router]));
    for (const router of routers.values()) {
      try {
        return { router, route: await router.route(target, signal) };
      } catch (error) {
        if (!refusal || !isSearchwrightError(error, "address_refused")) refusal = error;
      }
    }
    throw refusal ?? unguarded(authority(target.host, target.port));
  }

  #isRefused(route: CheckedRoute): boolean {
    return this.#admitted.size > 0 && ![...this.#admitted].some(({ router }) => router.allows(route));
  }
}

/** Adapts a custom guard. It reports no addresses, so it allows only the routes that it checked itself. */
function routerOf(guard: AddressGuard | RoutingGuard): GuardRouter {
  if ("router" in guard) return guard.router;
  const checked = new WeakSet<CheckedRoute>();
  return {
    async route(target, signal) {
      await guard.check(`http://${authority(target.host, target.port)}/`, signal);
      // 0.0.0.0 is a placeholder. It is not public, so no built-in guard accepts this route as its own.
      const route = { ...target, addresses: ["0.0.0.0"] };
      checked.add(route);
      return route;
    },
    allows: (route) => checked.has(route),
    connect: ({ host, port }, signal) => guard.connect(host, port, signal),
  };
}

/** "" for a URL that no connection can be made to. */
function authorityOf(url: string): string {
  try {
    const { host, port } = targetOf(url.replace(/^ws/, "http"));
    return authority(host, port);
  } catch {
    return "";
  }
}

function unguarded(name: string): SearchwrightError {
  return new SearchwrightError("address_refused", `Refused ${name}: no running call may reach it.`);
}

/** WebSockets begin as http too, but proxies carry them only in a tunnel. */
function isPlainHttp(first: Buffer): boolean {
  const text = first.toString("latin1");
  return /^[A-Z]/.test(text) && !/\r\nupgrade: *websocket\r\n/i.test(`${text.split("\r\n\r\n")[0]}\r\n`);
}

function splice(client: Socket, site: Socket): void {
  if (client.destroyed) return void site.destroy();
  site.unref().setNoDelay(true);
  // What the site sent before it closed is still delivered; a reset stays a reset.
  // Node fails to reset a socket that is shutting down, and then never closes it.
  site.on("error", () => client.destroyed || client.writableEnded || client.resetAndDestroy());
  site.on("close", () => client.destroySoon());
  client.on("close", () => site.destroy());
  client.pipe(site).pipe(client);
}
