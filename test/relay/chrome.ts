import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { Page } from "patchright";
import { loadBackend } from "../../src/browser/backend.js";
import { findBrowser } from "../../src/browser/find.js";
import { reservePort } from "../support/ports.js";

export interface Pairing {
  path: string;
  url: string;
  code: string;
}

type Target = { id: string; type: string; url: string };

/** Runs the command line for a relay of its own, and gives what it printed. */
export async function runCli({ stateDir, port }: { stateDir: string; port: number }, ...words: string[]) {
  const args = ["dist/cli.js", ...words, "--state-dir", stateDir, "--relay-url", `http://127.0.0.1:${port}`];
  return (await promisify(execFile)(process.execPath, args)).stdout;
}

/** The first value of `look` that is not false or undefined. */
export async function until<T>(look: () => T | Promise<T>) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(50)) {
    const value = await look();
    if (value) return value;
  }
  throw new Error(`Never came true: ${look}`);
}

/**
 * A person's Chromium with the built extension, confined to loopback. Automation keeps an extension's
 * worker alive, so it is attached only during `visit`; tabs are listed and closed without it.
 */
export class Chrome {
  readonly stateDir = mkdtempSync(join(tmpdir(), "searchwright-test-"));
  port = 0;
  pairing!: Pairing;
  #origin = "";
  #devtools = "";
  #process?: ChildProcess;

  /** Sets the extension up as a user would, for a relay on a free port. */
  async setUp() {
    this.port = await reservePort();
    this.pairing = JSON.parse(await runCli(this, "extension", "--json"));
    await this.start();
    this.#origin = (await until(() => this.#worker())).url.replace(/\/background\.js$/, "");
    await this.pair();
    return this;
  }

  async start() {
    const args = [
      "--headless",
      "--no-sandbox",
      "--no-first-run",
      "--no-proxy-server",
      "--disable-background-networking",
      "--password-store=basic",
      "--use-mock-keychain",
      "--remote-debugging-port=0",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
      `--user-data-dir=${join(this.stateDir, "chrome")}`,
      `--load-extension=${this.pairing.path}`,
      "about:blank",
    ];
    const home = { HOME: this.stateDir, XDG_CONFIG_HOME: this.stateDir, XDG_DOWNLOAD_DIR: this.downloads };
    const env = { ...process.env, ...(process.platform === "linux" && home) };
    const child = spawn(await findBrowser(), args, { env, stdio: ["ignore", "ignore", "pipe"] });
    this.#process = child;
    let log = "";
    child.stderr.on("data", (chunk) => {
      log += chunk;
    });
    this.#devtools = `http://${await until(() => /DevTools listening on ws:\/\/([^/]+)\//.exec(log)?.[1])}`;
  }

  /** Where a download would be saved, on Linux. */
  get downloads() {
    return join(this.stateDir, "Downloads");
  }

  /** Works a page as the person would. A bare file name is one of the extension's pages. */
  async visit<T>(address: string, work: (page: Page) => Promise<T>) {
    const chromium = await loadBackend("patchright");
    const browser = await chromium.connectOverCDP(this.#devtools);
    const page = await (browser.contexts()[0] ?? browser).newPage();
    try {
      await page.goto(URL.canParse(address) ? address : `${this.#origin}/${address}`);
      return await work(page);
    } finally {
      await page.close();
      await browser.close();
    }
  }

  pair({ url, code }: Omit<Pairing, "path"> = this.pairing) {
    return this.visit("options.html", async (page) => {
      await page.getByLabel("Relay address").fill(url);
      await page.getByLabel("Pairing code").fill(code);
      await page.getByRole("button", { name: "Save" }).click();
      await page.getByText("Saved.").waitFor();
    });
  }

  /** The person has one tab of their own. */
  async tabs() {
    return (await this.#targets()).filter(({ type }) => type === "page");
  }

  untilTidy() {
    return until(async () => (await this.tabs()).length === 1);
  }

  tabAt(part: string) {
    return until(async () => (await this.tabs()).find(({ url }) => url.includes(part)));
  }

  async closeTarget({ id }: Target) {
    await fetch(`${this.#devtools}/json/close/${id}`);
  }

  async stopWorker() {
    await this.closeTarget(await until(() => this.#worker()));
  }

  async quit() {
    if (this.#process?.kill()) await once(this.#process, "close");
  }

  async close() {
    await this.quit();
    rmSync(this.stateDir, { recursive: true, force: true, maxRetries: 10 });
  }

  async #worker() {
    return (await this.#targets()).find(({ url }) => /^chrome-extension:.*\/background\.js$/.test(url));
  }

  async #targets(): Promise<Target[]> {
    return (await fetch(`${this.#devtools}/json/list`)).json();
  }
}
