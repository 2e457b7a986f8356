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
  /** Counted from when the call starts, after those queued before it. Default: 30000, and 10000 for `evaluate`. */
  timeoutMs?: number | undefined;
  /** Aborts the call, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** A dialog that waits for `handleDialog`. */
export interface DialogInfo {
  /** `alert`, `confirm`, `prompt` or `beforeunload`. */
  type: string;
  /** The dialog's text. */
  message: string;
}

/** One tab of a session. */
export interface TabInfo {
  /** What `selectTab` and `closeTab` take, from 0. */
  index: number;
  /** The tab's URL. */
  url: string;
  /** The tab's title. */
  title: string;
  /** Whether calls act on this tab. */
  active: boolean;
}

/** The session's state after a call. */
export interface PageState {
  /** The active tab's URL. */
  url: string;
  /** The active tab's title. */
  title: string;
  /** The HTTP status, if the call loaded a page. */
  status?: number;
  /** The open dialog. Calls that need the page fail until `handleDialog` answers it. */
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
  /** The most characters to return. Default: 20000. */
  maxChars?: number | undefined;
}

/** A page as lines of text and controls, such as `- button "Save" [ref=e3]`. */
export interface Snapshot extends PageState {
  /** One line for each text, heading or control. */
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
  /** The matching lines, up to `maxResults`. */
  matches: string[];
  /** How many lines match in all. */
  total: number;
}

/** Options of `click`. */
export interface ClickOptions extends SessionCallOptions {
  /** Clicks twice. Default: false. */
  doubleClick?: boolean | undefined;
  /** Default: `left`. */
  button?: "left" | "right" | "middle" | undefined;
  /** Keys that are held down during the click. */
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
  /** The field's ref in the latest snapshot. */
  ref: string;
  /** A boolean is for checkboxes and radio buttons. */
  value: string | boolean;
}

/** What `waitFor` waits for. With neither text, it waits for `timeMs`. */
export interface WaitOptions {
  /** Waits until the page shows this text, in any case. */
  text?: string | undefined;
  /** Waits until the page no longer shows this text. */
  textGone?: string | undefined;
  /** With a text, the longest wait. Default: 30000. */
  timeMs?: number | undefined;
  /** Aborts the wait. */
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
  /** The encoded image. */
  data: Uint8Array;
  /** `image/png` or `image/jpeg`. */
  mimeType: string;
}

/** What a script returned. */
export interface Evaluation extends PageState {
  /** As JSON would carry it. Missing if the script returned nothing, or a dialog stopped it. */
  result?: unknown;
}

/** An XHR or fetch request. A body is `null` if there is none, and is cut at 10,000 characters. */
export interface NetworkEntry {
  /** The request's URL. */
  url: string;
  /** `GET` or `POST`. */
  method: string;
  /** What the page sent. */
  requestBody: string | null;
  /** `null` until there is an answer. */
  status: number | null;
  /** Also `null` if the body could not be read. */
  responseBody: string | null;
  /** Why the request failed. */
  failure?: string;
}

/** How severe a console message is. Uncaught errors are `error`. */
export type ConsoleLevel = "error" | "warning" | "info" | "debug";

/** A console message or an uncaught error, cut at 2,000 characters. */
export interface ConsoleEntry {
  /** The message's severity. */
  level: ConsoleLevel;
  /** The message as the console prints it. */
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
  /** Loads an http or https URL, whose scheme may be left out. An error status is not a failure: it comes back as `status`. */
  navigate(url: string | URL, options?: SessionCallOptions): Promise<PageState>;
  /** Goes back in the active tab's history. */
  back(options?: SessionCallOptions): Promise<PageState>;
  /** The page's text and controls, iframes included. */
  snapshot(options?: SnapshotOptions): Promise<Snapshot>;
  /** Searches the whole snapshot. A string matches in any case. */
  find(pattern: string | RegExp, options?: FindOptions): Promise<Matches>;
  /** Clicks an element, and waits for any page that this loads. */
  click(ref: string, options?: ClickOptions): Promise<PageState>;
  /** Moves the mouse over an element. */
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
  /** Accepts or dismisses the open dialog. `promptText` answers a prompt. */
  handleDialog(
    accept: boolean,
    options?: SessionCallOptions & { promptText?: string | undefined },
  ): Promise<PageState>;
  /** Waits for text to appear or disappear, or for a time. Fails with `timeout`. */
  waitFor(options: WaitOptions): Promise<PageState>;
  /** Captures the viewport, the page or one element. */
  screenshot(options?: ScreenshotOptions): Promise<Screenshot>;
  /** Runs the source of a function or an expression among the page's globals. A function gets `ref`'s element. */
  evaluate(source: string, options?: SessionCallOptions & { ref?: string | undefined }): Promise<Evaluation>;
  /** Lists the session's tabs. */
  tabs(options?: SessionCallOptions): Promise<TabInfo[]>;
  /** Opens a tab and makes it the active one. */
  newTab(url?: string | URL, options?: SessionCallOptions): Promise<PageState>;
  /** Makes a tab the active one. */
  selectTab(index: number, options?: SessionCallOptions): Promise<PageState>;
  /** Closes a tab, by default the active one. The last tab is replaced by a blank one. */
  closeTab(index?: number, options?: SessionCallOptions): Promise<PageState>;
  /** The last 200 XHR and fetch GET and POST requests of all tabs. In `urlPattern`, `*` stands for anything. */
  networkRequests(
    options?: SessionCallOptions & { urlPattern?: string | undefined },
  ): Promise<NetworkEntry[]>;
  /** Empties the list that `networkRequests` returns. */
  clearNetworkRequests(options?: SessionCallOptions): Promise<void>;
  /** Of the last 200 messages of all tabs, those of `level` or worse. Default: all. */
  consoleMessages(
    options?: SessionCallOptions & { level?: ConsoleLevel | undefined },
  ): Promise<ConsoleEntry[]>;
  /** Ends the session and discards its cookies, within 5 s. Calls already made get 2 s to finish. */
  close(): Promise<void>;
}
