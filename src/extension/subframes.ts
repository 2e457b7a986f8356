import type { FrameRef } from "../core/driver.js";
import type { PageSnapshot } from "../core/page.js";
import { type Evaluate, frameIndex, readLoadedFrame } from "../in-page/frames.js";
import type { Frame } from "./frame.js";
import { runInDocument } from "./inject.js";

/** Runs in a frame. */
function hasIndex(index: number): boolean {
  return parent[index] === window;
}

/** Chrome does not say which element holds a frame, so each child is asked whether it has the element's index. */
async function childDocument(tabId: number, parentId: string, id: string): Promise<string | undefined> {
  const index = await runInDocument(tabId, parentId, frameIndex, id);
  if (index === undefined || index < 0) return undefined;
  const frames = (await chrome.webNavigation.getAllFrames({ tabId })) ?? [];
  const answers = frames
    .filter(({ parentDocumentId }) => parentDocumentId === parentId)
    .map(async ({ documentId }) =>
      (await runInDocument(tabId, documentId, hasIndex, index)) ? documentId : Promise.reject(),
    );
  return Promise.any(answers).catch(() => undefined);
}

/** Reads a frame of the page that `top` shows. */
export function readSubframe(
  tabId: number,
  top: Frame,
  frame: FrameRef,
  signal: AbortSignal,
): Promise<PageSnapshot | undefined> {
  const enter = async (): Promise<Evaluate | undefined> => {
    let documentId = top.documentId;
    for (const id of frame.path) documentId &&= await childDocument(tabId, documentId, id);
    const found = documentId;
    return found ? (run, argument) => runInDocument(tabId, found, run, argument) : undefined;
  };
  return readLoadedFrame(frame, enter, () => top.isFetching, signal);
}
