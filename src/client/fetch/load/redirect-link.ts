import { createError } from "../../../core/advice.js";
import type { Navigation } from "../../../core/driver.js";
import type { SearchwrightError } from "../../../core/errors.js";
import { withoutQuery } from "../../../core/util/urls.js";
import { pollPage } from "../../tabs.js";
import type { TabLoad } from "./read-tab.js";

/** How long a wait page, or a page that forwards by script, gets to move on. */
const FORWARDING_MS = 10_000;

/** The URL that an engine's redirect link leads to. The engine's own wait, CAPTCHA or error page is an error. */
export async function followRedirectLink(load: TabLoad, navigation: Navigation): Promise<string> {
  const { request, tab, workers, deadline } = load;
  const { signal } = deadline;
  const { origin, pathname, host } = new URL(request.url);
  const isLink = (url: string): boolean => withoutQuery(url) === origin + pathname;
  if (new URL(navigation.url).origin !== origin || (navigation.bytes && !isLink(navigation.url)))
    return navigation.url;
  const refusal = (code: "blocked" | "timeout"): SearchwrightError =>
    createError(code, `${host} did not let its link through, so the result's URL is unknown.`, [
      "search again later",
    ]);
  if (navigation.bytes) throw refusal("blocked");
  const { snapshot, parsed: wall } = await pollPage(tab, {
    classify: (page) => workers.detectWall(page, signal),
    maxWaitMs: ({ snapshot: { url, status = 200 } }) =>
      tab.settle && isLink(url) && status < 400 ? FORWARDING_MS : 0,
    signal,
  });
  const failed = (snapshot.status ?? 200) >= 400;
  if (isLink(snapshot.url)) throw refusal(failed ? "blocked" : "timeout");
  if (new URL(snapshot.url).origin === origin && (wall || snapshot.status === 429)) throw refusal("blocked");
  return snapshot.url;
}
