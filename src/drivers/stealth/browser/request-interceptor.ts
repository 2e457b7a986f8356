import type { CDPSession } from "patchright";
import { enableInterception } from "../../../browser/password-prompts.js";
import type { AddressGuard } from "../../../core/guard.js";
import { PausedRequest } from "../page/paused-request.js";

/** What the interceptor needs from a tab. */
export interface InterceptedTab {
  /** The id of its main frame. */
  readonly id: string;
  /** The guard of the call that has the tab, if one does. */
  readonly guard: AddressGuard | undefined;
  hasFrame(frameId: string): boolean;
  handle(request: PausedRequest): void;
}

/** Pauses every request of a browser (CDP `Fetch`), and routes it to the tab that made it. */
export class RequestInterceptor {
  readonly tabs = new Set<InterceptedTab>();

  /** Intercepts the requests of a whole browser, or, given a page's session, those of that page's own process. */
  async watch(session: CDPSession, only?: InterceptedTab): Promise<void> {
    session.on("Fetch.requestPaused", (event) => {
      const request = new PausedRequest(session, event);
      const tab = only ?? [...this.tabs].find((candidate) => candidate.hasFrame(event.frameId));
      if (tab) tab.handle(request);
      else this.#handleUnowned(request);
    });
    await enableInterception(session, (frameId) => [...this.tabs].some((tab) => tab.id === frameId));
  }

  /** Shared workers, pop-ups and frames inside cross-site frames name no tab, so every tab has to allow them. */
  #handleUnowned(request: PausedRequest): void {
    if (request.wasSent) return void request.proceed();
    const guards = new Map(
      [...this.tabs].flatMap(({ guard }) => (guard ? [[guard.key, guard] as const] : [])),
    );
    if (guards.size === 0) return void request.drop();
    Promise.all([...guards.values()].map((guard) => guard.check(request.url))).then(
      () => request.proceed(),
      () => request.drop(),
    );
  }
}
