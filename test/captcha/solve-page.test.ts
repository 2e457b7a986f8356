import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { describe, expect, test } from "vitest";
import { SolveServer } from "../../src/captcha/solve-server.js";
import type { SolvePageOptions } from "../../src/core/captcha.js";
import type { RemoteView, ViewFrame, ViewInput } from "../../src/core/driver.js";
import { reservePort } from "../support/ports.js";
import { closing, failure, serve } from "../support/resources.js";

const PATIENT = { timeout: 30_000 };

async function publish(options: SolvePageOptions = {}) {
  const inputs: ViewInput[] = [];
  const watches: { signal: AbortSignal; onFrame(frame: ViewFrame): void }[] = [];
  const view: RemoteView = {
    async watch(onFrame, { signal }) {
      watches.push({ onFrame, signal });
      onFrame({ jpeg: Buffer.from("first"), width: 800, height: 600 });
    },
    async send(input) {
      await new Promise((resolve) => setTimeout(resolve, inputs.length % 3));
      if (input.type === "keydown" && input.key === "Unknown") throw new Error("No such key.");
      inputs.push(input);
    },
  };
  const server = closing(new SolveServer(options));
  const page = await server.publish({ view, message: "Solve it.", url: "https://example.com/" });
  return { server, view, inputs, watches, ...page };
}

/** Unlike fetch, this may set Host and Origin. */
async function ask(url: string, headers: Record<string, string> = {}, body?: string) {
  const outgoing = request(url, { method: body === undefined ? "GET" : "POST", headers, agent: false }).end(
    body,
  );
  return (await once(outgoing, "response"))[0] as IncomingMessage;
}

const statusOf = async (...args: Parameters<typeof ask>) => (await ask(...args)).resume().statusCode;

function eventsOf(stream: IncomingMessage) {
  let text = "";
  stream.on("data", (chunk) => (text += chunk));
  return () => [...text.matchAll(/^data: (.*)\n\n/gm)].map((match) => JSON.parse(match[1] as string));
}

describe("who may reach it", () => {
  test("only the holder of the secret, until the page ends", async () => {
    const { url, end } = await publish();
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/solve\/[\w-]{32}$/);
    expect(await statusOf(url)).toBe(200);
    const origin = new URL(url).origin;
    const wrong = url.slice(0, -1) + (url.endsWith("A") ? "B" : "A");
    for (const other of [origin, `${origin}/solve/`, wrong, url.slice(0, -1), `${url}%`, `${url}/other`]) {
      expect(await statusOf(other), other).toBe(404);
    }
    end("expired");
    for (const path of ["", "/events"]) expect(await statusOf(url + path)).toBe(404);
    expect(await statusOf(`${url}/input`, {}, "[]")).toBe(404);
  });

  test("loopback names on any port, and no other Host or Origin", async () => {
    const { url, inputs } = await publish();
    expect(await statusOf(url, { host: "localhost:9000" })).toBe(200);
    expect(await statusOf(url, { host: "[::1]:9000" })).toBe(200);
    for (const host of ["other.example", "localhost.other.example", "other.example@localhost"]) {
      expect(await statusOf(url, { host })).toBe(403);
    }
    const move = '[{"type":"move","x":1,"y":1}]';
    for (const origin of ["https://other.example", "null", "http://127.0.0.1:1"]) {
      expect(await statusOf(`${url}/input`, { origin }, move)).toBe(403);
      expect(await statusOf(`${url}/events`, { origin })).toBe(403);
    }
    expect(inputs).toEqual([]);
    const tunnel = { host: "localhost:9000", origin: "http://localhost:9000" };
    expect(await statusOf(`${url}/input`, tunnel, move)).toBe(204);
  });

  test("publicUrl names it, whether or not a proxy strips its path", async () => {
    const port = await reservePort();
    const { url } = await publish({ port, publicUrl: "https://agent.example/help/" });
    expect(url).toMatch(/^https:\/\/agent\.example\/help\/solve\/[\w-]+$/);
    const headers = { host: "agent.example", origin: "https://agent.example" };
    const { pathname } = new URL(url);
    expect(await statusOf(`http://127.0.0.1:${port}${pathname}`, headers)).toBe(200);
    expect(await statusOf(`http://127.0.0.1:${port}${pathname.slice("/help".length)}`, headers)).toBe(200);
  });

  test("another server can serve it", async () => {
    const { server, url } = await publish();
    const outer = await serve(
      (incoming, response) => server.handle(incoming, response) || response.end("outer"),
    );
    const inside = outer.url + new URL(url).pathname;
    expect(await statusOf(inside, { host: "ingress.example", origin: "https://ingress.example" })).toBe(200);
    expect(await statusOf(inside, { host: "ingress.example", origin: "https://other.example" })).toBe(403);
    expect(await (await fetch(`${outer.url}/mcp`)).text()).toBe("outer");
  });

  test("it is never cached, framed or named in a referrer", async () => {
    const { headers } = await fetch((await publish()).url);
    expect(headers.get("cache-control")).toContain("no-store");
    expect(headers.get("referrer-policy")).toBe("no-referrer");
    expect(headers.get("content-security-policy")).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
    expect(headers.get("content-security-policy")).not.toContain("unsafe");
  });
});

