import { createError } from "../../../core/advice.js";
import type { LoadedPage, LoadOutcome, PageRequest } from "./types.js";

/** The page of a load, or else the error that the caller gets in its place. */
export function pageOrThrow(
  outcome: Exclude<LoadOutcome, { kind: "challenge" }>,
  driver: PageRequest["driver"],
): LoadedPage {
  const { url } = outcome;
  if (outcome.kind === "page") {
    const { document, status, warnings } = outcome.page;
    if (/\S/.test(document.markdown)) return outcome.page;
    const advice =
      driver === "auto" || driver.scripts ? [] : ["if scripts render it, use a driver with a browser"];
    const lacking = warnings
      .filter(({ code }) => code === "incomplete_content")
      .map(({ message }) => message);
    throw createError("unrecognized_page", [`${url} has no text to read.`, ...lacking].join(" "), advice, {
      status,
    });
  }
  const { kind, status, retryAfterMs } = outcome;
  if (kind === "blocked") {
    const fact = `${new URL(url).host} refuses this visitor, with nothing to solve.`;
    throw createError("blocked", fact, [{ retry: "later" }, "use another driver"], { status, retryAfterMs });
  }
  const fact = `${url} answered with HTTP ${status}.`;
  const retryable = status >= 500 || status === 408 || status === 429;
  const details = { status, retryable, retryAfterMs };
  if (retryable) throw createError("http_error", fact, [{ retry: "later" }], details);
  if (status === 404 || status === 410)
    throw createError("http_error", `${fact} There is no such page.`, ["check the URL"], details);
  throw createError("http_error", `${fact} The site did not allow it.`, [], details);
}
