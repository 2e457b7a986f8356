import { createRequire } from "node:module";
import * as esm from "searchwright";
import { startMockEngine } from "searchwright/testing";
import { expect, test } from "vitest";
import { solveAt } from "../support/person.js";
import { closing, failure, tempDir } from "../support/resources.js";

const builds = { esm, cjs: createRequire(import.meta.url)("searchwright") as typeof esm };

// The page's script is the source text of compiled functions, which each build writes in its own way.
test.each(["esm", "cjs"] as const)("the solve page of the %s build works", async (build) => {
  const mock = closing(await startMockEngine());
  mock.setMode("bing", "challenge");
  const web = closing(
    new builds[build].SearchClient({ ...mock.clientOptions, stateDir: tempDir(), pacing: false }),
  );
  const { solveUrl, resumeToken } = await failure(web.search("raft", { engine: "bing" }));

  expect(await (await fetch(solveUrl)).text()).not.toMatch(/_optionalChain|_nullishCoalesce/);
  expect(await solveAt(solveUrl)).toBe("Cleared");
  expect(await web.resume(resumeToken)).toMatchObject({ results: mock.resultsFor("raft").slice(0, 10) });
});
