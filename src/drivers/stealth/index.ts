export type { StealthOptions } from "./options.js";
export { stealth } from "./stealth.js";
