import type { ElementHandle } from "patchright";
import type * as z from "zod/mini";
import { createError, errorFrom, reasonsOf } from "../core/advice.js";
import { SearchwrightError } from "../core/errors.js";
import { check } from "../core/util/check.js";
import { describeValue } from "../core/util/describe-value.js";
import { describeDuration, sleep } from "../core/util/time.js";
import { CALL_TIMEOUT_MS, type CallQueue } from "./call-queue.js";
import { actionFailed, redactedError } from "./failures.js";
import { fillLogin } from "./login.js";
import { CALLS } from "./options.js";
import {
  type ActionLimits,
  actionLimits,
  captureImage,
  clickElement,
  fill,
  select,
  typeInto,
  withElement,
} from "./page/elements.js";
import { runScript } from "./page/evaluate.js";
import { navigableUrl } from "./page/loads.js";
import { portion, renderSnapshot, search, shows } from "./page/snapshot.js";
import type { SessionTab } from "./page/tab.js";
import type { BrowserSession, PageState, SessionCallOptions } from "./types.js";
import type { Workspace } from "./workspace.js";

type Method = keyof typeof CALLS;
type Args<Name extends Method> = z.output<(typeof CALLS)[Name]>;

const EVALUATE_TIMEOUT_MS = 10_000;
const POLL_MS = 100;

/** Checks each call, and queues it. `BrowserSession` says what the calls do. */
export class QueuedSession implements BrowserSession {
  readonly id: string;
  readonly #space: Workspace;
  readonly #queue: CallQueue;

  constructor(id: string, workspace: Workspace, queue: CallQueue) {
    this.id = id;
    this.#space = workspace;
    this.#queue = queue;
  }

