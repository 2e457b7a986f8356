import type { Warning } from "../../core/warning.js";
import { incompleteContent } from "../incomplete.js";
import { oneLine } from "../text.js";
import type { MissingPart } from "./types.js";

/** Further parts are only counted. */
const MAX_NAMED = 5;
const EMBEDS = {
  frame: "a frame that could not be read as text",
  pdf: "an embedded PDF",
  file: "an embedded file",
  player: "an embedded video or audio player",
};

function describe(part: MissingPart): string {
  if ("path" in part) {
    const title = part.title ? `, ${JSON.stringify(part.title)}` : "";
    return `${EMBEDS[part.kind]}${title}${part.url ? `: ${part.url}` : "."}`;
  }
  const heading = JSON.stringify(oneLine(part.heading ?? "", 100));
  const place = heading === '""' ? "" : ` under ${heading}`;
  if (part.kind === "tab" || part.kind === "section")
    return `the ${part.kind} ${heading}, which the page fills only when it is opened.`;
  if (part.kind === "canvas") return `a chart or drawing${place}, which is a picture on a canvas.`;
  if (part.kind === "video") return `a video${place}.`;
  if (part.kind === "rows")
    return `some rows of the table${place}, which shows only a part of them at a time.`;
  if (part.kind === "loading") return `data${place} that was still loading.`;
  if (part.kind === "scroll") return `what the page loads${place} on further scrolling.`;
  return `what the page's scripts add${place}. A driver with a browser runs them.`;
}

/** One `incomplete_content` warning for each part. */
export function warningsFor(parts: MissingPart[]): Warning[] {
  const named = [...new Set(parts.map(describe))];
  const rest = named.length > MAX_NAMED + 1 ? named.splice(MAX_NAMED).length : 0;
  if (rest > 0) named.push(`${rest} more embedded parts.`);
  return named.map((part) => incompleteContent(`The content lacks ${part}`));
}
