import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SearchClient, stealth } from "searchwright";
import { expect, test } from "vitest";
import { siteStorageBytes } from "../../src/browser/site-storage.js";
import { browserPid, cookieSite, onlyOnLinux, ownDriver, PATIENCE, processesOf } from "../browser/support.js";
import { HTML, NEVER, site } from "../support/driver-contract.js";
import { closing, failure, LOOPBACK, tempDir } from "../support/resources.js";

function ownClient() {
  const stateDir = tempDir();
  const network = { ...LOOPBACK, allowPrivate: LOOPBACK.allowHosts };
  const web = closing(new SearchClient({ drivers: [stealth()], network, stateDir, pacing: false }));
  const browser = () => browserPid(join(stateDir, "profiles", "default"));
  const networkService = () => {
    const found = processesOf(browser()).find(({ command }) => command.includes("NetworkService"));
    if (!found) throw new Error("The browser has no network service.");
    return found.pid;
  };
  return { web, browser, networkService, health: async () => (await web.health()).drivers[0] };
}

test.for(["browser", "networkService"] as const)(
  "a frozen %s shows in health, and is replaced after one timed-out call",
  async (part, context) => {
    onlyOnLinux(context);
    const own = ownClient();
    const { web, health } = own;
    const { url } = await site({ "/": "<p>Still here</p>" });
    await web.fetch(url);
    const group = own.browser();
    process.kill(own[part](), "SIGSTOP");
    await expect.poll(health, PATIENCE).toMatchObject({ state: "unresponsive", available: false });
    expect(await failure(web.fetch(url, { timeoutMs: 300 }))).toMatchObject({ code: "timeout" });
    // Sooner than the browser would be given up without that call.
    await expect.poll(async () => (await health())?.state, { timeout: 8000 }).toBe("idle");
    expect((await web.fetch(url)).content).toBe("Still here");
    expect(await health()).toMatchObject({ state: "running", available: true });
    await expect.poll(() => processesOf(group), PATIENCE).toEqual([]);
  },
);

test("a fetch is tried again when the network service is killed under it", async (context) => {
  onlyOnLinux(context);
  const { web, networkService } = ownClient();
  let requests = 0;
  const { url } = await site({
    "/": (_, response) => {
      if (requests++ === 0) process.kill(networkService(), "SIGKILL");
      else response.writeHead(200, HTML).end("<p>Second try</p>");
    },
  });
  expect((await web.fetch(url)).content).toBe("Second try");
});

test("a site cannot fill the disk, and logins survive the clean-up", async () => {
  const database = `const opened = () => new Promise((resolve) => {
    const request = indexedDB.open("data");
    request.onupgradeneeded = () => request.result.createObjectStore("rows");
    request.onsuccess = () => resolve(request.result.transaction("rows", "readwrite").objectStore("rows"));
  });
  const save = async (value) => { const rows = await opened(); rows.put(value, "key");
    await new Promise((resolve) => rows.transaction.oncomplete = resolve); };`;
  const page = (code: string) =>
    `<body><script type="module">${database} ${code}; document.body.append("Fini" + "shed")</script>`;
  const server = await cookieSite({
    "/sign-in": page('localStorage.token = "local"; await save("indexed")'),
    "/tokens":
      page(`const read = (await opened()).get("key"); await new Promise((done) => read.onsuccess = done);
      document.body.append(localStorage.token + "+" + read.result)`),
    "/fill": page(`const blob = new Blob([new Uint8Array(70 << 20)]);
      await (await caches.open("junk")).put("/junk", new Response(blob)); await save(blob)`),
  });
  const { open, load, profileDir, driver, stateDir } = ownDriver(server);
  const run = async (url: string) => {
    const tab = await open();
    await tab.navigate(url, NEVER);
    await expect.poll(async () => (await tab.read(NEVER)).html, PATIENCE).toContain("Finished");
    const { html } = await tab.read(NEVER);
    await tab.close();
    return html;
  };
  await load("/set");
  await run(`${server.url}/sign-in`);
  await run(`http://localhost:${server.port}/fill`);
  await expect.poll(() => driver.health({ stateDir }), PATIENCE).toMatchObject({ state: "idle" });
  await expect.poll(() => siteStorageBytes(profileDir), PATIENCE).toBeLessThan(2 ** 20);
  expect(await load("/echo")).toContain("lasting=1 session=1");
  expect(await run(`${server.url}/tokens`)).toContain("local+indexed");
  await driver.close();
  expect(existsSync(join(profileDir, "BrowserMetrics"))).toBe(false);
});

test("health says when the profile cannot be written", async () => {
  const stateDir = join(tempDir(), "state");
  mkdirSync(stateDir);
  writeFileSync(join(stateDir, "profiles"), "A file in the folder's place");
  expect(await stealth().health?.({ stateDir })).toMatchObject({
    available: false,
    problem: expect.stringContaining("cannot be written"),
  });
});
