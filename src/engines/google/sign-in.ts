import { webUrl } from "../../core/util/urls.js";
import { type DomElement, isHidden, lineage } from "../dom.js";
import { ownPath, type Site } from "../links.js";
import { hasNotice, linksOut, type Serp } from "../page.js";

const WORDINGS = [/^Sign in to continue/, /^Sign in to verify (?:that )?you.{1,2}re (?:a )?human/];
const SEARCH_BOX = 'form[role="search"], form[action$="/search"], input[name="q"]:not([type="hidden"])';

/** The URL of the "Sign in" button in Google's own header. */
export function signInUrl(returnTo: string, { baseUrl = "https://accounts.google.com" }: Site): string {
  return `${baseUrl}/ServiceLogin?${new URLSearchParams({ passive: "true", continue: returnTo })}`;
}

/** Whether `href` leads to a step of Google's sign-in. */
export function isSignInStep(href: string, page: Serp): boolean {
  const link = webUrl(href, page.url);
  const path = link && ownPath(link, page);
  if (!link || path === undefined) return false;
  return link.hostname.startsWith("accounts.") || path === "/ServiceLogin";
}

/**
 * Whether a page without results is the sign-in wall. Its markup is not known, so any two signs count: each
 * reported sentence, a sign-in control outside the header, and the lack of a search box.
 */
export function isSignInWall(page: Serp): boolean {
  const { $, whole } = page;
  const isControl = (element: DomElement): boolean =>
    isSignInStep(element.attribs.href ?? element.attribs.action ?? "", page) &&
    !isHidden(element) &&
    !lineage(element).some(isHeaderOrFooter);
  const signs = [
    ...WORDINGS.map((wording) => hasNotice(whole, wording)),
    $("a[href], form[action]").toArray().some(isControl),
    $(SEARCH_BOX).length === 0,
  ];
  return signs.filter(Boolean).length >= 2 && !linksOut(page, whole, isHeaderOrFooter);
}

/** Every page has a sign-in link there for a visitor who is signed out. */
function isHeaderOrFooter({ name, attribs }: DomElement): boolean {
  return (
    /^(?:header|footer)$/.test(name) ||
    /^(?:banner|contentinfo)$/.test(attribs.role ?? "") ||
    /^(?:gb|gbar|guser|searchform)$/.test(attribs.id ?? "")
  );
}
