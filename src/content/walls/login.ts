import { closest, type Element, find, findAll, textOf } from "../html/tree.js";
import type { ParsedHtml } from "../page.js";
import { type Centre, isPassword, MAX_TEXT } from "./centre.js";
import { NEWSLETTER, ONE_TIME_CODE, SIGN_IN, SIGN_OUT, TO_COMMENT } from "./wording.js";

const LOGIN_PATH =
  /\b(log[-_]?[io]n|sign[-_]?in|auth(wall|orize|enticate)?|sso|sessions?|2fa|mfa|otp|two-factor)\b/i;

/** Whether a URL has the path of one of the steps of a sign-in. */
export function isLoginPath(url = ""): boolean {
  return LOGIN_PATH.test(url.replace(/^\w+:\/\/[^/]*|\?.*/g, ""));
}

/** The labels of the submit buttons under `root`, and of its elements that have one of the `tags`. */
function labelsOf(root: Element, tags: RegExp): string[] {
  return findAll(
    root,
    ({ tag, attrs, size }) => size < 60 && (tags.test(tag) || attrs.type === "submit"),
  ).map((control) => `${textOf(control)} ${control.attrs.value ?? ""}`);
}

/** Whether the title or the first heading has the wording. Above a longer text, it must say little else. */
function announces({ headlines, ownText }: Centre, wording: RegExp): boolean {
  const longest = ownText > MAX_TEXT.notice ? 30 : 80;
  return headlines
    .flatMap((line) => line.split(/ [|·–—-] /))
    .some((part) => part.length < longest && wording.test(part));
}

/** Whether a page is a step of a sign-in that asks for no password: a user name or email first, a one-time code last. */
function isLoginStep(centre: Centre, isAnnounced: boolean, isRefused: boolean): boolean {
  const { fields, root, text } = centre;
  const hasField = (pattern: RegExp): boolean =>
    fields.some(({ attrs }) => pattern.test(`${attrs.type} ${attrs.name} ${attrs.id} ${attrs.autocomplete}`));
  if (hasField(/one-time-code|\b(t?otp|2fa|mfa)/i)) return true;
  if (fields.length > 0 && fields.length <= 8 && announces(centre, ONE_TIME_CODE)) return true;
  if (fields.length > 2 || !hasField(/e-?mail|user|login|identifier|phone|tel\b|code/i)) return false;
  return (
    isAnnounced ||
    isLoginPath(closest(fields[0], ({ tag }) => tag === "form")?.attrs.action) ||
    labelsOf(root, /^button$/).some((label) => SIGN_IN.test(label)) ||
    ((isRefused || hasField(/ username\b/)) && !NEWSLETTER.test(text))
  );
}

/** Whether a page with little text is there to make its reader sign in. */
export function isLoginWall(page: ParsedHtml, centre: Centre, status: number): boolean {
  const { ownText, text } = centre;
  const isRefused = status === 401 || status === 403;
  const isAnnounced = announces(centre, SIGN_IN) || isLoginPath(page.url);
  if (!isRefused) {
    if (status >= 400 || (centre.hasArticle && !(isAnnounced && ownText < MAX_TEXT.notice))) return false;
    if (TO_COMMENT.test(text) && !(isAnnounced && ownText < MAX_TEXT.line)) return false;
    const isSignedIn = labelsOf(page.visible, /^(a|button)$/).some((label) => SIGN_OUT.test(label));
    if (isSignedIn && !isLoginPath(page.url)) return false;
  }
  if (centre.fields.some(isPassword)) {
    return (
      isAnnounced ||
      isRefused ||
      ownText < (SIGN_IN.test(text.slice(0, 300)) ? MAX_TEXT.notice : MAX_TEXT.line)
    );
  }
  if (ownText > MAX_TEXT.notice) return false;
  // A form in a side panel counts only on a page that says what it is for.
  if ((isAnnounced || status === 401) && find(page.visible, isPassword)) return true;
  if (isLoginStep(centre, isAnnounced, isRefused)) return true;
  const offersSignIn = labelsOf(centre.root, /^(a|button)$/).some(
    (label) => SIGN_IN.test(label) || /continue with/i.test(label),
  );
  return offersSignIn && (isRefused || (isAnnounced && ownText < MAX_TEXT.line));
}
