import { mediaKind } from "../../../content/media.js";
import type { FrameDocuments } from "../../../content/missing/frames.js";
import type { MissingPart } from "../../../content/missing/types.js";
import type { ReadInput, Reading } from "../../../content/read.js";
import type { FrameRef, Navigation, Tab } from "../../../core/driver.js";
import { isSearchwrightError } from "../../../core/errors.js";
import { withTimeout } from "../../../core/util/time.js";
import type { Deadline } from "../../time-budget.js";
import type { ContentWorkers } from "../../workers/content-workers.js";
import type { PageRequest } from "./types.js";

/** The most frames that are read for one page, and the longest wait for them all. */
const MAX_FRAMES = 10;
const FRAMES_MS = 8000;
/** A page with at most this many characters beside an embedded file only wraps it. */
const WRAPPER_TEXT = 300;
/** Repositories serve PDFs from such URLs, without an extension. */
const FILE_URL = /pdf|download|file|doc|attachment|bitstream/i;

interface OpenTab {
  request: PageRequest;
  tab: Tab;
  workers: ContentWorkers;
  deadline: Deadline;
}

/** Undefined if `work` fails or takes longer than `ms`. The page is still an answer then, with a warning. */
async function attempt<T>(
  { signal }: Deadline,
  ms: number,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  try {
    return ms > 0
      ? await withTimeout({ ms, signal, onTimeout: () => new Error("Timed out") }, work)
      : undefined;
  } catch {
    signal.throwIfAborted();
    return undefined;
  }
}

function isFrame(part: MissingPart): part is MissingPart & FrameRef {
  return part.kind === "frame";
}

/**
 * Reads a page with its frames. Extraction says which frames are part of the content, so the page is read again
 * once those are at hand, and nothing waits for adverts. A frame that fails stays in the reading's `missing`.
 */
export async function readWithFrames(
  { tab, workers, deadline }: OpenTab,
  input: ReadInput,
): Promise<Reading> {
  const { signal } = deadline;
  let reading = await workers.read(input, signal);
  const frames: FrameDocuments = {};
  const tried = new Set<string>();
  const end = performance.now() + Math.min(FRAMES_MS, deadline.remainingMs() / 2);
  const load = async ({ path, url }: FrameRef): Promise<boolean> => {
    tried.add(path.join("/"));
    const document = await attempt(deadline, end - performance.now(), async (signal) =>
      tab.readFrame?.({ path, url }, { signal }),
    );
    if (document) frames[path.join("/")] = document;
    return Boolean(document);
  };

  // Each round can find frames inside those of the round before.
  while (!reading.wall) {
    const wanted = (reading.missing ?? []).filter(isFrame).filter(({ path }) => !tried.has(path.join("/")));
    const loaded = await Promise.all(wanted.slice(0, MAX_FRAMES - tried.size).map(load));
    if (!loaded.includes(true)) break;
    try {
      reading = await workers.read({ ...input, frames }, signal);
    } catch (error) {
      if (!isSearchwrightError(error, "too_large")) throw error;
      break;
    }
  }
  return reading;
}

/** The file that a page only wraps, loaded in the page's tab. Undefined if it is no wrapper, or the file fails to load. */
export async function loadWrappedFile(
  { request, tab, deadline }: OpenTab,
  text: string,
  missing: MissingPart[],
): Promise<Navigation | undefined> {
  if (text.length > WRAPPER_TEXT) return undefined;
  const embeds = missing.filter((part) => "path" in part);
  const files = embeds.filter(({ kind }) => kind === "pdf" || kind === "file");
  const likely =
    files.length > 0 ? files : embeds.filter((part) => isFrame(part) && FILE_URL.test(part.url ?? ""));
  const [url, ...others] = new Set(likely.map((part) => part.url));
  if (!url || others.length > 0) return undefined;
  const file = await attempt(deadline, deadline.remainingMs() * 0.75, async (signal) => {
    // The file takes the page's place, so a crawl's scope and robots.txt apply as they do to a redirect.
    const { beforeRedirect } = request;
    await beforeRedirect?.(url);
    return tab.navigate(url, { signal, beforeRedirect });
  });
  if (!file?.bytes || file.status >= 300) return undefined;
  return files.length > 0 || mediaKind(file.contentType, file.bytes) === "pdf" ? file : undefined;
}
