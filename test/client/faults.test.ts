import fc from "fast-check";
import { isSearchwrightError } from "searchwright";
import type { MockMode } from "searchwright/testing";
import { expect, test, vi } from "vitest";
import { codesOf, mockAndClient, urlsOf } from "../support/client.js";
import { browserProcesses } from "../support/own-processes.js";

/** `FAULT_SEARCHES=300 npm test -- faults` is the long run. */
const SEARCHES = Number(process.env.FAULT_SEARCHES ?? 45);
const TIMEOUT_MS = 60_000;
/** Long enough that only a stalled request reaches it, even on a loaded machine. */
const PAGE_TIMEOUT_MS = 20_000;
/** How long after a kill a new call may still be given a tab of the dead browser. */
const KILL_NOTICED_MS = 5000;
const OUTCOME_OF = {
  blocked: "blocked",
  challenge: "action_required",
  off_topic: "off_topic",
  changed_markup: "unrecognized_page",
  stall: "timeout",
  drop: "network_error",
} as const;
const FAULTS = Object.keys(OUTCOME_OF) as (keyof typeof OUTCOME_OF)[];

test.runIf(process.platform === "linux")(
  "with a fifth of the requests failing and the browser killed three times, every call ends truthfully",
  async () => {
    const dice = fc.sample(fc.noBias(fc.nat(999)), { seed: 3, numRuns: SEARCHES * 10 });
    let faults = 0;
    const decide = (): MockMode =>
      (dice.pop() ?? 1) % 5 === 0 ? (FAULTS[faults++ % FAULTS.length] ?? "ok") : "ok";
    const pacing = { minGapMs: 20, burst: SEARCHES * 10, refillMs: 0, cooldownMs: 500 };
    const { mock, web, options } = await mockAndClient(
      { pacing, pageTimeoutMs: PAGE_TIMEOUT_MS },
      { decide },
    );
    const stateDir = options.stateDir ?? "";
    const cooldowns: { engine: string; from: number; to: number }[] = [];
    web.on("cooldown", ({ engine, durationMs }) =>
      cooldowns.push({ engine, from: Date.now(), to: Date.now() + durationMs }),
    );

    const endings: Record<string, number> = {};
    const killAt = [1, 2, 3].map((quarter) => Math.floor((SEARCHES * quarter) / 4));
    let next = 0;
    let kills = 0;
    let lastKillAt = 0;
    const searchOnce = async (index: number) => {
      const query = `raft consensus leader election case${index}`;
      const engine = index % 4 === 0 ? web.engines[index % 3] : undefined;
      // A call that outlived its deadline would reject with this signal's reason, which is no named code.
      const signal = AbortSignal.timeout(TIMEOUT_MS + 10_000);
      const began = Date.now();
      const end = await web.search(query, { engine, timeoutMs: TIMEOUT_MS, signal }).catch((error) => error);
      const served = mock.searches().filter((request) => request.query === query);
      for (const attempt of end.attempts) {
        const due = served
          .filter((each) => each.engine === attempt.engine)
          .map(({ mode }) => OUTCOME_OF[mode ?? ""] ?? "ok");
        // A killed browser, another call's challenge and a cooldown are causes that the mock does not see.
        const wasCooling = cooldowns.some(({ engine, to }) => engine === attempt.engine && to > began);
        const elsewhere = [
          ...(lastKillAt > began - KILL_NOTICED_MS ? ["browser_unavailable"] : []),
          ...(attempt.durationMs === 0 ? ["action_required"] : []),
          ...(attempt.durationMs === 0 && wasCooling ? ["rate_limited"] : []),
        ];
        expect([...due, ...elsewhere]).toContain(attempt.outcome);
      }
      if (isSearchwrightError(end)) {
        if (end.resumeToken) await web.cancel(end.resumeToken);
        return end.code;
      }
      expect(end.results).toHaveLength(10);
      if (codesOf(end).includes("off_topic")) return "off_topic";
      const truth = urlsOf(mock.resultsFor(query).slice(0, 10));
      expect(urlsOf(end.results)).toEqual(
        truth.map((url, rank) => (end.results[rank].unresolved ? end.results[rank].url : url)),
      );
      return codesOf(end).includes("unresolved_links") ? "unresolved" : "right";
    };
    const worker = async () => {
      for (let index = next++; index < SEARCHES; index = next++) {
        if (killAt.includes(index)) {
          const pid = await vi.waitUntil(
            () => browserProcesses(stateDir).find(({ isMain }) => isMain)?.pid,
            30_000,
          );
          process.kill(pid, "SIGKILL");
          kills++;
          lastKillAt = Date.now();
        }
        const ending = await searchOnce(index);
        endings[ending] = (endings[ending] ?? 0) + 1;
      }
    };
    await Promise.all([worker(), worker(), worker()]);
    console.log(`${SEARCHES} searches, ${mock.searches().length} requests, ${faults} faults:`, endings);

    expect(kills).toBe(3);
    expect(faults).toBeGreaterThanOrEqual(FAULTS.length);
    expect(endings.right).toBeGreaterThan(SEARCHES * 0.7);
    // The event comes a moment after the cooldown began, so its end is known only that closely.
    const during = mock
      .searches()
      .filter(({ engine, at }) =>
        cooldowns.some((each) => each.engine === engine && at > each.from && at < each.to - 100),
      );
    expect(during).toEqual([]);
    await web.close();
    await vi.waitFor(() => expect(browserProcesses(stateDir)).toEqual([]), 10_000);
  },
  60_000 + SEARCHES * 10_000,
);