  navigate: BrowserSession["navigate"] = (url, options) =>
    this.#call("navigate", { ...options, url: textOf(url) }, async (args, signal) => {
      const href = await navigableUrl(args.url, this.#space.rules.guard, signal);
      await this.#space.revive();
      return this.#space.act(signal, (tab) => tab.loads.goto(href));
    });

  back: BrowserSession["back"] = (options) =>
    this.#call("back", options, (_, signal) => this.#space.act(signal, (tab) => tab.loads.back()));

  snapshot: BrowserSession["snapshot"] = (options) =>
    this.#call("snapshot", options, async ({ offset, maxChars }, signal) => {
      const { whole, ...state } = await this.#read(signal);
      return { ...state, ...portion(whole, offset, maxChars) };
    });

  find: BrowserSession["find"] = (pattern, options) =>
    this.#call("find", { ...options, pattern }, async ({ maxResults }, signal) => {
      const { whole, ...state } = await this.#read(signal);
      return { ...state, ...search(whole, pattern, maxResults) };
    });

  click: BrowserSession["click"] = (ref, options) =>
    this.#call("click", { ...options, ref }, (args, signal) =>
      this.#actOn(ref, signal, (element, limits) => clickElement(element, args, limits)),
    );

  hover: BrowserSession["hover"] = (ref, options) =>
    this.#call("hover", { ...options, ref }, (_, signal) =>
      this.#actOn(ref, signal, (element, limits) => element.hover(limits)),
    );

  type: BrowserSession["type"] = (ref, text, options) =>
    this.#call("type", { ...options, ref, text }, (args, signal) =>
      this.#actOn(ref, signal, (element, limits) => typeInto(element, text, args, limits)),
    );

  selectOption: BrowserSession["selectOption"] = (ref, values, options) =>
    this.#call("selectOption", { ...options, ref, values: [values].flat() }, (args, signal) =>
      this.#actOn(ref, signal, (element, limits) => select(element, args.values, limits)),
    );

  fillForm: BrowserSession["fillForm"] = (fields, options) =>
    this.#call("fillForm", { ...options, fields }, async (args, signal) => {
      const left = [...args.fields];
      const state = await this.#space.act(signal, async (tab, stop) => {
        for (const { ref } of left) await this.#with(tab, ref, async () => {});
        for (let field = left.shift(); field; field = left.shift()) {
          const { ref, value } = field;
          await this.#with(tab, ref, (element) => fill(element, value, actionLimits(stop))).catch((error) => {
            const stopped = `Filling stopped at ${describeValue(ref)}; the fields before it are filled.`;
            const reasons = reasonsOf(redactedError(error, this.#space.rules.secrets));
            throw errorFrom({
              code: "browser_action_failed",
              reasons: [{ fact: stopped, advice: [] }, ...reasons],
            });
          });
          stop.throwIfAborted();
        }
      });
      const note = `Not filled, because of the dialog: ${left.map(({ ref }) => ref).join(", ")}.`;
      return left.length > 0 && state.dialog ? { ...state, notes: [...(state.notes ?? []), note] } : state;
    });

  pressKey: BrowserSession["pressKey"] = (key, options) =>
    this.#call("pressKey", { ...options, key }, (_, signal) =>
      this.#space.act(signal, (tab) => tab.page.keyboard.press(key)),
    );

  login: BrowserSession["login"] = (options) =>
    this.#call("login", options, (_, signal) =>
      this.#space.act(signal, (tab) => fillLogin(tab.page, this.#space.rules.secrets)),
    );

  handleDialog: BrowserSession["handleDialog"] = (accept, options) =>
    this.#call("handleDialog", { ...options, accept }, ({ promptText }, signal) =>
      this.#space.answerDialog(signal, accept, promptText),
    );

  waitFor: BrowserSession["waitFor"] = async (options) => {
    const { text, textGone, timeMs, signal } = check(CALLS.waitFor, options, "waitFor()");
    if (!text && !textGone && timeMs === undefined) {
      throw new SearchwrightError("invalid_input", "Say what to wait for: text, textGone or a time.");
    }
    const ms = timeMs ?? CALL_TIMEOUT_MS;
    return this.#queue.run("waitFor", { signal, timeoutMs: ms + CALL_TIMEOUT_MS / 2 }, async (limited) => {
      await this.#space.untilDialog(limited, (tab, stop) =>
        text || textGone ? this.#awaitText(tab, { text, textGone }, ms, stop) : sleep(ms, stop),
      );
      return this.#space.state();
    });
  };

  screenshot: BrowserSession["screenshot"] = (options) =>
    this.#call("screenshot", options, async (args, signal) => {
      const image = await this.#space.untilDialog(signal, (tab, stop) =>
        args.ref
          ? this.#with(tab, args.ref, (element) => captureImage(element, args, stop))
          : captureImage(tab.page, args, stop),
      );
      if (image) return image;
      throw actionFailed("A dialog has opened.", "answer it first, with {browser_handle_dialog}");
    });

  evaluate: BrowserSession["evaluate"] = (source, options) => {
    const given = { ...options, source, timeoutMs: options?.timeoutMs ?? EVALUATE_TIMEOUT_MS };
    return this.#call("evaluate", given, async ({ ref }, signal) => {
      const { allowsScripts, secrets } = this.#space.rules;
      if (!allowsScripts) throw actionFailed("Running scripts is turned off here.", "use the other tools");
      let result: unknown;
      const state = await this.#space.act(signal, async (tab) => {
        const run = (element?: ElementHandle): Promise<unknown> => runScript(tab.page, source, element);
        result = await (ref ? this.#with(tab, ref, run) : run());
      });
      return result === undefined ? state : { result: secrets.redactData(result), ...state };
    });
  };

  tabs: BrowserSession["tabs"] = (options) => this.#call("tabs", options, () => this.#space.tabs());

  newTab: BrowserSession["newTab"] = (url, options) =>
    this.#call("newTab", { ...options, url: textOf(url) }, async (args, signal) => {
      const href = args.url && (await navigableUrl(args.url, this.#space.rules.guard, signal));
      this.#space.refuseDuringDialog();
      await this.#space.openTab();
      return href ? this.#space.act(signal, (tab) => tab.loads.goto(href)) : this.#space.state();
    });

  selectTab: BrowserSession["selectTab"] = (index, options) =>
    this.#call("selectTab", { ...options, index }, async () => {
      await this.#space.selectTab(index);
      return this.#space.state();
    });

  closeTab: BrowserSession["closeTab"] = (index, options) =>
    this.#call("closeTab", { ...options, index }, async () => {
      await this.#space.closeTab(index);
      return this.#space.state();
    });

  networkRequests: BrowserSession["networkRequests"] = (options) =>
    this.#call("networkRequests", options, ({ urlPattern }) => this.#space.network.list(urlPattern));

  clearNetworkRequests: BrowserSession["clearNetworkRequests"] = (options) =>
    this.#call("clearNetworkRequests", options, async () => this.#space.network.clear());

  consoleMessages: BrowserSession["consoleMessages"] = (options) =>
    this.#call("consoleMessages", options, ({ level }) => this.#space.console.read(level));

  close(): Promise<void> {
    return this.#queue.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #call<Name extends Method, T>(
    name: Name,
    given: object | undefined,
    work: (args: Args<Name>, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const args = check(CALLS[name], given ?? {}, `${name}()`) as Args<Name> & SessionCallOptions;
    return this.#queue.run(name, args, (signal) => work(args, signal));
  }

  #with<T>(tab: SessionTab, ref: string, use: (element: ElementHandle) => Promise<T>): Promise<T> {
    return withElement(tab, ref, this.#space.rules.allowsScripts, use);
  }

  #actOn(
    ref: string,
    signal: AbortSignal,
    use: (element: ElementHandle, limits: ActionLimits) => Promise<unknown>,
  ): Promise<PageState> {
    return this.#space.act(signal, (tab, stop) =>
      this.#with(tab, ref, (element) => use(element, actionLimits(stop))),
    );
  }

  async #read(signal: AbortSignal): Promise<PageState & { whole: string }> {
    const lines = await this.#space.untilDialog(signal, (tab) => tab.outline.read());
    return { ...(await this.#space.state()), whole: renderSnapshot(lines ?? [], this.#space.rules.secrets) };
  }

  async #awaitText(
    tab: SessionTab,
    { text, textGone }: { text?: string; textGone?: string },
    ms: number,
    signal: AbortSignal,
  ): Promise<void> {
    const { secrets } = this.#space.rules;
    for (const until = Date.now() + ms; ; await sleep(POLL_MS, signal)) {
      const lines = await tab.outline.read();
      const isMissing = text && !shows(lines, text, secrets);
      if (!isMissing && !(textGone && shows(lines, textGone, secrets))) return;
      if (Date.now() < until) continue;
      const what = `${describeValue(isMissing ? text : textGone)} did not ${isMissing ? "appear" : "go"}`;
      throw createError("timeout", `The text ${what} within ${describeDuration(ms)}.`, [
        "take a new snapshot",
      ]);
    }
  }
}

function textOf(url: string | URL | undefined): string | undefined {
  return url instanceof URL ? url.href : url;
}
