import { type Driver, stealth } from "searchwright";
import { createTools } from "searchwright/ai";
import { expect, type MockInstance, test, vi } from "vitest";
import { withDisplay } from "../browser/support.js";
import { mockAndClient } from "../support/client.js";

test("with a display, Web_search shows a challenge in a window and waits", async (context) => {
  await withDisplay(context);
  const driver: Driver = stealth();
  const open = driver.open.bind(driver);
  const shows: MockInstance[] = [];
  driver.open = async (options) => {
    const tab = await open(options);
    shows.push(vi.spyOn(tab, "show"));
    return tab;
  };
  const { mock, web } = await mockAndClient({ drivers: [driver] });
  mock.setMode("all", "blocked");
  mock.setMode("google", "challenge");
  const tools = createTools(web, { tools: ["web-search"], timeoutMs: 110_000 });
  const answer = tools.Web_search?.execute({ state: "raft", limit: 1 });
  await vi.waitFor(() => expect(shows[0]).toHaveResolved(), 90_000);
  mock.solve("google");
  expect(JSON.parse(String(await answer))).toMatchObject([{ url: mock.resultsFor("raft")[0]?.url }]);
});
