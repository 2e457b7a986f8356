import type { Driver } from "../../../core/driver.js";
import type { ResolvedOptions } from "../../resolved-options.js";
import type { DriverRequest, PageLoader } from "./types.js";

/** Chooses the driver for `driver: "auto"`: plain HTTP, and the browser where that gives no page. */
export function escalating({ drivers }: ResolvedOptions, load: PageLoader<DriverRequest>): PageLoader {
  const plain = drivers.find(({ scripts }) => !scripts);
  const browser = drivers.find(({ scripts }) => scripts);
  return async (request, call) => {
    if (request.driver !== "auto") return load({ ...request, driver: request.driver }, call);
    const outcome = await load({ ...request, driver: (plain ?? browser) as Driver }, call);
    const hasText = outcome.kind === "page" && /\S/.test(outcome.page.document.markdown);
    if (!plain || !browser || hasText || outcome.kind === "http-error") return outcome;
    if (outcome.kind === "challenge") await outcome.site.tab.close();
    return load({ ...request, driver: browser }, call);
  };
}
