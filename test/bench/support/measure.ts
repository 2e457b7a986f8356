import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const median = (values: number[]) =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** One side of a comparison. It may return its own time in ms, to leave its preparation out. */
type Side = (round: number) => Promise<unknown>;

/** The median ms of each side. They take turns, with a pause in which the other side's browser falls idle. */
export async function inTurns(sides: Side[], { rounds = 15, warmUp = 2, pauseMs = 400 } = {}) {
  const times = sides.map((): number[] => []);
  for (let round = 0; round < warmUp + rounds; round++) {
    const order = [...sides.entries()];
    for (const [index, side] of round % 2 === 0 ? order : order.reverse()) {
      await sleep(pauseMs);
      const began = performance.now();
      const own = await side(round);
      if (round >= warmUp) times[index]?.push(typeof own === "number" ? own : performance.now() - began);
    }
  }
  return times.map(median);
}

/** Prints one ratio beside its limit. */
export function report(work: string, [ours = 0, theirs = 0]: number[], limit: number, unit = "ms") {
  const ratio = ours / theirs;
  const round = (value: number) => (value < 10 ? value.toFixed(2) : value.toFixed(0));
  const verdict = ratio <= limit ? "ok  " : "MISS";
  console.log(
    `${verdict} ${work}: ${ratio.toFixed(ratio < 0.1 ? 3 : 2)}× (at most ${limit}×); ${round(ours)} against ${round(theirs)} ${unit}`,
  );
}

const scratch = mkdtempSync(join(tmpdir(), "searchwright-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 10 }));

/** A new folder that goes when the benchmark ends. */
export const scratchDir = () => mkdtempSync(join(scratch, "dir-"));
