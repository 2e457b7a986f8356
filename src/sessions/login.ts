import type { Page } from "patchright";
import type { SearchwrightError } from "../core/errors.js";
import { callInPage } from "../in-page/index.js";
import { actionFailed } from "./failures.js";
import { type FillRefusal, fillPassword } from "./in-page/password.js";
import type { Secrets } from "./secrets/secrets.js";

/** Fills the page's one password field with the password of exactly its hostname, or says why not. */
export async function login(page: Page, secrets: Secrets): Promise<void> {
  const { protocol, hostname, origin } = new URL(page.url());
  if (protocol !== "https:") throw refusal("the page is not https. Open the site's https sign-in page");
  const password = secrets.passwordFor(hostname);
  if (password === undefined) {
    throw refusal(
      `no password is stored for the hostname ${hostname}. It has to match exactly, and a parent domain does not count. The user can store one as PWD_${hostname}`,
    );
  }
  const refused = await page.evaluate<FillRefusal | undefined>(
    callInPage(fillPassword, { origin, password }),
  );
  if (refused === "moved") throw refusal("the page moved to another URL. Take a new snapshot");
  if (refused === "disabled")
    throw refusal("the password field is disabled. Fill in the fields before it first");
  if (refused !== undefined) {
    const shown = refused === 0 ? "no password field" : `${refused} password fields`;
    throw refusal(
      `the main frame shows ${shown}, and has to show exactly one. Go to the sign-in form itself`,
    );
  }
}

function refusal(why: string): SearchwrightError {
  return actionFailed(`Refused to fill in a password: ${why}.`);
}
