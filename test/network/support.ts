import { once } from "node:events";
import { createServer, type RequestListener, request } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { type AddressInfo, connect, type Server, type Socket, type TcpNetConnectOpts } from "node:net";
import type { Duplex } from "node:stream";
import { onTestFinished } from "vitest";

/** Stands for a public address. It is only ever compared: `fakeInternet` dials loopback in its place. */
export const PUBLIC = "93.184.215.14";

/** A resolver that knows only `names`, and a dialler that records each address and goes to 127.0.0.1 instead. */
export function fakeInternet(names: Record<string, string[] | (() => string[])> = {}) {
  const lookups: string[] = [];
  const dialled: string[] = [];
  const overrides = {
    async resolve(host: string) {
      lookups.push(host);
      const entry = names[host];
      if (!entry) throw Object.assign(new Error("unknown name"), { code: "ENOTFOUND" });
      return typeof entry === "function" ? entry() : entry;
    },
    dial: (options: TcpNetConnectOpts) =>
      connect({
        ...options,
        host: "stand-in.invalid",
        lookup: (host, flags, done) =>
          options.lookup?.(host, flags, (error, found) => {
            if (!error && Array.isArray(found)) dialled.push(...found.map(({ address }) => address));
            done(error, [{ address: "127.0.0.1", family: 4 }]);
          }),
      }),
  };
  return { overrides, lookups, dialled };
}

/** Listens on loopback for the current test, and gives the port. */
export async function listen(server: Server) {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return (server.address() as AddressInfo).port;
}

/**
 * A company's proxy in which every name leads to loopback, on `port` or else the one asked for. It forbids
 * `forbidden.test`, and CONNECT to port 80.
 */
export async function companyProxy(options: {
  port?: number;
  login?: string;
  tls?: { key: string; cert: string };
}) {
  const seen: string[] = [];
  const expected = options.login && `Basic ${Buffer.from(options.login).toString("base64")}`;
  const verdict = ({ method, url = "", headers }: Parameters<RequestListener>[0]) => {
    seen.push(`${method} ${url}`);
    if (headers["proxy-authorization"] !== expected) return 407;
    return url.includes("forbidden.test") || url.endsWith(":80") ? 403 : 200;
  };
  const onRequest: RequestListener = (incoming, response) => {
    const status = verdict(incoming);
    if (status !== 200)
      return void response.writeHead(status, { "x-squid-error": "ERR_ACCESS_DENIED 0" }).end();
    const { port, pathname, search } = new URL(incoming.url ?? "");
    const { "proxy-authorization": _, ...headers } = incoming.headers;
    const to = { host: "127.0.0.1", port: options.port ?? port, path: pathname + search, agent: false };
    const onward = request({ ...to, method: incoming.method, headers, maxHeaderSize: 2 ** 20 }, (reply) => {
      const { connection: _connection, ...rest } = reply.headers;
      reply.pipe(response.writeHead(reply.statusCode ?? 502, rest));
    });
    incoming.pipe(onward.on("error", () => response.destroy()));
  };
  const server = options.tls ? createSecureServer(options.tls, onRequest) : createServer(onRequest);
  server.on("connect", (incoming, client: Duplex) => {
    const status = verdict(incoming);
    if (status !== 200) return void client.end(`HTTP/1.1 ${status} No\r\n\r\n`);
    const site = connect(options.port ?? Number(incoming.url?.split(":").pop()), "127.0.0.1", () => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(site).pipe(client);
    });
    site.on("error", () => client.destroy());
    client.on("error", () => {}).on("close", () => site.destroy());
  });
  const host = `127.0.0.1:${await listen(server)}`;
  return { seen, host, url: `${options.tls ? "https" : "http"}://${host}` };
}
