import { expect, test } from "vitest";
import { createError, errorData, errorFrom, reasonsOf, wordReasons } from "../../src/core/advice.js";
import { SearchwrightError } from "../../src/core/errors.js";

const slow = (engine: string): SearchwrightError =>
  createError("timeout", `${engine} was slow.`, [{ retry: true }, { raise: "timeoutMs" }], { status: 504 });

test("the message is the fact and then the advice", () => {
  expect(slow("bing").toJSON()).toEqual({
    code: "timeout",
    message: "bing was slow. Try again, or raise timeoutMs.",
    retryable: true,
    status: 504,
  });
});

test("a surface spells the names in the advice, and never those in the fact", () => {
  const error = createError("too_large", "/{maxTokens} is long.", ["lower {maxTokens}"]);
  expect(wordReasons(reasonsOf(error), () => "max_tokens")).toBe("/{maxTokens} is long. Lower max_tokens.");
});

test("an error keeps its reasons and details as plain data", () => {
  const copy = errorFrom(structuredClone(errorData(slow("bing"))));
  expect(copy.toJSON()).toEqual(slow("bing").toJSON());
  expect(reasonsOf(copy)).toEqual(reasonsOf(slow("bing")));
});

test("advice that several facts share is given once", () => {
  const errors = [
    slow("google"),
    new SearchwrightError("blocked", "No. Really."),
    slow("bing"),
    slow("bing"),
  ];
  expect(errorFrom({ code: "all_engines_failed", reasons: errors.flatMap(reasonsOf) }).message).toBe(
    "google was slow. bing was slow. Try again, or raise timeoutMs. No. Really.",
  );
});
