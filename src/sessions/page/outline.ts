import { randomUUID } from "node:crypto";
import type { ElementHandle, Frame, Page } from "patchright";
import { ignore, within } from "../../browser/lifetime.js";
import { messageOf } from "../../core/errors.js";
import { callInPage } from "../../in-page/index.js";
import { type DocumentOutline, type OutlineItem, outlineDocument, recall } from "../in-page/outline.js";

/** One line of a snapshot, not yet redacted. `depth` counts the frames around it. */
export interface SnapshotLine extends OutlineItem {
  depth: number;
  ref?: string;
}

interface ElementLocation {
  frame: Frame;
  document: string;
  id: number;
}

type Found = OutlineItem & { depth: number; location?: ElementLocation };

const DOCUMENT_CHARS = 5_000_000;
const MAX_FRAMES = 50;
/** A frame that hangs must not block the whole snapshot. An inner frame gets half as long. */
const FRAME_MS = 6000;

/** Reads one tab's frames, and knows the element behind each ref. A session never gives one ref to two elements. */
export class RefRegistry {
  readonly #page: Page;
  readonly #nextRef: () => string;
  #locations = new Map<string, ElementLocation>();

  constructor(page: Page, nextRef: () => string) {
    this.#page = page;
    this.#nextRef = nextRef;
  }

  async read(): Promise<SnapshotLine[]> {
    const found = await this.#readWithRetry();
    const keyOf = ({ document, id }: ElementLocation): string => `${document} ${id}`;
    const known = new Map([...this.#locations].map(([ref, location]) => [keyOf(location), ref]));
    this.#locations = new Map();
    return found.map(({ location, ...line }) => {
      if (!location) return line;
      const ref = known.get(keyOf(location)) ?? this.#nextRef();
      this.#locations.set(ref, location);
      return { ...line, ref };
    });
  }

  /** The element, or undefined at once if the ref is stale. */
  async element(ref: string): Promise<ElementHandle | undefined> {
    const location = this.#locations.get(ref);
    return location && elementAt(location);
  }

  /** Retries when a navigation destroys the execution context during the read. */
  async #readWithRetry(): Promise<Found[]> {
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
    const location = item.id === undefined ? undefined : { frame, document, id: item.id };
    if (!location || item.role !== "iframe") return [{ ...item, depth, location }];
    const inner =
      budget.frames-- > 0 && (await within(FRAME_MS / 2 ** depth, readInner(location, depth + 1, budget)));
    return inner ? [{ ...item, depth }, ...inner] : [{ ...item, depth, states: ["not loaded"] }];
  });
  return (await Promise.all(parts)).flat();
}

async function readInner(
  location: ElementLocation,
  depth: number,
  budget: { frames: number },
): Promise<Found[] | undefined> {
  const element = await elementAt(location);
  const frame = await element?.contentFrame();
  element?.dispose().catch(ignore);
  // A lazy-loaded frame has no URL yet, and evaluating in it would hang.
  return frame?.url() && !frame.url().startsWith("chrome-error:")
    ? readFrame(frame, depth, budget)
    : undefined;
}

async function elementAt({ frame, document, id }: ElementLocation): Promise<ElementHandle | undefined> {
  const handle = await frame.evaluateHandle(callInPage(recall, { document, id })).catch(ignore);
  return (handle?.asElement() as ElementHandle | null | undefined) ?? undefined;
}
