import type { Action } from "./answers.js";

/** Where to send a person, and what for. */
export interface ActionRequest {
  /** What the person has to do. */
  action: Action;
  /** The page that asks for it. */
  url: string;
  /** The engine that asks, unless the call is a fetch. */
  engine?: string;
  /** The name of the driver that holds the tab. */
  driver: string;
  /** Shows the held tab live. Absent when the driver has no remote view, as with the relay. */
  solveUrl?: string;
  /** When the tab is closed unless a call is resumed, in ISO 8601. */
  expiresAt: string;
  /** A sentence for the person. */
  message: string;
}

/** A CAPTCHA or login wall in a held tab. All calls that meet it share this one. */
export interface Challenge extends ActionRequest {
  /** Which kind of wall the page is. */
  kind: "captcha" | "login";
  /** Puts the tab in a window, until `hide` or the challenge's end. Absent if the driver cannot. */
  show?(): Promise<void>;
  /** Undoes `show`. */
  hide?(): Promise<void>;
  /** Checks whether the wall has gone, without reloading or changing the tab. */
  isCleared(): Promise<boolean>;
  /** Aborts when no call needs the answer any more. */
  signal: AbortSignal;
}

/** `cleared` lets the calls go on, `paused` makes them `action_required`, `given_up` makes them `blocked`. */
export type ChallengeVerdict = "cleared" | "paused" | "given_up";

/** Where the page behind `solveUrl` is served. */
export interface SolvePageOptions {
  /** Default: any free port. */
  port?: number | undefined;
  /** The address to listen on. Default: 127.0.0.1. */
  host?: string | undefined;
  /** The URL at which a person reaches that port, such as `https://agent.example.com`. */
  publicUrl?: string | undefined;
}

/**
 * Decides what happens when a page shows a CAPTCHA or a login wall.
 *
 * @example
 * ```ts
 * import { type CaptchaStrategy, SearchClient } from "searchwright";
 *
 * const captcha: CaptchaStrategy = {
 *   waitMs: 120_000,
 *   async handle({ message, solveUrl }) {
 *     console.error(message, solveUrl);
 *     return "paused";
 *   },
 * };
 * const web = new SearchClient({ captcha });
 * ```
 */
export interface CaptchaStrategy {
  /** Called once for a challenge, however many calls meet it. What it throws, they reject with. */
  handle(challenge: Challenge): Promise<ChallengeVerdict>;
  /** Ask at the first challenge. By default the other engines are tried first. */
  readonly askFirst?: boolean;
  /** Call `handle` again whenever a call is resumed or arrives while the challenge is paused. */
  readonly askAgain?: boolean;
  /** How long a call waits for the person after `paused` before it rejects. Default: 0. */
  readonly waitMs?: number;
  /** Where to serve `solveUrl`, or `false` for no such page. */
  readonly solvePage?: SolvePageOptions | false;
}
