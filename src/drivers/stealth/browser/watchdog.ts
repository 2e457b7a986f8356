import { createError } from "../../../core/advice.js";
import type { SearchwrightError } from "../../../core/errors.js";
import type { PageLease } from "../page/page-lease.js";

const CHECK_MS = 250;
const MAX_NODES = 1_000_000;
const MAX_HEAP_BYTES = 512 * 2 ** 20;
const MAX_LOADED_BYTES = 100 * 2 ** 20;

/** Polls the page's size until the result is called, and reports `too_large` past a limit. */
export function watchSize(lease: PageLease, onExcess: (error: SearchwrightError) => void): () => void {
  let isPolling = false;
  const check = async (): Promise<void> => {
    if (isPolling || !lease.frame.hasPage) return;
    isPolling = true;
    const { Nodes = 0, JSHeapUsedSize = 0 } = await lease.page.metrics();
    isPolling = false;
    const excess =
      (Nodes > MAX_NODES && `built more than ${MAX_NODES.toLocaleString("en")} nodes`) ||
      (JSHeapUsedSize > MAX_HEAP_BYTES && `used more than ${MAX_HEAP_BYTES / 2 ** 20} MiB of memory`) ||
      (lease.subresources.bytes > MAX_LOADED_BYTES && `loaded more than ${MAX_LOADED_BYTES / 2 ** 20} MiB`);
    const advice = ["use the http driver, which runs no scripts"];
    if (excess) onExcess(createError("too_large", `The page ${excess}, and was stopped.`, advice));
  };
  const timer = setInterval(check, CHECK_MS).unref();
  return () => clearInterval(timer);
}
