import type { CDPSession } from "patchright";
import { ignore, within } from "../../../browser/lifetime.js";
import { sleep } from "../../../core/util/time.js";
import type { Point } from "../../../in-page/control.js";

const APPROACH_MOVES = 6;
/** About one frame. The browser merges mouse moves that come faster. */
const MOVE_MS = 16;
const MIN_HOLD_MS = 60;
const ACKNOWLEDGE_MS = 5000;

/**
 * Clicks as a person does: the pointer approaches and slows down, and the button is held for a moment. The layout
 * may shift meanwhile, so `track` says where the control is now, or undefined if it needs no more clicking.
 */
export async function clickAt(
  session: CDPSession,
  target: Point,
  track: (last: Point) => Promise<Point | undefined>,
  signal: AbortSignal,
): Promise<void> {
  const offset = { x: 40 + Math.random() * 80, y: 20 + Math.random() * 40 };
  for (let movesLeft = APPROACH_MOVES - 1; movesLeft >= 0; movesLeft--) {
    const share = (movesLeft / APPROACH_MOVES) ** 2;
    const x = Math.round(Math.abs(target.x - offset.x * share));
    const y = Math.round(Math.abs(target.y - offset.y * share));
    // A move is acknowledged with the next frame, which a background tab may not render for seconds.
    session.send("Input.dispatchMouseEvent", { type: "mouseMoved", x, y }).catch(ignore);
    await sleep(MOVE_MS, signal);
  }
  const down = await track(target);
  if (!down) return;
  const sendButton = (type: "mousePressed" | "mouseReleased", at: Point): Promise<unknown> => {
    const pressure = type === "mousePressed" && { buttons: 1, force: 0.5 };
    const event = { type, ...at, button: "left", clickCount: 1, ...pressure } as const;
    return within(ACKNOWLEDGE_MS, session.send("Input.dispatchMouseEvent", event));
  };
  await sendButton("mousePressed", down);
  let up: Point | undefined;
  try {
    await sleep(MIN_HOLD_MS + Math.random() * 40, signal);
    up = await track(down);
  } finally {
    await sendButton("mouseReleased", up ?? down);
  }
}
