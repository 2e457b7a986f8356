import { callInPage, possibleHosts, rememberRoot } from "../../../in-page/index.js";
import type { BrowserPage } from "./page.js";

/** Each round finds the roots inside those of the round before. */
const MAX_DEPTH = 5;

/** Makes a page's closed shadow roots known to our isolated world. False if it has no new ones. */
export async function exposeClosedRoots(page: BrowserPage): Promise<boolean> {
  let depth = 0;
  // A failure means that the page was left, and the caller reads the next one.
  while (depth < MAX_DEPTH && (await exposeNext(page).catch(() => false))) depth++;
  return depth > 0;
}

async function exposeNext(page: BrowserPage): Promise<boolean> {
  const { session } = page;
  const contextId = await page.isolatedWorld();
  const expression = callInPage(possibleHosts, undefined);
  const { objectId } = (await session.send("Runtime.evaluate", { expression, contextId })).result;
  if (!objectId) return false;
  const { result: hosts } = await session.send("Runtime.getProperties", { objectId, ownProperties: true });
  const exposed = hosts.map(async ({ value }) => {
    if (!value?.objectId) return false;
    const { node } = await session.send("DOM.describeNode", { objectId: value.objectId, depth: 0 });
    const root = node.shadowRoots?.find(({ shadowRootType }) => shadowRootType === "closed");
    if (!root) return false;
    const { backendNodeId } = root;
    const { object } = await session.send("DOM.resolveNode", {
      backendNodeId,
      executionContextId: contextId,
    });
    await session.send("Runtime.callFunctionOn", {
      functionDeclaration: String(rememberRoot),
      executionContextId: contextId,
      arguments: [{ objectId: object.objectId }],
    });
    return true;
  });
  return (await Promise.all(exposed)).includes(true);
}
