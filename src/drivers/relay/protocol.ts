import { type Advice, createError } from "../../core/advice.js";
import type { FrameRef, OpenOptions } from "../../core/driver.js";
import type { ErrorCode, SearchwrightError } from "../../core/errors.js";
import type { PageSnapshot } from "../../core/page.js";
import type { NavigationHeaders } from "../../core/util/headers.js";
import type { ContentProbe } from "../../in-page/content.js";

/** Goes up when a message changes. The handshake and `Heartbeat` never do, so a mismatch can be named. */
export const PROTOCOL = 1;

/** The relay's answer to plain HTTP. The extension looks for it before it opens a WebSocket. */
export const PROBE_STATUS = 426;

/** Where a tab's last navigation ended. */
export interface NavigationResult extends NavigationHeaders {
  url: string;
  status: number;
  /** A `file` is not HTML, and was kept out of the tab so that Chrome would not save it. */
  kind: "page" | "empty" | "file" | "failed";
  /** With `failed`: Chrome's `net::ERR_…` text. */
  error?: string;
}

/** The reply to one GET whose redirect was not followed. */
export interface Download extends NavigationHeaders {
  status: number;
  location?: string;
  /** In base64. */
  body: string;
}

/** What can be done with a tab, as arguments and result. Each connection numbers its own tabs. */
interface Commands {
  /** With `reuse`, a tab that was closed as `reusable` a moment ago may serve. */
  open: [{ tab: number; reuse: boolean }, object];
  /** A `search` gets the page's HTML with it; a `fetch` follows meta refreshes. */
  navigate: [
    { tab: number; url: string; purpose: OpenOptions["purpose"] },
    NavigationResult & { html?: string },
  ];
  read: [{ tab: number; markHidden: boolean }, NavigationResult & { html?: string }];
  probe: [{ tab: number }, NavigationResult & { probe?: ContentProbe; isFetching: boolean }];
  /** An older extension fails this, and the frame is then reported as unread. */
  frame: [{ tab: number; frame: FrameRef }, { page?: PageSnapshot }];
  press: [{ tab: number; selector: string }, NavigationResult & { pressed: boolean }];
  /** Gives the start of the body, or with `whole` all of a body that can be read. With `fromPage`, the tab's page asks. */
  get: [{ tab: number; url: string; whole: boolean; fromPage?: boolean }, Download];
  show: [{ tab: number }, object];
  hide: [{ tab: number }, object];
}

export type CommandName = keyof Commands;
export type CommandArgs<Name extends CommandName> = Commands[Name][0];
export type CommandResult<Name extends CommandName> = Commands[Name][1];

export type ToExtension =
  | { type: "command"; id: number; name: CommandName; args: object }
  | { type: "cancel"; id: number }
  | { type: "close"; tab: number; reusable: boolean }
  /** Another of the user's processes waits for the extension on this port. */
  | { type: "introduce"; port: number };

/** The extension's first message, which it repeats so that Chrome keeps the connection. */
export interface Heartbeat {
  type: "heartbeat";
  protocol: number;
  paused: boolean;
}

export type FromExtension =
  | Heartbeat
  | { type: "result"; id: number; result: object }
  | { type: "failure"; id: number; code: ErrorCode; message: string; retryable: boolean }
  /** A tab is navigating to this URL. It is sent before any result that comes from there. */
  | { type: "hop"; tab: number; url: string };

/** What a process knows of the extension. The one that holds the port tells the others. */
export interface Presence {
  connected: boolean;
  lastSeenMs?: number;
  trouble?: "paused" | "other_protocol" | "wrong_code";
}

/** Not retryable, because a retry would open another tab in the user's own browser. */
export function unavailable(fact: string, ...advice: Advice[]): SearchwrightError {
  return createError("browser_unavailable", fact, advice, { retryable: false });
}

export const PAUSED =
  "The searchwright extension is paused. Turn off Pause in its popup, or use another driver.";
