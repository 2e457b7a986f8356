import type { Warning } from "./answers.js";
import type { AddressGuard } from "./guard.js";
import type { Control, LinkReply, PageSnapshot } from "./page.js";

/**
 * Ends an operation: it rejects promptly with the signal's reason, even on a hung page. The client's
 * signals carry its deadlines, so a driver needs none of its own.
 */
export interface Abortable {
  signal: AbortSignal;
}

/** What a client tells its drivers. */
export interface DriverContext {
  /** The folder for whatever the driver keeps. */
  stateDir: string;
}

/** What a tab is opened for. */
export interface OpenOptions extends DriverContext, Abortable {
  /** A `login` tab must be on the main profile, or else fail with `profile_in_use`. */
  purpose: "search" | "fetch" | "login";
  /** The SSRF guard, which all of the tab's traffic has to pass. */
  guard: AddressGuard;
}

/** Where a navigation ended. An HTTP error status is a result like any other. */
export interface Navigation {
  url: string;
  status: number;
  /** The `Content-Type` header, with its parameters. */
  contentType?: string;
  /** The `Retry-After` header. */
  retryAfter?: string;
  /** The `Cache-Control` header. A page that says `no-store` is kept out of the page cache. */
  cacheControl?: string;
  /** The `ETag` header. */
  etag?: string;
  /** The `Last-Modified` header. */
  lastModified?: string;
  /** The HTML as it was served, where the driver has it sooner than `read` could give the rendered page. */
  html?: string;
  /** The exact body when it is not HTML, such as a PDF, text or JSON. There is then no page to `read`. */
  bytes?: Uint8Array;
  /** What may be missing from `bytes` or `html`. */
  warnings?: Warning[];
}

/** Identifies the version of a page that the page cache has. `url` is where it was found, after redirects. */
export type Validators = Pick<Navigation, "url" | "etag" | "lastModified">;

/** How a tab is to load a page. */
export interface NavigateOptions extends Abortable {
  /** A driver may send these in a conditional request, and then give the status 304. */
  validators?: Validators | undefined;
  /** A driver that follows redirects itself calls this before each. A rejection ends the navigation. */
  beforeRedirect?: ((url: string) => Promise<void>) | undefined;
}

/** One screenshot of a tab. `width` and `height` are the CSS pixels in which pointer input is given. */
export interface ViewFrame {
  jpeg: Uint8Array;
  width: number;
  height: number;
}

/** One mouse or keyboard event. `key` is a `KeyboardEvent.key`. */
export type ViewInput =
  | { type: "move"; x: number; y: number }
  | { type: "down" | "up"; x: number; y: number; button: "left" | "middle" | "right"; clicks: number }
  | { type: "wheel"; x: number; y: number; deltaX: number; deltaY: number }
  | { type: "keydown" | "keyup"; key: string }
  | { type: "text"; text: string };

/** Lets a person see and control a tab remotely. */
export interface RemoteView {
  /** Sends the current frame, then each change, until `signal` aborts. Resolves once it has begun. */
  watch(onFrame: (frame: ViewFrame) => void, options: Abortable): Promise<void>;
  send(input: ViewInput, options: Abortable): Promise<void>;
}

/** How a tab's page is to be read. */
export interface ReadOptions extends Abortable {
  /** A driver that computes styles puts `data-searchwright-hidden` on what people cannot see. */
  markHidden?: boolean;
  /**
   * With `markHidden`, such a driver may cut each script other than JSON-LD to its first 5,000 characters and,
   * if it marks anything, leave out style sheets.
   */
  omitCode?: boolean;
}

/** How a tab makes a request beside its page. */
export interface TabRequestOptions extends Abortable {
  /** For a feed that the page's own script would load: the page is the referrer, and the reply has the whole body. */
  feed?: boolean;
}

/** Content that a page had yet to show when the wait for it ended. */
export interface LateContent {
  /** `loading`: its data had not arrived. `scroll`: it comes only on more scrolling. */
  kind: "loading" | "scroll";
  /** The heading above its place. */
  heading?: string;
}

/** How long a tab may wait for late content. */
export interface SettleOptions extends Abortable {
  timeoutMs: number;
  /** Called if the wait ends while some is still to come. */
  onIncomplete?(late: LateContent): void;
}

