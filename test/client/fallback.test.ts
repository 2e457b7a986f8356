import { text } from "node:stream/consumers";
import { type ApiEngine, SearchClient, tavily } from "searchwright";
import { createTools } from "searchwright/tools";
import { expect, onTestFinished, test, vi } from "vitest";
import { mockFlags, runCli } from "../support/cli.js";
import { mockAndClient, triesOf } from "../support/client.js";
import { closing, serve, tempDir } from "../support/resources.js";

const ROW = { title: "Raft", url: "https://example.org/raft", snippet: "A log." };

async function tavilyServer() {
  const seen = [];
  const { url } = await serve(async (request, response) => {
    seen.push({ query: JSON.parse(await text(request)).query, key: request.headers.authorization });
    response.end(JSON.stringify({ results: [{ ...ROW, content: ROW.snippet }] }));
  });
  return { seen, baseUrl: url };
}

test("30 searches at once are all answered at the default pace, and the fallback gets only the overflow", async () => {
  const { seen, baseUrl } = await tavilyServer();
  const { mock, options } = await mockAndClient({ pacing: undefined });
  const engines = [...mock.clientOptions.engines, tavily({ apiKey: "key", baseUrl, fallbackOnly: true })];
  const web = closing(new SearchClient({ ...options, engines }));
  const [search] = createTools(web, { tools: ["search/search"] });
  const queries = Array.from({ length: 30 }, (_, index) => `raft topic ${index}`);
  const answers = await Promise.all(queries.map((query) => search.execute({ query })));
  expect(answers.map(({ status }) => status)).toEqual(Array(30).fill("ok"));
  const overflow = queries.filter((_, index) => answers[index].engine === "tavily");
  expect(seen.map(({ query }) => query).sort()).toEqual(overflow.sort());
  // In the tools' 50 s each engine has its burst of five, and a token after 20 s. The one after 40 s may be too late.
  expect(30 - overflow.length).toBeGreaterThanOrEqual(18);
  expect(30 - overflow.length).toBeLessThanOrEqual(21);
});

test("an engine that hangs leaves the fallback time to answer", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const hang = () => {
    setImmediate(() => vi.advanceTimersByTimeAsync(3999));
    return new Promise<never>(() => {});
  };
  const engines: ApiEngine[] = [
    { name: "slow", search: hang },
    { name: "fallback", fallbackOnly: true, search: async () => ({ results: [ROW] }) },
  ];
  const web = closing(new SearchClient({ engines, stateDir: tempDir(), pacing: false, cache: false }));
  expect(triesOf(await web.search("raft", { withinMs: 4000 }))).toEqual(["slow timeout", "fallback ok"]);
});

test("a fallback API engine of one's own is not held to a person's burst", async () => {
  const engines = [{ name: "api", fallbackOnly: true, search: async () => ({ results: [ROW] }) }];
  const web = closing(new SearchClient({ engines, stateDir: tempDir(), pacing: { minGapMs: 0 } }));
  const searches = Array.from({ length: 10 }, (_, index) =>
    web.search(`raft ${index}`, { withinMs: 15_000 }),
  );
  expect((await Promise.all(searches)).map(({ engine }) => engine)).toEqual(Array(10).fill("api"));
});

test("the command uses a key from the environment only for an engine that is named", async () => {
  const { seen, baseUrl } = await tavilyServer();
  const { mock } = await mockAndClient();
  mock.setMode("bing", "blocked");
  const bing = { name: "bing", baseUrl: mock.baseUrls.bing };
  const run = (engines: object[], flags: string[] = [], env = { TAVILY_API_KEY: "from-env" }) =>
    runCli(["raft", "--json", "--driver", "http", ...mockFlags(mock, { engines }), ...flags], { env });
  expect(JSON.parse((await run([bing])).stdout).error.code).toBe("blocked");
  expect(seen).toEqual([]);
  const flags = ["--engines", "bing", "--fallback-engines", "tavily"];
  const answered = await run([{ name: "tavily", baseUrl }, bing], flags);
  expect(triesOf(JSON.parse(answered.stdout))).toEqual(["bing blocked", "tavily ok"]);
  expect(seen).toEqual([{ query: "raft", key: "Bearer from-env" }]);
  const keyless = await run([bing], flags, { TAVILY_API_KEY: "" });
  expect(keyless.stderr + keyless.stdout).toContain("TAVILY_API_KEY");
});
