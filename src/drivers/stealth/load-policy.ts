import type { OpenOptions } from "../../core/driver.js";

/** Everything in which tabs of different purposes differ. */
export interface LoadPolicy {
  /**
   * What happens to an HTML body before it is rendered. `peek` copies it, which pages cannot detect, and
   * `navigate` returns the copy at once. `inspect` streams it through the size limits. `pass` leaves it alone.
   */
  body: "peek" | "inspect" | "pass";
  /** Only the text matters: images and fonts are deferred, stalled scripts skipped and quick refreshes followed. */
  textOnly: boolean;
  /** `linger` lets the page finish loading after the call, and `clear` blanks the tab at once. */
  afterUse: "linger" | "clear";
  /** A person uses the tab from the start, so it needs the main profile. */
  interactive: boolean;
  /** When closing the tab saves the cookies. Windows kills the browser with Node, before it can save them itself. */
  saveCookies: "always" | "on-windows" | "never";
}

export const LOAD_POLICIES: Record<OpenOptions["purpose"], LoadPolicy> = {
  search: {
    body: "peek",
    textOnly: false,
    afterUse: "linger",
    interactive: false,
    saveCookies: "on-windows",
  },
  fetch: { body: "inspect", textOnly: true, afterUse: "clear", interactive: false, saveCookies: "never" },
  login: { body: "pass", textOnly: false, afterUse: "clear", interactive: true, saveCookies: "always" },
};
