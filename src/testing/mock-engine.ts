import { check } from "../core/util/check.js";
import { BUILT_IN_ENGINES } from "../engines/index.js";
import { DEFAULT_ENGINES } from "../engines/names.js";
import { bingRoute } from "./bing.js";
import { Challenges } from "./challenges.js";
import { duckDuckGoRoute } from "./duckduckgo.js";
import { googleRoute } from "./google.js";
import { ENGINE_NAMES, optionsSchema, setModeSchema, solveSchema } from "./options.js";
import { pictureReply } from "./pictures.js";
import { Scenario } from "./scenario.js";
import { type MockRoute, startMockServer } from "./server.js";
import { siteRoute } from "./site.js";
import type { MockEngine, MockEngineOptions, MockRequest } from "./types.js";
import { yahooRoute } from "./yahoo.js";

/**
 * Starts servers on 127.0.0.1 that act as Google, DuckDuckGo, Bing and Yahoo, and a site for their made-up
 * results to link to. They keep Node alive until `close`.
 */
export async function startMockEngine(options: MockEngineOptions = {}): Promise<MockEngine> {
  const scenario = new Scenario(check(optionsSchema, options, "startMockEngine()"));
  const challenges = new Challenges(scenario);
  const requests: MockRequest[] = [];

  const serve = (name: MockRequest["engine"], route: MockRoute): ReturnType<typeof startMockServer> =>
    startMockServer(name, (call) => {
      if (call.request.path.startsWith("/mock/")) return challenges.route(call);
      requests.push(call.request);
      return pictureReply(call) ?? route(call);
    });
  const servers = await Promise.all([
    serve("site", siteRoute(scenario, challenges)),
    serve("google", googleRoute(scenario, challenges)),
    serve("duckduckgo", duckDuckGoRoute(scenario, challenges)),
    serve("bing", bingRoute(scenario, challenges)),
    serve("yahoo", yahooRoute(scenario)),
  ]);
  const siteUrl = servers[0].origin;
  const baseUrls = {
    google: servers[1].origin,
    duckduckgo: servers[2].origin,
    bing: servers[3].origin,
    yahoo: servers[4].origin,
  };
  scenario.siteUrl = siteUrl;
  const { port } = new URL(siteUrl);
  const close = async (): Promise<void> => void (await Promise.all(servers.map((server) => server.close())));

  return {
    baseUrls,
    siteUrl,
    clientOptions: {
      engines: DEFAULT_ENGINES.map((name) => BUILT_IN_ENGINES[name]({ baseUrl: baseUrls[name] })),
      // Challenge frames come from the site's port under the name localhost, which makes them cross-site.
      network: {
        allowHosts: ["127.0.0.1", "localhost"],
        allowPrivate: [`127.0.0.1:${port}`, `localhost:${port}`],
      },
    },
    requests,
    searches: (engine) =>
      requests.filter((request) => request.kind === "search" && (!engine || request.engine === engine)),
    resultsFor: (query, category = "web") => scenario.resultsFor(query, category),
    setMode(engine, mode, options = {}) {
      check(setModeSchema, { engine, mode, options }, "setMode()");
      for (const name of engine === "all" ? ENGINE_NAMES : [engine]) scenario.setMode(name, mode, options);
    },
    solve(engine) {
      challenges.solveAll(check(solveSchema, engine, "solve()"));
      scenario.endChallenge(engine);
    },
    reset() {
      scenario.reset();
      requests.length = 0;
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}
