import type { Navigation, Tab } from "../../../core/driver.js";
import { retryAfterMs } from "../../../core/util/retry-after.js";
import { abortable } from "../../../core/util/time.js";
import { withoutCredentials } from "../../../core/util/urls.js";
import type { ChallengeSite } from "../../challenges/site.js";
import { pollPage } from "../../tabs.js";
import type { Deadline } from "../../time-budget.js";
import type { ContentWorkers } from "../../workers/content-workers.js";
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
  const body = await bodyOf(load, navigation);
  const { status, html } = body;
  const url = withoutCredentials(body.url);
  const refusal = { url, status, retryAfterMs: retryAfterMs(navigation?.retryAfter) };
  if (status === 304 && body.bytes) return { kind: "not-modified", ...refusal };

  // One job finds both the wall and the document, because parsing the page is most of the cost of either.
  const mayBeWall = html !== undefined && status !== 404 && status !== 410;
  const read =
    status < 400
      ? await workers.read({ ...body, url, fullPage, pages, convert, withHints }, signal)
      : { wall: mayBeWall ? await workers.detectWall({ url, html, status }, signal) : undefined };
  if (read.wall === "blocked") return { kind: "blocked", ...refusal };
  if (read.wall) return { kind: "wall", wall: read.wall, url };
  if (!("document" in read)) return { kind: "http-error", ...refusal };
  const page = {
    askedUrl: request.url,
    url,
    status,
    contentType: read.contentType,
    document: read.document,
    ...(request.includeHtml && read.html && { html: await workers.run("withoutMarks", read.html, signal) }),
    driver: request.driver.name,
    warnings: read.warnings ?? [],
    fetchedAt: new Date().toISOString(),
  };
  return { kind: "page", url, page, hints: read.hints, ...cachingOf(request, navigation, html) };
}

/** A file's bytes, or else the page's HTML once it counts as loaded. */
async function bodyOf({ request, tab, deadline }: TabLoad, navigation?: Navigation): Promise<Navigation> {
  if (navigation?.bytes) return navigation;
  const { signal } = deadline;
  const status = navigation?.status ?? 200;
  if (status < 400 && tab.settle) {
    const timeoutMs = Math.min(SETTLE_MS, deadline.remainingMs() / 2);
    await abortable(tab.settle({ signal, timeoutMs }), signal);
  }
  const page = await abortable(
    tab.read({ signal, markHidden: true, omitCode: !request.includeHtml }),
    signal,
  );
  return { ...page, status: page.status ?? status };
}
