import { ignore } from "../../../browser/lifetime.js";
import type { ViewFrame, ViewInput } from "../../../core/driver.js";
import type { BrowserPage } from "./page.js";

type Watcher = (frame: ViewFrame) => void;

/** Streams a tab's frames to its watchers. It outlives the page, which a relaunch replaces. */
export class Screencast {
  readonly #watchers = new Set<Watcher>();
  #active?: { page: BrowserPage; stop(): void };
  #latest?: ViewFrame;

  get isWatched(): boolean {
    return this.#watchers.size > 0;
  }

  /** Adds a watcher until `signal` aborts. */
  add(onFrame: Watcher, signal: AbortSignal): void {
    const watcher: Watcher = (frame) => onFrame(frame);
    const remove = (): void => {
      this.#watchers.delete(watcher);
      if (!this.isWatched) this.stop();
    };
    this.#watchers.add(watcher);
    signal.addEventListener("abort", remove, { once: true });
    if (this.#latest) watcher(this.#latest);
  }

  /** Starts streaming `page`, if anyone watches. */
  async start(page: BrowserPage): Promise<void> {
    if (!this.isWatched || this.#active?.page === page) return;
    this.stop();
    const { session } = page;
    const onFrame = (event: {
      data: string;
      sessionId: number;
      metadata: Record<"deviceWidth" | "deviceHeight", number>;
    }): void => {
      session.send("Page.screencastFrameAck", { sessionId: event.sessionId }).catch(ignore);
      const { deviceWidth: width, deviceHeight: height } = event.metadata;
      this.#latest = { jpeg: Buffer.from(event.data, "base64"), width, height };
      for (const watcher of this.#watchers) watcher(this.#latest);
    };
    session.on("Page.screencastFrame", onFrame);
    this.#active = {
      page,
      stop() {
        session.off("Page.screencastFrame", onFrame);
        session.send("Page.stopScreencast").catch(ignore);
      },
    };
    await session.send("Page.startScreencast", {
      format: "jpeg",
      quality: 70,
      maxWidth: 1600,
      maxHeight: 1200,
    });
  }

  stop(): void {
    this.#active?.stop();
    this.#active = this.#latest = undefined;
  }
}

/** Replays a person's input as trusted events, which also reach cross-site frames. */
export async function sendInput(page: BrowserPage, input: ViewInput): Promise<void> {
  const { mouse, keyboard } = page.devices();
  if ("x" in input) await mouse.move(input.x, input.y);
  switch (input.type) {
    case "down":
    case "up":
      return mouse[input.type]({ button: input.button, clickCount: input.clicks });
    case "wheel":
      return mouse.wheel(input.deltaX, input.deltaY);
    case "text":
      return keyboard.insertText(input.text);
    case "keydown":
      // The backend knows only the keys of a US keyboard.
      return keyboard
        .down(input.key)
        .catch(() => ([...input.key].length === 1 ? keyboard.insertText(input.key) : undefined));
    case "keyup":
      return keyboard.up(input.key).catch(ignore);
  }
}
