import type { FrameRef } from "../core/driver.js";
import { PAGE_LIMITS } from "../core/limits.js";
import { HIDDEN_ATTRIBUTE, type PageSnapshot } from "../core/page.js";
import { sleep } from "../core/util/time.js";
import { probeContent } from "./content.js";
import { serializePage } from "./serialize.js";
import { settlePage } from "./settle.js";

/** Runs a self-contained function in the isolated world of one document. */
export type Evaluate = <A, R>(run: (argument: A) => R, argument: A) => Promise<Awaited<R> | undefined>;

const POLL_MS = 50;
/** The longest wait for what a frame's scripts load late. */
const SETTLE_MS = 3000;

/** The element that the last `serializePage` gave this `Layout.frame`, made to load if it is lazy. It runs in the page. */
export function frameElement(id: string): HTMLIFrameElement | undefined {
  const frame: HTMLIFrameElement | undefined = Reflect.get(globalThis, Symbol.for("searchwright.frames"))?.[
    id
  ];
  if (frame?.loading === "lazy") frame.loading = "eager";
  if (frame?.dataset.src) frame.scrollIntoView({ behavior: "instant" });
  return frame;
}

/** A frame's index in `window.frames`, which the frame can tell from inside too; -1 in a shadow root. It runs in the page. */
export function frameIndex(id: string, helpers = { frameElement }): number {
  return Array.from({ length: window.length }, (_, index): unknown => window[index]).indexOf(
    helpers.frameElement(id)?.contentWindow,
  );
}

frameIndex.helpers = { frameElement };

/** It runs in the frame. */
function documentState(): { url: string; status: number; isParsed: boolean } {
  const [timing] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return {
    url: location.href,
    status: timing?.responseStatus || 200,
    isParsed: document.readyState !== "loading",
  };
}

/**
 * Waits for a frame's document and serialises it; undefined if it failed to load. `enter` is called again until
 * the document is there, because a frame begins as `about:blank` and may then move to another process.
 */
export async function readLoadedFrame(
  frame: FrameRef,
  enter: () => Promise<Evaluate | undefined>,
  isFetching: () => boolean,
  signal: AbortSignal,
): Promise<PageSnapshot | undefined> {
  for (; ; await sleep(POLL_MS, signal)) {
    const evaluate = await enter();
    const state = await evaluate?.(documentState, undefined);
    if (!evaluate || !state?.isParsed || (frame.url && state.url === "about:blank")) continue;
    if (state.url.startsWith("chrome-error:")) return undefined;
    await settlePage(
      { probe: () => evaluate(probeContent, undefined), isFetching },
      { timeoutMs: SETTLE_MS, signal },
    );
    const options = {
      hiddenAttribute: HIDDEN_ATTRIBUTE,
      omitCode: true,
      maxLength: PAGE_LIMITS.documentBytes,
    };
    const page = await evaluate(serializePage, options);
    if (page)
      return page.html === undefined ? undefined : { url: page.url, html: page.html, status: state.status };
  }
}
