import type { Page } from "patchright";
import { ignore } from "../lifetime.js";

// patchright's internals, at the pinned version. test/browser/patchright.test.ts checks that the patch applies.
interface InnerPage {
  mainFrame(): { _context?(): Promise<unknown> };
  delegate: {
    _networkManager: { setRequestInterception(isOn: boolean): Promise<void> };
    _mainFrameSession: { _client: { send(method: string, params?: object): Promise<unknown> } };
  };
}
type Bridged = Page & { _connection: { toImpl(outer: unknown): InnerPage } };

/**
 * patchright pauses and records each of a page's requests, and creates an isolated world in each
 * document. A page that is driven over CDP needs neither, and loads about a sixth sooner without. The handle keeps
 * its URL, its dialog, pop-up, crash and close events, and `close`. Call the result before using its mouse or
 * keyboard, which need that world.
 */
export async function disableInstrumentation(page: Page): Promise<() => void> {
  let frame: ReturnType<InnerPage["mainFrame"]> | undefined;
  const disable = async (): Promise<void> => {
    const inner = (page as Bridged)._connection.toImpl(page);
    const session = inner.delegate._mainFrameSession._client;
    await inner.delegate._networkManager.setRequestInterception(false);
    frame = inner.mainFrame();
    frame._context = () => new Promise(ignore);
    await Promise.all([
      session.send("Network.disable"),
      session.send("Log.disable"),
      session.send("Page.setLifecycleEventsEnabled", { enabled: false }),
      session.send("DOM.disable"),
      // The first such script is an empty one, which makes the world.
      session.send("Page.removeScriptToEvaluateOnNewDocument", { identifier: "1" }),
    ]);
  };
  await disable().catch(ignore);
  return () => void delete frame?._context;
}
