import type { FrameRef, LateContent } from "../../core/driver.js";
import type { Embed } from "./embeds.js";
import type { Unread } from "./unread.js";

/** Something that a person would see in a page's main content, and that its document lacks. */
export type MissingPart =
  | (Embed & FrameRef)
  | LateContent
  | Unread
  /** What the scripts of a page would add, had they run. */
  | ({ kind: "scripted" } & Unfilled);

/** A place that a page's scripts may fill. */
export interface Unfilled {
  /** The heading above it. */
  heading?: string;
  /** They would fill it with data. Otherwise they only rearrange the page's own markup, such as its footnotes. */
  awaitsData: boolean;
}
