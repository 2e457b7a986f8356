import { handOff, reveal } from "searchwright";
import { expect, test, vi } from "vitest";
import { failure, serve } from "../support/resources.js";
import { fakeWeb } from "./fake-web.js";

const QUERY = "raft versus paxos";
const view = { watch: async () => {}, send: async () => {} };

test("a call's own handOff keeps the client's solve page unless it names another", async () => {
  const captcha = handOff({ publicUrl: "https://agent.example" });
  const { web } = fakeWeb({ a: "captcha", b: "captcha" }, { captcha }, { view });
  const originWith = async (engine: string, options: Parameters<typeof handOff>[0]) =>
    new URL((await failure(web.search(QUERY, { engine, captcha: handOff(options) }))).solveUrl).origin;
  expect(await originWith("a", { waitMs: 1, port: undefined })).toBe("https://agent.example");
  expect(await originWith("b", { publicUrl: "https://other.example" })).toBe("https://other.example");
});

test("handleSolveRequest serves the pages of every strategy", async () => {
  const { web } = fakeWeb({ a: "captcha", b: "captcha" }, {}, { view });
  const { url } = await serve(
    (request, response) => web.handleSolveRequest(request, response) || response.writeHead(418).end(),
  );
  const first = await failure(web.search(QUERY, { engine: "a" }));
  const second = await failure(web.search(QUERY, { engine: "b", captcha: handOff({ publicUrl: url }) }));
  const paths = [first, second].map(({ solveUrl }) => new URL(solveUrl).pathname);
  const replies = await Promise.all([...paths, "/solve/gone", "/other"].map((path) => fetch(url + path)));
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 404, 418]);
});

test("a login's window stays for as long as the login waits, though reveal's time is up", async () => {
  const window = { show: vi.fn(async () => {}), hide: vi.fn(async () => {}) };
  const { web, modes } = fakeWeb({ a: "captcha" }, { captcha: reveal({ timeoutMs: 0 }) }, window);
  const { resumeToken } = await failure(web.login("a", { window: true, waitMs: 200 }));
  expect(window.show).toHaveBeenCalled();
  expect(window.hide).not.toHaveBeenCalled();
  modes.a = "results";
  await web.resume(resumeToken);
  expect(window.hide).toHaveBeenCalledOnce();
});

test("done ends a login that shares the tab of an earlier one", async () => {
  const { web } = fakeWeb({ a: "results" });
  expect(await failure(web.login("a", { window: false }))).toMatchObject({ code: "action_required" });
  await web.login("a", { window: false, waitMs: 5000, done: Promise.resolve() });
  expect((await web.health()).pendingActions).toEqual([]);
});
