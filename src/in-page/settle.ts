import { sleep } from "../core/util/time.js";
import type { ContentProbe } from "./content.js";

/** A driver's view of a page that may still be drawing. */
export interface Unsettled {
  /** Runs `probeContent` in the page. Undefined if the tab has no page. */
  probe(): Promise<ContentProbe | undefined>;
  /** Whether a script, or a request made by one, is on its way. */
  isFetching(): boolean;
  /** Called once it is clear that the content is not there yet. */
  onWait?(): void;
}

const POLL_MS = 50;
/** This much text is a page's content, unless a placeholder stands beside it. */
const ARTICLE = 500;
/** This much is, even then. */
const LONG_ARTICLE = 3000;
/** This much may be all that a short page has to say. */
const NOTE = 200;
/** Less than this is nothing to read. */
const SCRAP = 25;
/** The longest wait on a hint alone, since pages poll, tick and leave containers empty for ever. */
const HINT_MS = 3500;

/** Waits until a page has rendered its content or shows no sign that it will, for at most `timeoutMs`. */
export async function settlePage(page: Unsettled, timeoutMs: number, signal: AbortSignal): Promise<void> {
  const start = performance.now();
  let probe = await page.probe();
  if (!probe?.scripted || (hasContent(probe) && !isFilling(probe, page))) return;
  page.onWait?.();
  let activeAt = start;
  let grewAt = start;
  let changes = 0;
  while (performance.now() - start < timeoutMs) {
    await sleep(POLL_MS, signal);
    const previous: ContentProbe = probe;
    probe = await page.probe();
    if (!probe) return;
    const now = performance.now();
    const hasChanged = probe.textLength !== previous.textLength || probe.placeholder !== previous.placeholder;
    if (hasChanged) changes++;
    if (probe.textLength >= previous.textLength + SCRAP) grewAt = now;
    const isLoading = page.isFetching() || (!probe.loaded && probe.ageMs < 2000);
    if (hasChanged || (hasContent(probe) ? isFilling(probe, page) : isLoading)) activeAt = now;
    if (now - start >= HINT_MS && isReadable(probe) && now - grewAt >= 500) return;
    if (now - activeAt >= patienceMs(probe, changes > 0, timeoutMs)) return;
  }
}

function hasContent(probe: ContentProbe): boolean {
  return probe.textLength >= (probe.placeholder ? LONG_ARTICLE : ARTICLE);
}

function isReadable(probe: ContentProbe): boolean {
  return hasContent(probe) || (probe.textLength >= NOTE && !probe.placeholder && !probe.vacancy);
}

/** Whether what looks like content may be only the lead to more, which has a place and is on its way. */
function isFilling(probe: ContentProbe, page: Unsettled): boolean {
  if (!probe.vacancy || probe.textLength >= LONG_ARTICLE) return false;
  return page.isFetching() || (probe.timerMs < HINT_MS && probe.ageMs < probe.timerMs);
}

/** How long a page may stay still before it counts as finished. */
function patienceMs(probe: ContentProbe, hasDrawn: boolean, timeoutMs: number): number {
  if (hasContent(probe)) return 250;
  if (probe.placeholder && probe.textLength < ARTICLE) return timeoutMs;
  if (probe.timerMs < timeoutMs && probe.ageMs < probe.timerMs + 200) return timeoutMs;
  // The timers of a script in a file cannot be seen, nor when one was set.
  if (probe.vacancy && (probe.textLength < NOTE || !hasDrawn)) return HINT_MS;
  if (probe.textLength < SCRAP && !hasDrawn) return 2000;
  return probe.placeholder ? 1000 : 300;
}
