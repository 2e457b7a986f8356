import { once } from "node:events";
import { chmodSync, copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { relay, SearchClient } from "searchwright";
import { describe, expect, it } from "vitest";
import { type ClientOptions, WebSocket } from "ws";
import { parseAddress } from "../../src/drivers/relay/address.js";
import { Channel } from "../../src/drivers/relay/channel.js";
import { PROTOCOL } from "../../src/drivers/relay/protocol.js";
import { listedSite, parseSettings, parseSite } from "../../src/extension/settings.js";
import { reservePort } from "../support/ports.js";
import { closing, failure, serve, tempDir } from "../support/resources.js";
import { type Pairing, runCli, until } from "./chrome.js";
import { relayClient, relayHealth } from "./support.js";

const FIXTURES = join(import.meta.dirname, "fixtures");
const EXTENSION = { origin: `chrome-extension://${"a".repeat(32)}` };
const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));

async function newPlace() {
  const place = { stateDir: tempDir(), port: await reservePort() };
  const pair = async (...flags: string[]): Promise<Pairing> =>
    JSON.parse(await runCli(place, "extension", "--json", ...flags));
  return { ...place, pair, file: join(place.stateDir, "relay-pairing.json") };
}

/** A relay that listens, with a call that waits for the extension. */
async function listening() {
  const place = await newPlace();
  const { code } = await place.pair();
  const web = relayClient(place);
  const address = `127.0.0.1:${place.port}`;
  const call = () => failure(web.fetch("http://localhost/"));
  const first = call();
  await until(() => fetch(`http://${address}/`).catch(() => false));
  const dial = (options?: ClientOptions) => new WebSocket(`ws://${address}`, options).on("error", () => {});
  return { web, code, address, call, first, dial };
}

describe("relay()", () => {
  it("is a default driver, whose health starts and creates nothing before a pairing", async () => {
    const { stateDir, port } = await newPlace();
    expect(closing(new SearchClient({ stateDir })).drivers).toEqual(["stealth", "relay", "http"]);
    expect(await relayHealth(relayClient({ stateDir, port }))).toMatchObject({
      state: "never_seen",
      available: false,
    });
    expect(readdirSync(stateDir)).toEqual([]);
    await expect(fetch(`http://127.0.0.1:${port}/`)).rejects.toThrow();
  });

  it.each([
    { url: "http://example.com:15552" },
    { url: "http://0.0.0.0:1" },
    { url: "https://localhost" },
    { port: 0 },
    { prot: 1 },
  ])("refuses %o", (options) => expect(() => relay(options)).toThrow(/^relay\(\): /));

  it("says how to set the extension up when there is none", async () => {
    const error = await failure(relayClient(await newPlace()).fetch("http://localhost/"));
    expect(error).toMatchObject({ code: "browser_unavailable", retryable: false });
    expect(error.message).toContain("searchwright extension");
  });

  it("fails the calls that queued behind one without a wait of their own", async () => {
    const web = relayClient(await newPlace(), { maxFetchTabs: 1 });
    const [first, ...queued] = ["a", "b", "c"].map((path) => failure(web.fetch(`http://localhost/${path}`)));
    const { message } = (await first) ?? {};
    const outcome = await Promise.race([Promise.all(queued), sleep(3000, "still waiting", { ref: false })]);
    expect(outcome).toMatchObject([{ message }, { message }]);
  });

  it("says when another program has its port", async () => {
    const { port } = await serve((_request, response) => response.end("Hello"));
    const error = await failure(relayClient({ stateDir: tempDir(), port }).fetch("http://localhost/"));
    expect(error.message).toContain("did not prove the pairing code");
  });

  it("says to reload an extension of another protocol", async () => {
    const { code, address, call, dial, web } = await listening();
    const channel = closing(
      await Channel.open(dial(EXTENSION), "caller", { code, address, role: "extension" }),
    );
    channel.send({ type: "heartbeat", protocol: PROTOCOL + 1, paused: false });
    expect((await call()).message).toContain("reload the extension");
    expect(await relayHealth(web)).toMatchObject({ available: false });
  });

  it("gives a caller without the code nothing but a nonce", async () => {
    const { code, address, dial, web } = await listening();
    for (const options of [
      { origin: "http://localhost" },
      { origin: "null" },
      { headers: { host: "rebound.example" } },
    ]) {
      expect((await failure(once(dial(options), "open"))).message).toContain("403");
    }
    expect(await (await fetch(`http://${address}/health`)).text()).toBe("");
    for (const terms of [
      { code: "f".repeat(40), address, role: "extension" },
      { code, address: "127.0.0.1:1", role: "extension" },
      { code, address, role: "peer" },
    ] as const) {
      await expect(Channel.open(dial(EXTENSION), "caller", terms)).rejects.toThrow();
    }
    for (const answer of ["nonsense", "x".repeat(100_000), undefined]) {
      const socket = dial();
      const heard: string[] = [];
      socket.on("message", (data) => heard.push(String(data)) && answer && socket.send(answer));
      await new Promise((resolve) => socket.once("close", resolve));
      expect(heard).toEqual([expect.stringMatching(/^\{"nonce":"\w+"\}$/)]);
    }
    expect(await relayHealth(web)).toMatchObject({ state: "never_seen" });
  });

  it("ends a connection at a message that was not sealed with the code", async () => {
    const { code, address, dial, web } = await listening();
    const socket = dial(EXTENSION);
    await Channel.open(socket, "caller", { code, address, role: "extension" });
    socket.send(Buffer.from(JSON.stringify({ type: "heartbeat", protocol: PROTOCOL, paused: false })));
    await once(socket, "close");
    expect(await relayHealth(web)).toMatchObject({ available: false });
  });
});

