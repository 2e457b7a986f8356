import { spawn } from "node:child_process";
import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { createInterface } from "node:readline";
import { relay, SearchClient, type SearchClientOptions } from "searchwright";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { HTML, site } from "../support/driver-contract.js";
import { closing, LOOPBACK } from "../support/resources.js";
import { Chrome } from "./chrome.js";

type Place = { stateDir: string; port: number };

const NETWORK = { ...LOOPBACK, allowPrivate: LOOPBACK.allowHosts };

/** One paired browser for the whole file. */
export function sharedChrome() {
  const chrome = new Chrome();
  beforeAll(async () => void (await chrome.setUp()));
  afterAll(() => chrome.close());
  return chrome;
}

/** A client with only the relay, which lasts for the current test. */
export function relayClient({ stateDir, port }: Place, options: SearchClientOptions = {}) {
  const usual = { stateDir, network: NETWORK, pacing: false, cache: false } as const;
  return closing(new SearchClient({ drivers: [relay({ port })], ...usual, ...options }));
}

export async function relayHealth(web: SearchClient) {
  return (await web.health()).drivers.find(({ name }) => name === "relay");
}

/** Another process of the user, which fetches each URL that it is given and ends when it is given no more. */
export function otherProcess({ stateDir, port }: Place) {
  const script = `
    import { createInterface } from "node:readline";
    import { relay, SearchClient } from "searchwright";
    const options = ${JSON.stringify({ stateDir, network: NETWORK })};
    const web = new SearchClient({ ...options, drivers: [relay({ port: ${port} })] });
    for await (const url of createInterface(process.stdin)) {
      console.log(await web.fetch(url).then((page) => page.title, (error) => error.code));
    }`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  return {
    child,
    exited,
    /** The page's title, or the error's code. */
    async fetch(url: string): Promise<string | undefined> {
      child.stdin.write(`${url}\n`);
      return (await lines.next()).value;
    },
  };
}

export function article(title: string) {
  const text = "The keeper climbs the tower at dusk, trims the wick, and writes the weather in the log. ";
  return `<title>${title}</title><article><h1>${title}</h1><p>${text.repeat(8)}</p></article>`;
}

/** A page that does not come until `finish`. */
export async function stalledPage() {
  const responses: ServerResponse[] = [];
  const { url } = await site({ "/": (_request, response) => void responses.push(response) });
  const finish = (title: string) => {
    for (const response of responses) response.writeHead(200, HTML).end(article(title));
  };
  return { url: `${url}/`, responses, finish };
}
