// Injected as a file: `executeScript` can send only one function's source, and each of these has several.
import { probeContent } from "../in-page/content.js";
import { frameIndex } from "../in-page/frames.js";
import { serializePage } from "../in-page/serialize.js";

Reflect.set(globalThis, Symbol.for("searchwright.scripts"), { frameIndex, probeContent, serializePage });
Reflect.set(globalThis, Symbol.for("searchwright.closedRoots"), {
  get: (element: Element) =>
    element instanceof HTMLElement ? chrome.dom.openOrClosedShadowRoot(element) : null,
});
