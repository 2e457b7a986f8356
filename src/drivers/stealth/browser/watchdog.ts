import { ignore } from "../../../browser/lifetime.js";
import { SearchwrightError } from "../../../core/errors.js";
import type { PageLease } from "../page/page-lease.js";

const CHECK_MS = 250;
const MAX_NODES = 1_000_000;
const MAX_HEAP_BYTES = 512 * 2 ** 20;
const MAX_TRAFFIC_BYTES = 100 * 2 ** 20;

/**
 * Calls back with `too_large` when a page's scripts take more memory than any page worth reading does, until
 * the result is called. The browser gives these figures even while a script loops.
 */
export function watchSize(visit: PageLease, onExcess: (error: SearchwrightError) => void): () => void {
  let isAsking = false;
  const check = async (): Promise<void> => {
    if (isAsking || !visit.frame.hasPage) return;
    isAsking = true;
    const reply = await visit.page.session.send("Performance.getMetrics").catch(ignore);
    isAsking = false;
    const metric = (name: string): number => reply?.metrics.find((one) => one.name === name)?.value ?? 0;
    const excess =
      (metric("Nodes") > MAX_NODES && `built more than ${MAX_NODES.toLocaleString("en")} nodes`) ||
      (metric("JSHeapUsedSize") > MAX_HEAP_BYTES &&
        `used more than ${MAX_HEAP_BYTES / 2 ** 20} MiB of memory`) ||
      (visit.traffic.bytes > MAX_TRAFFIC_BYTES && `loaded more than ${MAX_TRAFFIC_BYTES / 2 ** 20} MiB`);
    if (!excess) return;
    onExcess(
      new SearchwrightError(
        "too_large",
        `The page ${excess}, and was stopped. The http driver runs no scripts.`,
      ),
    );
  };
  const timer = setInterval(check, CHECK_MS).unref();
  return () => clearInterval(timer);
}
