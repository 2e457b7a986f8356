// Seeded mutations of fixtures. `FUZZ_FACTOR=100 FUZZ_SEED=2 npm test -- fuzz` makes a long run.
import { inspect } from "node:util";
import fc from "fast-check";
import { isSearchwrightError } from "searchwright";
import { expect } from "vitest";

const FACTOR = Number(process.env.FUZZ_FACTOR ?? 1);
const SEED = Number(process.env.FUZZ_SEED ?? 18);
export const TIMEOUT = { timeout: 120_000 * FACTOR };

/** Pieces that mean something to at least one parser. */
const TOKENS = [
  ..."<>/\\\"'`&=:;,.-+*#$%?@^_|~(){}[]\0\t\n\r ",
  ...[
    "-1",
    "0",
    "1e999",
    "9".repeat(30),
    "NaN",
    "null",
    "true",
    "[]",
    "{}",
    '""',
    "__proto__",
    "constructor",
  ],
  ...[
    "%",
    "%zz",
    "%00",
    "&#x110000;",
    "&#0;",
    "\ud800",
    "\u202e",
    "\u200b",
    "\ufeff",
    "é",
    "中",
    "😀",
    "\\u",
    "${",
  ],
  ...[
    "<!--",
    "]]>",
    "<![CDATA[",
    "<table>",
    "<td colspan=9999 rowspan=0>",
    "<pre>",
    "<math>",
    "<svg>",
    "<ol start=-1>",
  ],
  ...[
    "<template>",
    "<style>",
    "</p>",
    "<sup>",
    "<mfrac>",
    "\\frac",
    "\\(",
    "$$",
    "http://",
    "javascript:",
    "//[",
    "../",
  ],
];

const edit = fc.record({
  kind: fc.constantFrom("cut", "insert", "replace", "repeat", "splice", "truncate"),
  at: fc.noBias(fc.nat(1_000_000)),
  from: fc.noBias(fc.nat(1_000_000)),
  length: fc.noBias(fc.constantFrom(1, 1, 2, 4, 8, 20, 60, 400)),
  token: fc.constantFrom(...TOKENS),
});

/** One of `seeds` after a few edits, which may take text from any of them. */
export function mutated(seeds: string[]) {
  const pool = seeds.join("");
  return fc
    .tuple(fc.constantFrom(...seeds), fc.array(edit, { minLength: 1, maxLength: 5 }))
    .map(([seed, edits]) =>
      edits.reduce((text, { kind, at, from, length, token }) => {
        const start = at % (text.length + 1);
        const [before, part, after] = [
          text.slice(0, start),
          text.slice(start, start + length),
          text.slice(start + length),
        ];
        const middle = {
          cut: "",
          insert: token + part,
          replace: token,
          repeat: part.repeat(from % 2 ? 2 : 300),
          splice: pool.slice(from % pool.length).slice(0, length * 3) + part,
        }[kind];
        return middle === undefined ? before + (from % 3 ? part + after : "") : before + middle + after;
      }, seed),
    );
}

/** Runs `work` on `runs` inputs. It must give an answer or a typed error that is no fault of ours and no timeout. */
export async function fuzz<T>(inputs: fc.Arbitrary<T>, runs: number, work: (input: T) => unknown) {
  let answers = 0;
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      await work(input);
      answers++;
    } catch (error) {
      if (isSearchwrightError(error) && !["internal_error", "engine_error", "timeout"].includes(error.code))
        return;
      throw new Error(inspect(error), { cause: error });
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: runs * FACTOR, endOnFailure: true });
  // Mutations that were all refused would not have reached the parser.
  expect(answers).toBeGreaterThan(0);
}
