/** Calls a function of page-scripts.ts. It runs in the page. */
function callScript({ name, argument }: { name: string; argument: unknown }): unknown {
  return Reflect.get(globalThis, Symbol.for("searchwright.scripts"))[name](argument);
}

/**
 * Runs a self-contained function in a document's isolated world; undefined if the document is gone or may not be
 * scripted. A function that has `helpers` must be listed in page-scripts.ts.
 */
export async function runInDocument<A, R>(
  tabId: number,
  documentId: string,
  func: (argument: A) => R,
  argument: A,
): Promise<Awaited<R> | undefined> {
  const where = { target: { tabId, documentIds: [documentId] }, injectImmediately: true };
  const { executeScript } = chrome.scripting;
  try {
    if ("helpers" in func) await executeScript({ ...where, files: ["page-scripts.js"] });
    const [first] = await ("helpers" in func
      ? executeScript({ ...where, func: callScript, args: [{ name: func.name, argument }] })
      : // `undefined` cannot be sent as an argument.
        executeScript({ ...where, func, args: [(argument ?? null) as A] }));
    return (first?.result ?? undefined) as Awaited<R> | undefined;
  } catch {
    return undefined;
  }
}
