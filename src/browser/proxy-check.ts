import type { Browser, BrowserContext, Page } from "patchright";
import { ignore } from "./lifetime.js";
import type { Proxies } from "./proxies.js";

/**
 * Throws unless the browser sends its requests to the guard proxy. A managed `ProxySettings` policy overrides
 * `--proxy-server` silently, so one request is made to see where it goes. Call it before any guard is admitted.
 */
export async function requireGuardProxy(handle: Browser | BrowserContext, proxies: Proxies): Promise<void> {
  const [startPage] = "pages" in handle ? handle.pages() : [];
  const page = startPage ?? (await handle.newPage());
  await request(page, proxies.probeUrl);
  if (!startPage) page.close().catch(ignore);
  if (proxies.failureFor(proxies.probeUrl)) return;
  throw new Error(
    "a company policy (ProxySettings) sends its traffic past the SSRF guard and network.proxy. " +
      "To use it anyway, set allowManagedProxy (SEARCHWRIGHT_ALLOW_MANAGED_PROXY=1)",
  );
}

/** Requests `url` through the page's network stack, without navigating it. */
async function request(page: Page, url: string): Promise<void> {
  const session = await page.context().newCDPSession(page);
  const { frameTree } = await session.send("Page.getFrameTree");
  const options = { disableCache: true, includeCredentials: false };
  await session.send("Network.loadNetworkResource", { frameId: frameTree.frame.id, url, options });
  await session.detach();
}
