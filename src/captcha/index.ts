export { failFast } from "./fail-fast.js";
export { type HandOffOptions, handOff } from "./hand-off.js";
export { type RevealOptions, reveal } from "./reveal.js";
