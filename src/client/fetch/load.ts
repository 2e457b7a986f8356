import type { PageDocument } from "../../content/document.js";
import { detectWall } from "../../content/walls.js";
import type { Warning } from "../../core/answers.js";
import type { Driver, Navigation, Tab } from "../../core/driver.js";
import { SearchwrightError } from "../../core/errors.js";
import { HIDDEN_ATTRIBUTE } from "../../core/page.js";
import { abortable } from "../../core/util/time.js";
import type { Deadline } from "../call.js";
import { retryAfterMs, watchPage } from "../visit.js";
import type { Extractor } from "./extractor.js";

/** The longest wait for content that scripts load late. */
const SETTLE_MS = 8000;
/** Some bot checks let a browser through by themselves, so a person is not called at once. */
const SELF_CLEARING_MS = 4000;

/** A page that was read, before any budget is applied. */
export interface LoadedPage {
  askedUrl: string;
  url: string;
  status: number;
  contentType: string;
  document: PageDocument;
  html?: string;
  driver: string;
  warnings: Warning[];
  fetchedAt: string;
}

/** A page that a person could get past. */
interface Walled {
  wall: "captcha" | "login";
  url: string;
}

/** What one fetch reads with. */
export interface Reader {
  askedUrl: string;
  driver: Driver;
  tab: Tab;
  extractor: Extractor;
  deadline: Deadline;
  fullPage?: boolean;
  includeHtml?: boolean;
}

/** Reads what a tab shows, or the file that `navigation` brought. */
export async function readTab(reader: Reader, navigation?: Navigation): Promise<LoadedPage | Walled> {
  const first = await readOnce(reader, navigation);
  if (!("wall" in first) || first.wall !== "captcha" || !reader.driver.scripts) return first;
  const { tab, deadline } = reader;
  const patienceMs = Math.min(SELF_CLEARING_MS, deadline.leftMs() / 3);
  const { reading: wall } = await watchPage(tab, {
    classify: detectWall,
    patienceMs: ({ reading }) => (reading === "captcha" ? patienceMs : 0),
    signal: deadline.signal,
  });
  return wall === "captcha" ? first : readOnce(reader);
}

async function readOnce(reader: Reader, navigation?: Navigation): Promise<LoadedPage | Walled> {
  const { tab, deadline, fullPage } = reader;
  const { signal } = deadline;
  if (!navigation?.bytes && (navigation?.status ?? 200) < 400 && tab.settle) {
    await abortable(tab.settle({ signal, timeoutMs: Math.min(SETTLE_MS, deadline.leftMs() / 2) }), signal);
  }
  const source = navigation?.bytes
    ? {
        url: navigation.url,
        status: navigation.status,
        bytes: navigation.bytes,
        contentType: navigation.contentType,
      }
    : await abortable(tab.read({ signal, markHidden: true, omitCode: !reader.includeHtml }), signal);
  const { url } = source;
  const status = source.status ?? navigation?.status ?? 200;
  const html = "html" in source ? source.html : undefined;

  const mayBeWall = html !== undefined && status !== 404 && status !== 410;
  const read =
    status >= 400
      ? { wall: mayBeWall ? detectWall({ url, html, status }) : undefined }
      : await reader.extractor.read({ ...source, status, fullPage }, signal);
  if (read.wall === "blocked") {
    const message = `${new URL(url).host} refuses this visitor, with nothing to solve. Try later, or another driver.`;
    throw new SearchwrightError("blocked", message, {
      status,
      retryAfterMs: retryAfterMs(navigation?.retryAfter),
    });
  }
  if (read.wall) return { wall: read.wall, url };
  if (!("document" in read)) throw httpError(url, status, navigation?.retryAfter);
  if (read.document.markdown.trim() === "") {
    const hint = reader.driver.scripts ? "" : " If scripts draw it, use a driver with a browser.";
    throw new SearchwrightError("unrecognized_page", `${url} has no text to read.${hint}`, { status });
  }
  const wholeHtml = reader.includeHtml ? (read.html ?? html) : undefined;
  return {
    askedUrl: reader.askedUrl,
    url,
    status,
    contentType: read.contentType,
    document: read.document,
    html: wholeHtml?.replaceAll(` ${HIDDEN_ATTRIBUTE}=""`, ""),
    driver: reader.driver.name,
    warnings: [],
    fetchedAt: new Date().toISOString(),
  };
}

function httpError(url: string, status: number, retryAfter?: string): SearchwrightError {
  const retryable = status >= 500 || status === 408 || status === 429;
  const advice = retryable
    ? "Try again later."
    : status === 404 || status === 410
      ? "There is no such page; check the address."
      : "The site did not allow it.";
  return new SearchwrightError("http_error", `${url} answered with HTTP ${status}. ${advice}`, {
    status,
    retryable,
    retryAfterMs: retryAfterMs(retryAfter),
  });
}
