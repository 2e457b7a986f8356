import type { LateContent, SettleOptions } from "../core/driver.js";
import { sleep } from "../core/util/time.js";
import type { ContentProbe } from "./content.js";

/** A driver's view of a page that may still be drawing. */
export interface Unsettled {
  /** Runs `probeContent` in the page. Undefined if the tab has no page. */
  probe(): Promise<ContentProbe | undefined>;
  /** Whether a script, or a request made by one, is on its way; with `since`, one that began after that time. */
  isFetching(since?: number): boolean;
  /** Runs `scrollToGaps`. Absent for a background tab, where scrolling triggers nothing. */
  scroll?(): Promise<void>;
  /** Called once it is clear that the content is not there yet. */
  onWait?(): void;
}

/** One wait for one page. */
interface Wait {
  page: Unsettled;
  start: number;
  timeoutMs: number;
  signal: AbortSignal;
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
/** How long a loading indicator is trusted without any request or timer to show for it. */
const INDICATOR_MS = 2000;
/** The time that a script gets between the end of one request and its next step. */
const QUIET_MS = 150;
/** A feed has no end, so it is scrolled only this often. */
const MAX_SCROLLS = 5;

/** Waits until a page has rendered its content or shows no sign that it will, for at most `timeoutMs`. */
export async function settlePage(page: Unsettled, options: SettleOptions): Promise<void> {
  const wait = { page, start: performance.now(), timeoutMs: options.timeoutMs, signal: options.signal };
  const probe = await waitForText(wait);
  const late = probe && (await waitForGaps(wait, probe));
  if (late) options.onIncomplete?.(late);
}

/** Waits for a page that has little text so far, and gives the last probe. */
async function waitForText({ page, start, timeoutMs, signal }: Wait): Promise<ContentProbe | undefined> {
  let probe = await page.probe();
  if (!probe?.scripted || (hasContent(probe) && !isFilling(probe, page))) return probe;
  page.onWait?.();
  let activeAt = start;
  let grewAt = start;
  let changes = 0;
  while (performance.now() - start < timeoutMs) {
    await sleep(POLL_MS, signal);
    const previous: ContentProbe = probe;
    probe = await page.probe();
    if (!probe) return undefined;
    const now = performance.now();
    const hasChanged = probe.textLength !== previous.textLength || probe.placeholder !== previous.placeholder;
    if (hasChanged) changes++;
    if (probe.textLength >= previous.textLength + SCRAP) grewAt = now;
    const isLoading = page.isFetching() || (!probe.loaded && probe.ageMs < 2000);
    if (hasChanged || (hasContent(probe) ? isFilling(probe, page) : isLoading)) activeAt = now;
    if (now - start >= HINT_MS && isReadable(probe) && now - grewAt >= 500) break;
    if (now - activeAt >= patienceMs(probe, changes > 0, timeoutMs)) break;
  }
  return probe;
}

/** Waits for the gaps in a page's text, and scrolls to those below the fold. Gives what is still to come. */
async function waitForGaps(wait: Wait, first: ContentProbe): Promise<LateContent | undefined> {
  const { page, start, timeoutMs } = wait;
  let probe = await pollWhile(wait, first, (now) => isGapLoading(now, page, performance.now() - start));
  let hasGrown = false;
  for (let round = 0; page.scroll && probe?.gaps?.some((gap) => gap.isBelowFold); round++) {
    const scrolledAt = performance.now();
    if (round === MAX_SCROLLS || scrolledAt - start >= timeoutMs) break;
    const length = probe.mainLength ?? 0;
    await page.scroll();
    const isBusy = (now: ContentProbe): boolean =>
      performance.now() - scrolledAt < HINT_MS && (page.isFetching(scrolledAt) || hasIndicator(now));
    probe = await pollWhile(wait, await page.probe(), isBusy);
    hasGrown = (probe?.mainLength ?? 0) >= length + SCRAP;
    if (!hasGrown && page.isFetching(scrolledAt)) {
      const awaited = probe?.gaps?.find((gap) => gap.awaitsScroll);
      if (awaited) return { kind: "loading", heading: awaited.heading };
    }
    if (!hasGrown) break;
  }
  const gaps = probe?.gaps ?? [];
  const loading = gaps.find(({ kind }) => kind === "indicator" || (kind === "empty" && page.isFetching()));
  const unseen = gaps.find((gap) => (page.scroll ? hasGrown && gap.isBelowFold : gap.awaitsScroll));
  const gap = loading ?? unseen;
  return gap && { kind: loading ? "loading" : "scroll", heading: gap.heading };
}

/** Probes until `isBusy` has been false for a moment; not at all if it is false now. */
async function pollWhile(
  { page, start, timeoutMs, signal }: Wait,
  first: ContentProbe | undefined,
  isBusy: (probe: ContentProbe) => boolean,
): Promise<ContentProbe | undefined> {
  let probe = first;
  let busyAt = Number.NEGATIVE_INFINITY;
  while (probe && performance.now() - start < timeoutMs) {
    if (isBusy(probe)) busyAt = performance.now();
    else if (performance.now() - busyAt >= QUIET_MS) break;
    page.onWait?.();
    await sleep(POLL_MS, signal);
    probe = await page.probe();
  }
  return probe;
}

function hasIndicator({ gaps = [] }: ContentProbe): boolean {
  return gaps.some(({ kind }) => kind === "indicator");
}

function isGapLoading(probe: ContentProbe, page: Unsettled, waitedMs: number): boolean {
  const hasTimer = probe.timerMs > 0 && probe.timerMs < HINT_MS && probe.ageMs < probe.timerMs + QUIET_MS;
  // One below the fold more likely waits for scrolling.
  const isInView = probe.gaps?.some(({ kind, isBelowFold }) => kind === "indicator" && !isBelowFold);
  if (isInView && probe.ageMs < INDICATOR_MS) return true;
  if (hasIndicator(probe)) return page.isFetching() || hasTimer;
  const hasEmpty = probe.gaps?.some(({ kind }) => kind === "empty") ?? false;
  return hasEmpty && waitedMs < HINT_MS && (page.isFetching() || hasTimer);
}

function hasContent(probe: ContentProbe): boolean {
  return probe.textLength >= (probe.placeholder ? LONG_ARTICLE : ARTICLE);
}

function isReadable(probe: ContentProbe): boolean {
  const hasEnough = probe.textLength >= NOTE || probe.asksPassword === true;
  return hasContent(probe) || (hasEnough && !probe.placeholder && !probe.vacancy);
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
