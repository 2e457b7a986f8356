import { warningsFor } from "../../../content/missing/warnings.js";
import type { LateContent, Navigation, Tab } from "../../../core/driver.js";
import { isSearchwrightError } from "../../../core/errors.js";
import { retryAfterMs } from "../../../core/util/retry-after.js";
import { abortable } from "../../../core/util/time.js";
import { withoutCredentials } from "../../../core/util/urls.js";
import type { ChallengeSite } from "../../challenges/site.js";
import { pollPage } from "../../tabs.js";
import type { Deadline } from "../../time-budget.js";
import type { ContentWorkers } from "../../workers/content-workers.js";
import { loadWrappedFile, readWithFrames } from "./embedded.js";
import type { DriverRequest, LoadOutcome } from "./types.js";
import { cachingOf, isUnchanged } from "./validators.js";

/** The longest wait for content that scripts load late. */
const SETTLE_MS = 8000;
/** Some bot checks let a browser through by themselves, so a person is not asked at once. */
const SELF_CLEARING_MS = 4000;

/** A request, and the open tab that serves it. */
export interface TabLoad {
  request: DriverRequest;
  tab: Tab;
  workers: ContentWorkers;
  deadline: Deadline;
}

export type TabOutcome =
  Exclude<LoadOutcome, { kind: "challenge" }> | { kind: "wall"; wall: ChallengeSite["kind"]; url: string };

/** Reads what the tab shows, or the file that `navigation` brought. */
export async function readTab(load: TabLoad, navigation?: Navigation): Promise<TabOutcome> {
  const { request, tab, workers, deadline } = load;
  if (navigation && isUnchanged(request, navigation))
    return { kind: "not-modified", url: withoutCredentials(navigation.url), status: 304 };
  const first = await readOnce(load, navigation);
  if (first.kind !== "wall" || first.wall !== "captcha" || !request.driver.scripts) return first;
  const waitMs = Math.min(SELF_CLEARING_MS, deadline.remainingMs() / 3);
  const { parsed: wall } = await pollPage(tab, {
    classify: (snapshot) => workers.detectWall(snapshot, deadline.signal),
    maxWaitMs: ({ parsed }) => (parsed === "captcha" ? waitMs : 0),
    signal: deadline.signal,
  });
  return wall === "captcha" ? first : readOnce(load);
}

async function readOnce(load: TabLoad, navigation?: Navigation): Promise<TabOutcome> {
  const { request, workers, deadline } = load;
  const { signal } = deadline;
  const { fullPage, pages, convert, withHints } = request;
  const late: LateContent[] = [];
  const body = await bodyOf(load, navigation, (part) => late.push(part));
  const { status, html } = body;
  const url = withoutCredentials(body.url);
  const refusal = { url, status, retryAfterMs: retryAfterMs(navigation?.retryAfter) };
  if (status === 304 && body.bytes) return { kind: "not-modified", ...refusal };

  // One job finds both the wall and the document, because parsing the page is most of the cost of either.
  const mayBeWall = html !== undefined && status !== 404 && status !== 410;
  const read =
    status < 400
      ? await readWithFrames(load, { ...body, url, fullPage, pages, convert, withHints })
      : { wall: mayBeWall ? await workers.detectWall({ url, html, status }, signal) : undefined };
  if (read.wall === "blocked") return { kind: "blocked", ...refusal };
  if (read.wall) return { kind: "wall", wall: read.wall, url };
  if (!("document" in read)) return { kind: "http-error", ...refusal };
  const missing = [...(read.missing ?? []), ...late];
  const file = await loadWrappedFile(load, read.document.text, missing);
  const wrapped = file && (await readWrappedFile(load, file));
  if (wrapped) return wrapped;
  const page = {
    askedUrl: request.url,
    url,
    status,
    contentType: read.contentType,
    document: read.document,
    ...(request.includeHtml && read.html && { html: await workers.run("withoutMarks", read.html, signal) }),
    driver: request.driver.name,
    warnings: [...(body.warnings ?? []), ...(read.warnings ?? []), ...warningsFor(missing)],
    fetchedAt: new Date().toISOString(),
  };
  // The next load of a page that came incomplete may bring all of it.
  const caching = body.warnings ? {} : cachingOf(request, navigation, html);
  return { kind: "page", url, page, hints: read.hints, ...caching };
}

/** Undefined for a file that cannot be read, such as a scan. The page around it is then the answer, and names it. */
async function readWrappedFile(load: TabLoad, file: Navigation): Promise<TabOutcome | undefined> {
  try {
    return await readOnce(load, file);
  } catch (error) {
    if (isSearchwrightError(error, "unsupported_content")) return undefined;
    throw error;
  }
}

/** A file's bytes, or else the page's HTML once it counts as loaded. */
async function bodyOf(
  { request, tab, deadline }: TabLoad,
  navigation: Navigation | undefined,
  onIncomplete: (late: LateContent) => void,
): Promise<Navigation> {
  if (navigation?.bytes) return navigation;
  const { signal } = deadline;
  const status = navigation?.status ?? 200;
  if (status < 400 && tab.settle) {
    const timeoutMs = Math.min(SETTLE_MS, deadline.remainingMs() / 2);
    await abortable(tab.settle({ signal, timeoutMs, onIncomplete }), signal);
  }
  const page = await abortable(
    tab.read({ signal, markHidden: true, omitCode: !request.includeHtml }),
    signal,
  );
  return { ...page, status: page.status ?? status };
}
