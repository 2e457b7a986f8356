import { randomUUID } from "node:crypto";
import type { ElementHandle, Frame, Page } from "patchright";
import { ignore, within } from "../../browser/lifetime.js";
import { messageOf } from "../../core/errors.js";
import { callInPage } from "../../in-page/index.js";
import { type DocumentOutline, type OutlineItem, outlineDocument, recall } from "../in-page/outline.js";

/** One line of a snapshot, not yet redacted. `depth` counts the frames around it. */
export interface Line extends OutlineItem {
  depth: number;
  ref?: string;
}

interface Place {
  frame: Frame;
  document: string;
  id: number;
}

type Found = OutlineItem & { depth: number; place?: Place };

const DOCUMENT_CHARS = 5_000_000;
const MAX_FRAMES = 50;
/** A frame that hangs must not take the page's snapshot with it. An inner frame gets half as long. */
const FRAME_MS = 6000;

/** Reads one tab's frames, and knows the element behind each ref. A session never gives one ref to two elements. */
export class Outline {
  readonly #page: Page;
  readonly #nextRef: () => string;
  #places = new Map<string, Place>();

  constructor(page: Page, nextRef: () => string) {
    this.#page = page;
    this.#nextRef = nextRef;
  }

  async read(): Promise<Line[]> {
    const found = await this.#readSteadily();
    const keyOf = ({ document, id }: Place): string => `${document} ${id}`;
    const known = new Map([...this.#places].map(([ref, place]) => [keyOf(place), ref]));
    this.#places = new Map();
    return found.map(({ place, ...line }) => {
      if (!place) return line;
      const ref = known.get(keyOf(place)) ?? this.#nextRef();
      this.#places.set(ref, place);
      return { ...line, ref };
    });
  }

  /** The element, or undefined at once if the ref is stale. */
  async element(ref: string): Promise<ElementHandle | undefined> {
    const place = this.#places.get(ref);
    return place && elementAt(place);
  }

  /** A page may move on while it is being read. */
  async #readSteadily(): Promise<Found[]> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await readFrame(this.#page.mainFrame(), 0, { frames: MAX_FRAMES });
      } catch (error) {
        if (attempt === 4 || !/context/i.test(messageOf(error))) throw error;
        await within(FRAME_MS, this.#page.waitForLoadState("domcontentloaded"));
      }
    }
  }
}

async function readFrame(frame: Frame, depth: number, budget: { frames: number }): Promise<Found[]> {
  const script = callInPage(outlineDocument, {
    token: randomUUID(),
    maxChars: DOCUMENT_CHARS / 10 ** Math.min(depth, 1),
  });
  const { document, items }: DocumentOutline = JSON.parse(await frame.evaluate<string>(script));
  const parts = items.map(async (item): Promise<Found[]> => {
    const place = item.id === undefined ? undefined : { frame, document, id: item.id };
    if (!place || item.role !== "iframe") return [{ ...item, depth, place }];
    const inner =
      budget.frames-- > 0 && (await within(FRAME_MS / 2 ** depth, readInner(place, depth + 1, budget)));
    return inner ? [{ ...item, depth }, ...inner] : [{ ...item, depth, states: ["not loaded"] }];
  });
  return (await Promise.all(parts)).flat();
}

async function readInner(
  place: Place,
  depth: number,
  budget: { frames: number },
): Promise<Found[] | undefined> {
  const element = await elementAt(place);
  const frame = await element?.contentFrame();
  element?.dispose().catch(ignore);
  // A lazy frame has no address, and would never answer.
  return frame?.url() && !frame.url().startsWith("chrome-error:")
    ? readFrame(frame, depth, budget)
    : undefined;
}

async function elementAt({ frame, document, id }: Place): Promise<ElementHandle | undefined> {
  const handle = await frame.evaluateHandle(callInPage(recall, { document, id })).catch(ignore);
  return (handle?.asElement() as ElementHandle | null | undefined) ?? undefined;
}
