import { expect, test } from "vitest";
import { decodeText } from "../../src/content/charset.js";
import { isTooDeep } from "../../src/drivers/stealth/page/nesting.js";

/** The result of `work`, and how many turns the event loop took meanwhile. */
async function withTurns<T>(work: () => Promise<T>) {
  let turns = 0;
  const count = () => {
    turns++;
    immediate = setImmediate(count);
  };
  let immediate = setImmediate(count);
  const result = await work();
  clearImmediate(immediate);
  return { result, turns };
}

test("large text is decoded in slices, and a character may span two", async () => {
  await decodeText(Buffer.from("Loads the decoder."), undefined);
  const text = "世界é😀a".repeat(400_000);
  const { result, turns } = await withTurns(() => decodeText(Buffer.from(text), "text/plain"));
  expect(result === text).toBe(true);
  expect(turns).toBeGreaterThanOrEqual(4);
});

test("the nesting of a large page is counted in slices", async () => {
  const { result, turns } = await withTurns(() =>
    isTooDeep(Buffer.from("<ul></ul>".repeat(100_000) + "<div>".repeat(5001))),
  );
  expect(result).toBe(true);
  expect(turns).toBeGreaterThanOrEqual(4);
});
