import type { CDPSession, Frame } from "patchright";
import { ignore } from "../../../browser/lifetime.js";
import type { FrameRef } from "../../../core/driver.js";
import type { PageSnapshot } from "../../../core/page.js";
import { callInPage, type Evaluate, frameElement, readLoadedFrame } from "../../../in-page/index.js";
import type { BrowserPage } from "./page.js";
import type { PageLease } from "./page-lease.js";

/** Our isolated world in one document. */
interface World {
  session: CDPSession;
  contextId: number;
}

/** A world that has a name is made once for each document, and so keeps the ids of that document's frames. */
const WORLD_NAME = "searchwright";
/** The sessions of frames that run in another process. Each ends with its frame. */
const sessions = new WeakMap<Frame, CDPSession>();

/** Reads a frame where the page shows it, so that it gets only the cookies and requests that it has anyway. */
export async function readSubframe(
  { page, guard, subresources }: PageLease,
  frame: FrameRef,
  signal: AbortSignal,
): Promise<PageSnapshot | undefined> {
  // A refused frame stays blank, which could not be told from a slow one.
  if (frame.url) await guard.check(frame.url, signal);
  const enter = async (): Promise<Evaluate | undefined> => {
    let world: World | undefined = { session: page.session, contextId: await page.isolatedWorld() };
    for (const id of frame.path) world &&= await childWorld(page, world, id).catch(ignore);
    return world && evaluateIn(world);
  };
  const snapshot = await readLoadedFrame(frame, enter, () => subresources.isFetching(), signal);
  if (snapshot && /^https?:/.test(snapshot.url)) await guard.check(snapshot.url, signal);
  return snapshot;
}

function evaluateIn({ session, contextId }: World): Evaluate {
  return async (run, argument) => {
    const params = { expression: callInPage(run, argument), contextId, returnByValue: true };
    const reply = await session.send("Runtime.evaluate", params).catch(ignore);
    return reply?.exceptionDetails ? undefined : reply?.result.value;
  };
}

async function childWorld(
  page: BrowserPage,
  { session, contextId }: World,
  id: string,
): Promise<World | undefined> {
  const { result } = await session.send("Runtime.evaluate", {
    expression: callInPage(frameElement, id),
    contextId,
  });
  const { frameId } = (await session.send("DOM.describeNode", { objectId: result.objectId })).node;
  if (!frameId) return undefined;
  return (await worldIn(session, frameId)) ?? (await outOfProcessWorld(page, frameId));
}

/** Undefined if the frame is not in the session's process. */
async function worldIn(session: CDPSession, frameId: string): Promise<World | undefined> {
  const world = await session
    .send("Page.createIsolatedWorld", { frameId, worldName: WORLD_NAME })
    .catch(ignore);
  return world && { session, contextId: world.executionContextId };
}

/** The backend gives a session only for its own frame objects, which do not show their ids. */
async function outOfProcessWorld({ native }: BrowserPage, frameId: string): Promise<World | undefined> {
  const worlds = native
    .frames()
    .filter((frame) => frame.parentFrame())
    .map(async (frame) => {
      const session = sessions.get(frame) ?? (await native.context().newCDPSession(frame));
      sessions.set(frame, session);
      // The browser process answers this, so a busy advert cannot hold it up.
      const { targetInfo } = await session.send("Target.getTargetInfo").catch((error) => {
        sessions.delete(frame);
        throw error;
      });
      return targetInfo.targetId === frameId ? worldIn(session, frameId) : undefined;
    });
  return (await Promise.all(worlds.map((world) => world.catch(ignore)))).find(Boolean);
}
