import type { Navigation, Validators } from "../../../core/driver.js";
import { withoutCredentials } from "../../../core/util/urls.js";
import { samePage } from "../../urls.js";
import type { DriverRequest, PageOutcome } from "./types.js";

/** The validators of the request's cached copy, if the same driver loaded that copy. */
export function validatorsFor({ validators, driver }: DriverRequest): Validators | undefined {
  return validators?.driver === driver.name ? validators : undefined;
}

/** Whether the cached copy is current. A browser revalidates with its own cache, and reports a 304 as a 200. */
export function isUnchanged(
  request: DriverRequest,
  { url, status, etag, lastModified }: Navigation,
): boolean {
  const known = validatorsFor(request);
  if (!known || !samePage(known.url, withoutCredentials(url))) return false;
  const isSame = etag === known.etag && lastModified === known.lastModified;
  return status === 304 || (status === 200 && request.driver.scripts && isSame);
}

/**
 * What the cache needs to know of a response. Without `navigation`, as after a challenge, its headers are unknown.
 * A page with frames, or whose scripts ran, gets no validators, because it can change while its HTML stays the same.
 */
export function cachingOf(
  { driver, maxAgeMs }: DriverRequest,
  navigation: Navigation | undefined,
  html: string | undefined,
): Pick<PageOutcome, "mayStore" | "validators"> {
  if (!maxAgeMs || !navigation || /\bno-store\b/i.test(navigation.cacheControl ?? "")) return {};
  const { etag, lastModified } = navigation;
  const url = withoutCredentials(navigation.url);
  const canRevalidate =
    (etag ?? lastModified) && !(driver.scripts ? /<(script|i?frame)\b/i : /<i?frame\b/i).test(html ?? "");
  return {
    mayStore: true,
    ...(canRevalidate && { validators: { driver: driver.name, url, etag, lastModified } }),
  };
}
