import type { Advice } from "../../core/advice.js";
import type { Driver, Tab } from "../../core/driver.js";
import type { Action } from "../../core/errors.js";

/** A CAPTCHA or login wall, and the tab that shows it. */
export interface ChallengeSite {
  /** Equal for challenges that one solve clears. */
  key: string;
  /** Identifies the request whose answer the tab will show once it is cleared. */
  owner?: string;
  tab: Tab;
  kind: "captcha" | "login";
  url: string;
  engine?: string;
  driver: Driver;
  /** Other ways past the challenge, for the errors that report it. */
  advice?: Advice[];
  /** Checks the tab. Any error but a timeout ends the wait for the person. */
  isCleared(signal: AbortSignal): Promise<boolean>;
  onCleared?(): Promise<void>;
  /** Gives the solve page a button by which the person says that they have finished. */
  onDone?(): void;
}

export function actionOf({ kind }: Pick<ChallengeSite, "kind">): Action {
  return kind === "login" ? "login" : "solve_captcha";
}

/** "example.com asks for a sign-in", without a full stop. */
export function describeChallenge({ engine, url, kind }: ChallengeSite): string {
  return `${engine ?? new URL(url).host} asks for a ${kind === "login" ? "sign-in" : "CAPTCHA"}`;
}