describe("searchwright extension", () => {
  it("gives processes that start at once one folder and one code, which only its owner can read", async () => {
    const place = await newPlace();
    const [first, ...others] = await Promise.all([place.pair(), place.pair(), place.pair()]);
    expect(first).toEqual({
      path: join(place.stateDir, "extension"),
      url: `http://127.0.0.1:${place.port}`,
      code: expect.stringMatching(/^[\da-f]{40}$/),
    });
    expect(others).toEqual([first, first]);
    if (process.platform !== "win32") expect(statSync(place.file).mode & 0o777).toBe(0o600);
    const text = await runCli(place, "extension");
    for (const part of [...Object.values(first), "Load unpacked"]) expect(text).toContain(part);
  });

  it("reads a version 1 pairing, and replaces a damaged or newer one only when told to", async () => {
    const place = await newPlace();
    copyFileSync(join(FIXTURES, "relay-pairing-v1.json"), place.file);
    chmodSync(place.file, 0o644);
    expect((await place.pair()).code).toBe("0123456789abcdef0123456789abcdef01234567");
    if (process.platform !== "win32") expect(statSync(place.file).mode & 0o777).toBe(0o600);
    for (const [text, advice] of [
      ['{"version":2}', "newer searchwright"],
      ["{", "--new-code"],
    ] as const) {
      writeFileSync(place.file, text);
      expect((await failure(place.pair())).stderr).toContain(advice);
    }
    expect((await place.pair("--new-code")).code).toBe(readJson(place.file).code);
  });

  it("has the relay bring an older folder up to date", async () => {
    const place = await newPlace();
    const { path } = await place.pair();
    const manifest = readJson(path, "manifest.json");
    expect(manifest.version).toBe(readJson("package.json").version.replace(/[-+].*/, ""));
    writeFileSync(join(path, "manifest.json"), JSON.stringify({ ...manifest, version: "0.0.1" }));
    writeFileSync(join(path, "background.js"), "old");
    void failure(relayClient(place).fetch("http://localhost/"));
    await until(() => readJson(path, "manifest.json").version === manifest.version);
    expect(readFileSync(join(path, "background.js"))).toEqual(readFileSync("dist/extension/background.js"));
  });
});

describe("the extension's settings", () => {
  it("reads version 1, and takes a newer version as not paired", () => {
    const { version: _version, ...settings } = readJson(FIXTURES, "settings-v1.json");
    expect(parseSettings(readJson(FIXTURES, "settings-v1.json"))).toEqual(settings);
    expect(parseSettings({ ...settings, version: 2 }).code).toBe("");
  });

  it("covers a listed site's subdomains and no other site, however it was typed", () => {
    const typed = fc.constantFrom("%", " https://%/a?b ", "*.%", "%.", "%:8443");
    const property = fc.property(fc.domain(), typed, (domain, form) => {
      fc.pre(URL.canParse(`http://${domain}`));
      const sites = [parseSite(form.replace("%", domain.toUpperCase())) ?? ""];
      expect(listedSite(`https://www.${domain}./`, sites)).toBe(domain);
      expect(listedSite(`https://not${domain}/${domain}`, sites)).toBeUndefined();
    });
    fc.assert(property, { seed: 1 });
    expect(["", "*", "file:///x y", "<b>"].map(parseSite)).toEqual(Array(4).fill(undefined));
  });

  it("takes only loopback addresses", () => {
    expect(["ws://LOCALHOST:80/", "127.0.0.1", "[::1]:9"].map(parseAddress)).toEqual([
      "127.0.0.1:80",
      "127.0.0.1:15552",
      "[::1]:9",
    ]);
    expect(["127.0.0.1.example.com", "127.0.0.1:99999", "localhost@example.com"].map(parseAddress)).toEqual(
      Array(3).fill(undefined),
    );
  });
});
