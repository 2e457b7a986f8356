// What drivers run inside a page, in an isolated world, and the wait that they build on it.
export { possibleHosts, rememberRoot } from "./closed-roots.js";
export { type ContentProbe, probeContent } from "./content.js";
export { aimAtControl } from "./control.js";
export { type Evaluate, frameElement, readLoadedFrame } from "./frames.js";
export { scrollToGaps } from "./gaps.js";
export { serializePage } from "./serialize.js";
export { settlePage } from "./settle.js";
export { callInPage } from "./source.js";