describe("pictures", () => {
  test("viewers share one watch, which lasts only while someone looks", async () => {
    const { url, watches } = await publish();
    expect(watches).toHaveLength(0);
    const viewers = [await ask(`${url}/events`), await ask(`${url}/events`)];
    for (const events of viewers.map(eventsOf)) {
      await expect.poll(() => events().map(({ type }) => type), PATIENT).toEqual(["hello", "frame"]);
    }
    expect(watches).toHaveLength(1);
    for (const viewer of viewers) viewer.destroy();
    await expect.poll(() => watches[0]?.signal.aborted, PATIENT).toBe(true);
    (await ask(`${url}/events`)).resume();
    expect(watches).toHaveLength(2);
  });

  test("a slow viewer skips to the newest picture", async () => {
    const { url, watches } = await publish();
    const events = eventsOf(await ask(`${url}/events`));
    for (let width = 1; width <= 100; width++)
      watches[0]?.onFrame({ jpeg: Buffer.alloc(100_000), width, height: 1 });
    await expect.poll(() => events().at(-1)?.width, PATIENT).toBe(100);
    expect(events().length).toBeLessThan(10);
  });

  test("viewers hear the outcome even when the server closes at once", async () => {
    const { url, end, server } = await publish();
    const events = eventsOf(await ask(`${url}/events`));
    end("cleared");
    await server.close();
    await expect.poll(() => events().at(-1), PATIENT).toEqual({ type: "end", outcome: "cleared" });
  });

  test("viewers hear why a tab cannot be shown", async () => {
    const { url, view } = await publish();
    view.watch = () => Promise.reject(new Error("The tab was lost."));
    const events = eventsOf(await ask(`${url}/events`));
    await expect
      .poll(() => events().at(-1), PATIENT)
      .toEqual({ type: "problem", message: "The tab was lost." });
  });
});

describe("input", () => {
  test("arrives in order, also past a key that the tab refuses", async () => {
    const { url, inputs } = await publish();
    const moves = Array.from({ length: 20 }, (_, x) => ({ type: "move", x, y: 0 }));
    const body = JSON.stringify([{ type: "keydown", key: "Unknown" }, ...moves]);
    const reply = await fetch(`${url}/input`, { method: "POST", body });
    expect([reply.status, await reply.text()]).toEqual([502, "No such key."]);
    expect(inputs).toEqual(moves);
  });

  test("is refused whole when it is malformed or too large", async () => {
    const { url, inputs } = await publish();
    const move = { type: "move", x: 1, y: 1 };
    const bad = [
      {},
      [move, { type: "eval" }],
      [{ ...move, x: "1" }],
      [{ ...move, x: 1e9 }],
      Array(201).fill(move),
    ];
    for (const body of ["", "{", ...bad.map((value) => JSON.stringify(value))]) {
      expect(await statusOf(`${url}/input`, {}, body), body).toBe(400);
    }
    expect(await statusOf(`${url}/input`, {}, " ".repeat(512 * 1024 + 1))).toBe(413);
    expect(await statusOf(`${url}/done`, {}, "")).toBe(404);
    expect(inputs).toEqual([]);
  });
});

describe("lifetime", () => {
  test("a taken port is named, and tried again at the next challenge", async () => {
    const taken = await serve(() => {}, await reservePort());
    const server = closing(new SolveServer({ port: taken.port }));
    const content = { view: (await publish()).view, message: "", url: "" };
    expect((await failure(server.publish(content))).message).toContain(
      `port ${taken.port}: the port is in use`,
    );
    await new Promise((resolve) => taken.server.close(resolve));
    expect(await statusOf((await server.publish(content)).url)).toBe(200);
    await server.close();
    expect((await failure(server.publish(content))).code).toBe("closed");
  });

  test("neither the server nor a viewer keeps Node alive", () => {
    const script = `
      import { get } from "node:http";
      import { SolveServer } from "./src/captcha/solve-server.ts";
      const view = { watch: async () => {}, send: async () => {} };
      const { url } = await new SolveServer({}).publish({ view, message: "", url: "" });
      get(url + "/events", (reply) => { console.log(String(reply.statusCode)); reply.socket.unref(); });`;
    const run = spawnSync(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script], {
      encoding: "utf8",
      timeout: 60_000,
    });
    expect([run.status, run.stdout.trim()]).toEqual([0, "200"]);
  });
});
