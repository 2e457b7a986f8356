import { nextTurn } from "../../../core/util/turns.js";

/** Ten times what can be read, because end tags that a browser implies are not counted here. */
const MAX_OPEN_BLOCKS = 5000;
/** Tags that are counted between turns of the event loop. */
const TAGS_PER_TURN = 50_000;

/** Whether HTML nests so deeply that a browser, whose work grows with the square of that, would stall on it. */
export async function isTooDeep(body: Buffer): Promise<boolean> {
  await nextTurn();
  const html = body.toString("latin1");
  const tags = /<(\/?)(script|div|section|article|blockquote|ul|ol|dl|table)[\s>]/gi;
  let count = 0;
  let depth = 0;
  let isInScript = false;
  for (const [, slash, name] of html.matchAll(tags)) {
    if (name?.toLowerCase() === "script") isInScript = !slash;
    else if (!isInScript) depth = Math.max(0, depth + (slash ? -1 : 1));
    if (depth > MAX_OPEN_BLOCKS) return true;
    if (++count % TAGS_PER_TURN === 0) await nextTurn();
  }
  return false;
}
