// What drivers run inside a page, in an isolated world, and the wait that they build on it.
export { type ContentProbe, probeContent } from "./in-page/content.js";
export { aimAtControl } from "./in-page/control.js";
export { serializePage } from "./in-page/serialize.js";
export { settlePage } from "./in-page/settle.js";
export { callInPage } from "./in-page/source.js";