/** A frame of the page that was last read with `markHidden`. */
export interface FrameRef {
  /** The ids of the frames around it, outermost first, and then its own. */
  path: string[];
  /** Its absolute `src`, if it has one. */
  url?: string;
}

/**
 * One tab, used by one call at a time. Failures are `SearchwrightError`s. Once the tab is lost to a
 * crash or was closed by a person, every operation fails with a retryable `browser_unavailable`.
 */
export interface Tab {
  /** Loads `url`, following redirects. Rejects if the guard refuses it or no response arrives. */
  navigate(url: string, options: NavigateOptions): Promise<Navigation>;
  /** The page as it is now, fully parsed; during a navigation, the page that it leads to. */
  read(options: ReadOptions): Promise<PageSnapshot>;
  /** Presses a control and waits for any navigation that this starts. False if there is no such control. */
  press(control: Control, options: Abortable): Promise<boolean>;
  /** Never rejects, and may be called twice. */
  close(): Promise<void>;
  /** Waits for content that scripts load late, for at most `timeoutMs`; not at all if it is there. */
  settle?(options: SettleOptions): Promise<void>;
  /** Waits for a frame's page and reads it, if the guard allows its URL. Undefined if it shows no page. */
  readFrame?(frame: FrameRef, options: Abortable): Promise<PageSnapshot | undefined>;
  /** One GET with the tab's cookies and redirects off. Several may run at once. */
  request?(url: string, options: TabRequestOptions): Promise<LinkReply>;
  /** Shows the tab in a window. With no display, fails at once with `browser_unavailable`. */
  show?(options: Abortable): Promise<void>;
  /** Undoes `show`; the tab stays usable. Closing a shown tab hides it too. */
  hide?(options: Abortable): Promise<void>;
  /** Says that the tab waits for a person from now on, so that nothing should wait for it to close. */
  hold?(): void;
  readonly view?: RemoteView;
}

/** The identity that a driver shows to engines. Cooldowns belong to it. */
export interface DriverProfile {
  id: string;
  warnings?: Warning[];
}

/** A driver's state. */
export interface DriverHealth {
  /** `idle`, `running`, `unresponsive` or `unavailable`; for the relay, `connected`, `stale` or `never_seen`. */
  state: string;
  /** Whether a call through it could work now. */
  available: boolean;
  /** What is wrong and how to fix it. */
  problem?: string;
  /** The folder of its browser profile. */
  profileDir?: string;
  /** The `DriverProfile.id` that it uses or would try first. */
  profile?: string;
  /** For the relay: the time since the extension's last message. */
  lastSeenMs?: number;
}

/**
 * Loads pages, and knows no engine. It starts on first use, and keeps Node alive only while awaited.
 *
 * @example
 * ```ts
 * import { type Driver, SearchClient, stealth } from "searchwright";
 *
 * // Wraps the default driver, to log each tab that is opened.
 * const browser = stealth();
 * const logged: Driver = {
 *   name: "logged",
 *   scripts: browser.scripts,
 *   open(options) {
 *     console.error(`Opening a tab for a ${options.purpose}`);
 *     return browser.open(options);
 *   },
 *   close: async () => browser.close?.(),
 * };
 * const web = new SearchClient({ drivers: [logged] });
 * ```
 */
export interface Driver {
  readonly name: string;
  /** Whether pages' scripts run. */
  readonly scripts: boolean;
  /** A new tab, which the caller closes. Several may be open at once. */
  open(options: OpenOptions): Promise<Tab>;
  /** Chooses which profile `open` will use, without starting a browser. */
  profile?(context: DriverContext & Abortable): Promise<DriverProfile>;
  /**
   * Text that changes with the cookies which the driver would send to `url`, and is "" if there are none. Without
   * `launch` it starts no browser, and is undefined if only one could tell.
   */
  cookieDigest?(
    url: string,
    context: DriverContext & Abortable & { launch: boolean },
  ): Promise<string | undefined>;
  /** Starts no browser. */
  health?(context: DriverContext): Promise<DriverHealth>;
  /** Frees what the driver holds, within a few seconds. A later `open` starts it again. */
  close?(): Promise<void>;
}
