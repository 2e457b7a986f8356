import type { NetworkOptions } from "../core/guard.js";

/** Options of `BrowserSessions`. */
export interface BrowserSessionsOptions {
  /** Which addresses pages may reach. Default: public ones only. */
  network?: NetworkOptions | undefined;
  /** The browser to run. Default: an installed Chrome, Edge or Chromium, else patchright's download. */
  executablePath?: string | undefined;
  /** As in `stealth()`: use a browser whose company policy bypasses the SSRF guard's proxy. Default: false. */
  allowManagedProxy?: boolean | undefined;
  /** More flags for the browser. A proxy goes in `network.proxy`. */
  args?: string[] | undefined;
  /** Passwords by exact hostname, for `login`. One under 6 characters is ignored, with a warning. */
  secrets?: Record<string, string | undefined> | undefined;
  /** A session without a call for this long is closed. Default: 600000. */
  idleTimeoutMs?: number | undefined;
  /** How many sessions may be open at once. Default: 5. */
  maxSessions?: number | undefined;
  /** `false` refuses `evaluate`, and selectors in place of refs. Default: true. */
  evaluate?: boolean | undefined;
}

/** What every call takes. */
export interface SessionCallOptions {
  /** Counted from the call's turn in its session. Default: 30000, and 10000 for `evaluate`. */
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

/** A dialog that waits for `handleDialog`. */
export interface DialogInfo {
  /** `alert`, `confirm`, `prompt` or `beforeunload`. */
  type: string;
  message: string;
}

/** One tab of a session. */
export interface TabInfo {
  index: number;
  url: string;
  title: string;
  active: boolean;
}

/** Where a call has left the session. */
export interface PageState {
  url: string;
  title: string;
  /** The HTTP status, if the call loaded a page. */
  status?: number;
  dialog?: DialogInfo;
  /** Tabs that pages have opened since the last answer. The active tab stays as it was. */
  newTabs?: TabInfo[];
  /** What else has happened since the last answer, such as a refused download. */
  notes?: string[];
}

/** Options of `snapshot`. */
export interface SnapshotOptions extends SessionCallOptions {
  /** The `nextOffset` of the part before. Default: 0. */
  offset?: number | undefined;
  /** Default: 20000. */
  maxChars?: number | undefined;
}

/** A page as lines of text and controls, such as `- button "Save" [ref=e3]`. */
export interface Snapshot extends PageState {
  content: string;
  /** Present when the page has more. */
  nextOffset?: number;
}

/** Options of `find`. */
export interface FindOptions extends SessionCallOptions {
  /** At most 100. Default: 30. */
  maxResults?: number | undefined;
}

/** The lines of the whole snapshot that match. */
export interface Matches extends PageState {
  matches: string[];
  total: number;
}

/** Options of `click`. */
export interface ClickOptions extends SessionCallOptions {
  doubleClick?: boolean | undefined;
  /** Default: `left`. */
  button?: "left" | "right" | "middle" | undefined;
  modifiers?: ("Alt" | "Control" | "ControlOrMeta" | "Meta" | "Shift")[] | undefined;
}

/** Options of `type`. */
export interface TypeOptions extends SessionCallOptions {
  /** Presses Enter afterwards. */
  submit?: boolean | undefined;
  /** Presses a key for each character, for pages that listen to keys. */
  slowly?: boolean | undefined;
}

/** A field and its new value: text, an option's label or value, or whether it is checked. */
export interface FormField {
  ref: string;
  value: string | boolean;
}

/** What `waitFor` waits for. With neither text, it waits for `timeMs`. */
export interface WaitOptions {
  text?: string | undefined;
  textGone?: string | undefined;
  /** With a text, the longest wait. Default: 30000. */
  timeMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

/** Options of `screenshot`. */
export interface ScreenshotOptions extends SessionCallOptions {
  /** Shows only this element. */
  ref?: string | undefined;
  /** Shows the page down to 8000 pixels, and not only the window. */
  fullPage?: boolean | undefined;
  /** Default: `png`. */
  type?: "png" | "jpeg" | undefined;
}

/** A picture of the page. It is not redacted. */
export interface Screenshot {
  data: Uint8Array;
  mimeType: string;
}

/** What a script returned. */
export interface Evaluation extends PageState {
  /** As JSON would carry it. Missing if the script returned nothing, or a dialog stopped it. */
  result?: unknown;
}

/** An XHR or fetch request. A body is `null` if there is none, and is cut at 10,000 characters. */
export interface NetworkEntry {
  url: string;
  method: string;
  requestBody: string | null;
  /** `null` until there is an answer. */
  status: number | null;
  responseBody: string | null;
  /** Why the request failed. */
  failure?: string;
}

/** How severe a console message is. Uncaught errors are `error`. */
export type ConsoleLevel = "error" | "warning" | "info" | "debug";

/** A console message or an uncaught error, cut at 2,000 characters. */
export interface ConsoleEntry {
  level: ConsoleLevel;
  text: string;
}

/**
 * Tabs with cookies and storage of their own, in memory. Calls run in the order in which they were made, on
 * the active tab. A `ref` comes from `snapshot` or `find`, or is a selector that matches one element.
 * Stored passwords are redacted from all text that comes back, errors included.
 */
export interface BrowserSession extends AsyncDisposable {
  /** Whoever knows it controls the session. */
  readonly id: string;
  /** Loads an http or https URL. An error status is no failure: it comes back as `status`. */
  navigate(url: string | URL, options?: SessionCallOptions): Promise<PageState>;
  back(options?: SessionCallOptions): Promise<PageState>;
  /** The page's text and controls, iframes included. */
  snapshot(options?: SnapshotOptions): Promise<Snapshot>;
  /** Searches the whole snapshot. A string matches in any case. */
  find(pattern: string | RegExp, options?: FindOptions): Promise<Matches>;
  click(ref: string, options?: ClickOptions): Promise<PageState>;
  hover(ref: string, options?: SessionCallOptions): Promise<PageState>;
  /** Replaces a field's text. */
  type(ref: string, text: string, options?: TypeOptions): Promise<PageState>;
  /** Fills fields in order. If a ref is stale at the start, none is filled. */
  fillForm(fields: FormField[], options?: SessionCallOptions): Promise<PageState>;
  /** Chooses options of a `<select>`, by label or value. */
  selectOption(ref: string, values: string | string[], options?: SessionCallOptions): Promise<PageState>;
  /** Presses a key, such as `Enter`, `a` or `Control+a`. */
  pressKey(key: string, options?: SessionCallOptions): Promise<PageState>;
  /** Fills the page's one password field with its hostname's secret, if the page is https. Submits nothing. */
  login(options?: SessionCallOptions): Promise<PageState>;
  handleDialog(
    accept: boolean,
    options?: SessionCallOptions & { promptText?: string | undefined },
  ): Promise<PageState>;
  waitFor(options: WaitOptions): Promise<PageState>;
  screenshot(options?: ScreenshotOptions): Promise<Screenshot>;
  /** Runs the source of a function or an expression among the page's globals. A function gets `ref`'s element. */
  evaluate(source: string, options?: SessionCallOptions & { ref?: string | undefined }): Promise<Evaluation>;
  tabs(options?: SessionCallOptions): Promise<TabInfo[]>;
  /** Opens a tab and makes it the active one. */
  newTab(url?: string | URL, options?: SessionCallOptions): Promise<PageState>;
  selectTab(index: number, options?: SessionCallOptions): Promise<PageState>;
  /** Default: the active tab. The last tab is replaced by a blank one. */
  closeTab(index?: number, options?: SessionCallOptions): Promise<PageState>;
  /** The last 200 XHR and fetch GET and POST requests of all tabs. In `urlPattern`, `*` stands for anything. */
  networkRequests(
    options?: SessionCallOptions & { urlPattern?: string | undefined },
  ): Promise<NetworkEntry[]>;
  clearNetworkRequests(options?: SessionCallOptions): Promise<void>;
  /** Of the last 200 messages of all tabs, those of `level` or worse. Default: all. */
  consoleMessages(
    options?: SessionCallOptions & { level?: ConsoleLevel | undefined },
  ): Promise<ConsoleEntry[]>;
  /** Forgets everything, within 5 s. Calls already made get 2 s to finish. */
  close(): Promise<void>;
}
