import { type Challenges, MOCK_CHALLENGE } from "./challenges.js";
import { type Html, hiddenInputs, href, html, json, page } from "./html.js";
import type { Scenario } from "./scenario.js";
import { localTarget, type MockCall, type MockReply } from "./server.js";

export const SIGN_IN_PATH = "/ServiceLogin";

/** Each page's one button lies where a challenge's checkbox does, so the same click passes both. */
const { x, y } = MOCK_CHALLENGE.checkbox;
const BUTTON_STYLE = `position:fixed;left:${x - 30}px;top:${y - 20}px;padding:10px 24px;border:1px solid`;

/** Google's sign-in wall and its sign-in page. No capture of the wall exists: only its wording is Google's. */
export class GoogleSignIn {
  constructor(
    private readonly scenario: Scenario,
    private readonly challenges: Challenges,
  ) {}

  /** The wall in place of the results at `next`. */
  wall(call: MockCall, next: string): Html {
    return page(
      "Google Search",
      html`<h1>Sign in to continue</h1><p>Sign in to verify you're a human and see more results</p>
        <a href="${href(SIGN_IN_PATH, { continue: next })}" style="${BUTTON_STYLE}">Sign in</a>
        ${this.#signInOnSolve(call, next)}`,
    );
  }

  /** Answers `SIGN_IN_PATH`. A browser that is signed in goes straight on. */
  route(call: MockCall): MockReply {
    const { method, params } = call.request;
    const next = localTarget(call, params.continue);
    if (
      method === "POST" ||
      this.challenges.isSolved(params.id ?? "") ||
      this.scenario.hasCookie(call, "login")
    ) {
      return { status: 303, location: next, cookie: this.scenario.grant(call, "login") };
    }
    const form = html`<h1>Sign in</h1><form action="${SIGN_IN_PATH}" method="post">${hiddenInputs({ continue: next })}
      <input name="identifier" placeholder="Any name will do"><button style="${BUTTON_STYLE}">Next</button></form>`;
    return { body: page("Sign in - Google Accounts", html`${form}${this.#signInOnSolve(call, next)}`) };
  }

  #signInOnSolve(call: MockCall, next: string): Html {
    const id = this.challenges.open(call);
    return this.challenges.script(
      id,
      html`location.replace(${json(href(SIGN_IN_PATH, { continue: next, id }))})`,
    );
  }
}
