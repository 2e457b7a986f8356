import type { Page } from "patchright";
import type { SearchwrightError } from "../core/errors.js";
import { callInPage } from "../in-page/index.js";
import { actionFailed } from "./failures.js";
import { type FillRefusal, fillPassword } from "./in-page/password.js";
import type { Secrets } from "./secrets/secrets.js";

/** Fills the page's one password field with the password of exactly its hostname, or says why not. */
export async function fillLogin(page: Page, secrets: Secrets): Promise<void> {
  const { protocol, hostname, origin } = new URL(page.url());
  if (protocol !== "https:") throw refusal("the page is not https", "open the site's https sign-in page");
  const password = secrets.passwordFor(hostname);
  if (password === undefined) {
    const why = `no password is stored for the hostname ${hostname}. It has to match exactly, and a parent domain does not count`;
    throw refusal(why, `the user can store one as PWD_${hostname}`);
  }
  const refused = await page.evaluate<FillRefusal | undefined>(
    callInPage(fillPassword, { origin, password }),
  );
  if (refused === undefined) return;
  if (refused === "moved") throw refusal("the page moved to another URL", "take a new snapshot");
  if (refused === "disabled")
    throw refusal("the password field is disabled", "fill in the earlier fields first");
  const shown = refused === 0 ? "no password field" : `${refused} password fields`;
  throw refusal(
    `the main frame shows ${shown}, and has to show exactly one`,
    "go to the sign-in form itself",
  );
}

function refusal(why: string, advice: string): SearchwrightError {
  return actionFailed(`Refused to fill in a password: ${why}.`, advice);
}
