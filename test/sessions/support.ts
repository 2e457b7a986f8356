import { createHash, X509Certificate } from "node:crypto";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { type BrowserSession, BrowserSessions, type BrowserSessionsOptions } from "searchwright/sessions";
import { beforeAll } from "vitest";
import { selfSigned } from "../network/certificate.js";
import { closing, LOOPBACK } from "../support/resources.js";

export const PASSWORD = `s3 "cr#t" <&>/é+%41\\x`;

type Route = string | ((request: IncomingMessage, response: ServerResponse, body: string) => unknown);

/** A site on loopback, by http and https, for the tests of one file. `localhost` makes it a second site. */
export function useSite(routes: Record<string, Route> = {}) {
  const site = {
    http: "",
    https: "",
    /** The flag that makes the browser trust the certificate. */
    args: [] as string[],
    network: { ...LOOPBACK, allowPrivate: [] as string[] },
    /** Serves `route` at a new path. */
    add(route: Route, origin?: string) {
      const path = `/page-${Object.keys(routes).length}`;
      routes[path] = route;
      return (origin ?? site.http) + path;
    },
  };
  const listener = async (request: IncomingMessage, response: ServerResponse) => {
    let body = "";
    for await (const chunk of request.setEncoding("utf8")) body += chunk;
    const route = routes[request.url?.split("?")[0] ?? ""];
    response.setHeader("content-type", "text/html; charset=utf-8");
    if (typeof route === "function") route(request, response, body);
    else response.writeHead(route === undefined ? 404 : 200).end(route && `<!doctype html>${route}`);
  };
  beforeAll(async () => {
    const identity = selfSigned();
    const servers: Server[] = [createServer(listener), createSecureServer(identity, listener)];
    const [plain, secure] = await Promise.all(servers.map(listen));
    const key = new X509Certificate(identity.cert).publicKey.export({ type: "spki", format: "der" });
    site.http = `http://127.0.0.1:${plain}`;
    site.https = `https://127.0.0.1:${secure}`;
    site.args = [
      `--ignore-certificate-errors-spki-list=${createHash("sha256").update(key).digest("base64")}`,
    ];
    site.network.allowPrivate = LOOPBACK.allowHosts.flatMap((host) => [
      `${host}:${plain}`,
      `${host}:${secure}`,
    ]);
    return () => {
      for (const server of servers) server.close().closeAllConnections();
    };
  });
  return site;
}

function listen(server: Server) {
  return new Promise<number>((resolve) =>
    server.listen(0, "127.0.0.1", () => resolve((server.address() as AddressInfo).port)),
  );
}

export const crossSite = (url: string) => url.replace("127.0.0.1", "localhost");

/** One browser for the tests of one file, which reaches only `site`. */
export function useSessions(site: ReturnType<typeof useSite>, options: BrowserSessionsOptions = {}) {
  const shared = {
    sessions: undefined as unknown as BrowserSessions,
    /** A session for the current test, showing `html`. */
    async open(html: string, origin?: string) {
      const session = closing(await shared.sessions.start());
      await session.navigate(site.add(html, origin));
      return session;
    },
  };
  beforeAll(() => {
    const { network, args } = site;
    shared.sessions = new BrowserSessions({ network, args, secrets: { "127.0.0.1": PASSWORD }, ...options });
    return () => shared.sessions.close();
  });
  return shared;
}

/** The ref of the control with this name in a snapshot. */
export function refIn(snapshot: string, name: string) {
  const line = snapshot.split("\n").find((each) => each.includes(`"${name}"`) && each.includes("[ref="));
  const ref = /\[ref=(e\d+)\]/.exec(line ?? "")?.[1];
  if (!ref) throw new Error(`No control named ${name} in:\n${snapshot}`);
  return ref;
}

export async function refOf(session: BrowserSession, name: string) {
  return refIn((await session.snapshot()).content, name);
}

export async function resultOf(session: BrowserSession, source: string) {
  return (await session.evaluate(source, { timeoutMs: 60_000 })).result;
}
