import { ignore } from "../../../browser/lifetime.js";
import type { PageLease } from "../page/page-lease.js";

const CHECK_MS = 500;
/** Processor time, so that a busy machine does not make a slow script look endless. */
const MAX_SCRIPT_SECONDS = 5;

/**
 * Until the result is called, stops any script of the page that has kept it from answering for 5 s, so that the
 * page can be read as it stands. A person's page and a possible bot check are left alone.
 */
export function stopEndlessScripts({ frame, page }: PageLease, onStopped: () => void): () => void {
  /** The page's clocks when it was pinged, until it answers. */
  let pinged: { script: number; thread: number } | undefined;
  let isPolling = false;
  const check = async (): Promise<void> => {
    if (isPolling || !frame.hasPage || frame.isInteractive || (frame.content?.navigation.status ?? 0) >= 400)
      return;
    isPolling = true;
    const metrics = await page.metrics();
    isPolling = false;
    const now = { script: metrics.ScriptDuration ?? 0, thread: metrics.ThreadTime ?? 0 };
    if (!pinged) {
      pinged = now;
      await page.session.send("Page.getFrameTree").catch(ignore);
      pinged = undefined;
    } else if (Math.min(now.script - pinged.script, now.thread - pinged.thread) >= MAX_SCRIPT_SECONDS) {
      pinged = now;
      onStopped();
      page.session.send("Runtime.terminateExecution").catch(ignore);
    }
  };
  const timer = setInterval(check, CHECK_MS).unref();
  return () => clearInterval(timer);
}
