import { detectWall } from "../../content/walls.js";
import type { Navigation, Tab } from "../../core/driver.js";
import { SearchwrightError } from "../../core/errors.js";
import { watchPage } from "../visit.js";

/** How long a page that holds a link, or forwards it by script, gets to move on. */
const FORWARDING_MS = 10_000;

/** Where an engine's redirect link led. The engine's own hold, challenge or error page is never taken for it. */
export async function leaveWrapper(
  link: string,
  navigation: Navigation,
  tab: Tab,
  signal: AbortSignal,
): Promise<string> {
  const { origin, pathname, host } = new URL(link);
  const isLink = (url: string): boolean =>
    new URL(url).origin === origin && new URL(url).pathname === pathname;
  if (new URL(navigation.url).origin !== origin || (navigation.bytes && !isLink(navigation.url)))
    return navigation.url;
  const refusal = (code: "blocked" | "timeout"): SearchwrightError =>
    new SearchwrightError(
      code,
      `${host} did not let its link through, so the result's address is unknown. Search again later.`,
    );
  if (navigation.bytes) throw refusal("blocked");
  const { snapshot, reading: wall } = await watchPage(tab, {
    classify: detectWall,
    patienceMs: ({ snapshot: { url, status = 200 } }) =>
      tab.settle && isLink(url) && status < 400 ? FORWARDING_MS : 0,
    signal,
  });
  const failed = (snapshot.status ?? 200) >= 400;
  if (isLink(snapshot.url)) throw refusal(failed ? "blocked" : "timeout");
  if (new URL(snapshot.url).origin === origin && (wall || snapshot.status === 429)) throw refusal("blocked");
  return snapshot.url;
}
