import type { Tab } from "../../core/driver.js";
import type { PageEngine } from "../../core/engine.js";
import { isSearchwrightError } from "../../core/errors.js";
import type { PageSnapshot } from "../../core/page.js";
import { parseEnginePage } from "../search/attempt/engine-tab.js";
import type { ContentWorkers } from "../workers/content-workers.js";

/** A sign-in is not over on a page like these, though it asks for no password. */
const FURTHER_STEP =
  /2fa|mfa|two.?(factor|step)|otp|verif|challenge|checkpoint|webauthn|passkey|sso|oauth|saml|authorize/i;

/** Tells when a login is over: a wall has come and gone, or the person has said so or closed the tab. */
export class LoginProgress {
  saidDone = false;
  isChallenged = false;
  asksConsent = false;
  #sawWall = false;
  #pollsPastWall = 0;

  constructor(
    private readonly tab: Tab,
    private readonly workers: ContentWorkers,
    private readonly engine?: PageEngine,
  ) {}

  async isOver(signal: AbortSignal): Promise<boolean> {
    let snapshot: PageSnapshot;
    try {
      snapshot = await this.tab.read({ signal });
    } catch (error) {
      if (isSearchwrightError(error, "browser_unavailable") && !this.isChallenged) return true;
      throw error;
    }
    const kind = this.engine && parseEnginePage(this.engine, snapshot).kind;
    const isAnswer = kind === "results" || kind === "empty";
    const wall = isAnswer
      ? undefined
      : kind === "captcha" || kind === "login" || kind === "blocked"
        ? kind
        : await this.workers.detectWall(snapshot, signal);
    const isPast = !wall && (this.engine ? isAnswer : !FURTHER_STEP.test(new URL(snapshot.url).pathname));
    this.isChallenged = wall === "captcha" || wall === "blocked";
    this.asksConsent = kind === "consent";
    this.#sawWall ||= wall !== undefined || this.asksConsent;
    // One poll could catch the blank moment between two steps of a sign-in.
    this.#pollsPastWall = this.#sawWall && isPast ? this.#pollsPastWall + 1 : 0;
    return this.saidDone || this.#pollsPastWall >= (isAnswer ? 1 : 2);
  }
}
