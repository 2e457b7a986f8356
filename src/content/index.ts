export type { PageDocument } from "./document.js";
export { type ExtractOptions, extract } from "./extract.js";
export { detectWall } from "./walls.js";
