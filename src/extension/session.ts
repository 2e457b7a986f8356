import { isSearchwrightError, messageOf } from "../core/errors.js";
import { abortable, linkedController } from "../core/util/time.js";
import type { Channel } from "../drivers/relay/channel.js";
import {
  type CommandArgs,
  type CommandName,
  type CommandResult,
  type FromExtension,
  type NavigationResult,
  PROTOCOL,
  type ToExtension,
  unavailable,
} from "../drivers/relay/protocol.js";
import { get, getFromPage } from "./get.js";
import { TabPage } from "./page.js";
import { SpareTabs } from "./spares.js";
import { reportActivity } from "./status.js";
import { readSubframe } from "./subframes.js";
import type { OwnTab, Tabs } from "./tabs.js";

type Handlers = {
  [Name in CommandName]: (
    args: CommandArgs<Name>,
    tab: OwnTab,
    signal: AbortSignal,
  ) => Promise<CommandResult<Name>>;
};

/** Serves one process. It reaches only the tabs opened for that process, and closes them when it ends. */
export class RelaySession {
  readonly #channel: Channel<ToExtension, FromExtension>;
  readonly #tabs: Tabs;
  readonly #own = new Map<number, Promise<OwnTab>>();
  readonly #spares = new SpareTabs();
  readonly #running = new Map<number, AbortController>();

  constructor(channel: Channel<ToExtension, FromExtension>, tabs: Tabs) {
    this.#channel = channel;
    this.#tabs = tabs;
  }

  /** Takes commands until the connection ends. */
  async serve(onIntroduce: (port: number) => void): Promise<void> {
    try {
      for await (const message of this.#channel.messages()) {
        if (message.type === "command") void this.#answer(message);
        else if (message.type === "close") this.#release(message.tab, message.reusable);
        else if (message.type === "cancel") this.#running.get(message.id)?.abort();
        else if (message.type === "introduce") onIntroduce(message.port);
      }
    } finally {
      for (const number of this.#own.keys()) this.#release(number, false);
      this.#spares.close();
    }
  }

  sendHeartbeat(paused: boolean): void {
    this.#channel.send({ type: "heartbeat", protocol: PROTOCOL, paused });
  }

  close(): void {
    this.#channel.close();
  }

  #release(number: number, reusable: boolean): void {
    this.#own
      .get(number)
      ?.then((tab) => (reusable ? this.#spares.keep(tab) : tab.close()))
      .catch(() => {});
    this.#own.delete(number);
  }

  async #answer({ id, name, args }: Extract<ToExtension, { type: "command" }>): Promise<void> {
    const cancel = new AbortController();
    this.#running.set(id, cancel);
    try {
      const result = await this.#run(name, args as CommandArgs<CommandName>, cancel.signal);
      this.#channel.send({ type: "result", id, result });
    } catch (error) {
      const failure = isSearchwrightError(error) ? error : unavailable(`Chrome failed: ${messageOf(error)}`);
      const { code, message, retryable } = failure;
      this.#channel.send({ type: "failure", id, code, message, retryable });
    } finally {
      this.#running.delete(id);
    }
  }

  async #run<Name extends CommandName>(
    name: Name,
    args: CommandArgs<Name>,
    cancel: AbortSignal,
  ): Promise<object> {
    const number = args.tab;
    if (name === "open") this.#own.set(number, this.#open(args as CommandArgs<"open">));
    const opening = this.#own.get(number);
    if (!opening) throw unavailable("The tab was closed.");
    const tab = await opening;
    const stop = linkedController(cancel, tab.gone);
    try {
      stop.signal.throwIfAborted();
      return await abortable(this.#handlers[name](args, tab, stop.signal), stop.signal);
    } finally {
      stop.release();
    }
  }

  async #open({ tab: number, reuse }: CommandArgs<"open">): Promise<OwnTab> {
    const tab = (reuse && this.#spares.take()) || (await this.#tabs.open());
    tab.frame.onHop = (url) => this.#channel.send({ type: "hop", tab: number, url });
    return tab;
  }

  /** Throws if the result came from a site on the never-open list. */
  async #ifAllowed<T extends NavigationResult>(work: Promise<T>): Promise<T> {
    const result = await work;
    if (result.url !== "about:blank") this.#tabs.admit(result.url);
    return result;
  }

  readonly #handlers: Handlers = {
    open: async () => ({}),
    navigate: async ({ url, purpose }, tab, signal) => {
      this.#tabs.admit(url);
      reportActivity(purpose === "search" ? "Searched" : "Opened", url);
      return this.#ifAllowed(pageOf(tab, signal).navigate(url, purpose));
    },
    read: ({ markHidden }, tab, signal) => this.#ifAllowed(pageOf(tab, signal).read(markHidden)),
    probe: (_args, tab, signal) => this.#ifAllowed(pageOf(tab, signal).probe()),
    frame: async ({ frame }, { id, frame: top }, signal) => {
      const page = await readSubframe(id, top, frame, signal);
      if (page && !page.url.startsWith("about:")) this.#tabs.admit(page.url);
      return { page };
    },
    press: ({ selector }, tab, signal) => this.#ifAllowed(pageOf(tab, signal).press(selector)),
    get: async ({ url, whole, fromPage }, tab, signal) => {
      this.#tabs.admit(url);
      return (fromPage && (await getFromPage(tab.id, url))) || get(url, whole, signal);
    },
    show: async (_args, tab) => tab.show().then(() => ({})),
    hide: async (_args, tab) => tab.hide().then(() => ({})),
  };
}

function pageOf({ id, frame }: OwnTab, signal: AbortSignal): TabPage {
  return new TabPage(id, frame, signal);
}
