export { BrowserSessions } from "./sessions.js";
export type * from "./types.js";
