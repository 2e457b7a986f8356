import { reveal } from "searchwright";
import { expect, it } from "vitest";
import { browserPid, onlyOnLinux, PATIENCE, processesOf, script, withDisplay } from "../browser/support.js";
import { mockAndClient } from "../support/client.js";
import { failure } from "../support/resources.js";

/** Whether the client's browser runs, with a real window. */
function hasWindow(stateDir = "") {
  try {
    return (
      processesOf(browserPid(`${stateDir}/profiles/default`))[0]?.command.includes(
        "--ozone-platform=headless",
      ) === false
    );
  } catch {
    return false;
  }
}

it("reveal() shows a challenge, lets a search in flight finish, and keeps the solve's session cookie", async (context) => {
  await withDisplay(context);
  const { mock, web, options } = await mockAndClient(
    { captcha: reveal() },
    { challenge: { cookie: "session" } },
  );
  mock.setMode("google", "challenge");
  mock.setMode("bing", "slow", { delayMs: 2000 });
  const inFlight = web.search("slow query", { engine: "bing" });
  await expect.poll(() => mock.searches("bing"), PATIENCE).toHaveLength(1);
  const challenged = web.search("raft vs paxos", { engine: "google" });
  expect((await inFlight).attempts).toMatchObject([{ outcome: "ok" }]);
  await expect.poll(() => hasWindow(options.stateDir), PATIENCE).toBe(true);
  await expect
    .poll(() => mock.requests.filter(({ path }) => path.startsWith("/sorry")).length, PATIENCE)
    .toBeGreaterThan(1);
  mock.solve("google");
  expect((await challenged).results[0]?.url).toBe(mock.resultsFor("raft vs paxos")[0]?.url);

  await expect.poll(() => hasWindow(options.stateDir), PATIENCE).toBe(false);
  const cookie = mock.searches("google").at(-1)?.headers.cookie;
  expect((await web.search("later", { engine: "google" })).attempts).toMatchObject([{ outcome: "ok" }]);
  expect(String(mock.searches("google").at(-1)?.headers.cookie).split("; ")).toEqual(
    expect.arrayContaining(String(cookie).split("; ")),
  );
  expect(hasWindow(options.stateDir)).toBe(false);
});

it("reveal() hides the window again and pauses the call when nobody comes", async (context) => {
  await withDisplay(context);
  const { mock, web, options } = await mockAndClient({ captcha: reveal({ timeoutMs: 100 }) });
  mock.setMode("bing", "challenge");
  expect(await failure(web.search("raft vs paxos", { engine: "bing" }))).toMatchObject({
    code: "action_required",
  });
  expect(hasWindow(options.stateDir)).toBe(false);
});

it("login() never uses a sibling profile, though searches do", async (context) => {
  onlyOnLinux(context);
  const { mock, web, options } = await mockAndClient();
  const body = "console.log((await driver.profile(context)).id); process.stdin.resume();";
  expect(await script(body, { url: mock.siteUrl, stateDir: options.stateDir ?? "" }).line()).toBe("default");
  expect((await web.search("raft vs paxos")).warnings).toMatchObject([{ code: "secondary_profile" }]);
  expect(await failure(web.login("google"))).toMatchObject({ code: "profile_in_use" });
});
