import type { Wall } from "../../core/page.js";
import { closest, type Element, find } from "../html/tree.js";
import type { ParsedHtml } from "../page.js";
import { type Centre, isPassword, isPeripheral, MAX_TEXT } from "./centre.js";
import { isCaptcha, vendorWall } from "./vendors.js";
import { BOT_CHECK, BOT_REFUSAL } from "./wording.js";

function hasHeadline({ headlines }: Centre, wording: RegExp): boolean {
  return headlines.some((line) => line.length < 60 && wording.test(line));
}

/** Whether a page with little text is a bot check, or a bot defence's refusal. */
export function botWall(page: ParsedHtml, centre: Centre, status: number): Wall | undefined {
  const { ownText, fields, text } = centre;
  const isRefused = [401, 403, 405, 429, 503].includes(status);
  if (centre.hasArticle && !isRefused && ownText > MAX_TEXT.line) return undefined;
  // A CAPTCHA beside other fields, or in a sidebar, protects a form and not the page.
  const guardsForm =
    fields.some((field) => !isCaptcha(field) && !/code|answer|char/i.test(field.attrs.name ?? "")) ||
    page.elements.some(
      (element) => element.tag === "textarea" && !isCaptcha(element) && element.attrs.name !== "q",
    );
  // Vendors' form ids are generic, so a site's own form may have the same id.
  const isSitesOwn = ({ attrs }: Element): boolean =>
    guardsForm && !isRefused && /^(captcha|challenge)-form$/.test(attrs.id ?? "");
  const vendor = vendorWall(
    page.elements.filter((element) => !isSitesOwn(element)),
    text,
  );
  if (vendor) return vendor;
  if (status >= 400 && !isRefused) return undefined;
  if (fields.some(isPassword) || (centre.hasArticle && !isRefused)) return undefined;

  const isShown = find(centre.root, isCaptcha) !== undefined;
  const isLoaded = isShown || page.elements.some(isCaptcha);
  const textAsks = BOT_CHECK.test(text);
  const headlineAsks = hasHeadline(centre, BOT_CHECK);
  const hasFrame = page.elements.some(
    (element) => element.tag === "iframe" && isCaptcha(element) && !closest(element, isPeripheral),
  );
  // The weaker the evidence of a CAPTCHA, the less text the page may have, unless its status is a refusal.
  if (isLoaded && headlineAsks && (isShown || isRefused || ownText < MAX_TEXT.notice)) return "captcha";
  if (isLoaded && !guardsForm) {
    if (textAsks && (isRefused || ownText < (isShown ? MAX_TEXT.notice * 2 : MAX_TEXT.line)))
      return "captcha";
    if ((isShown || hasFrame) && (isRefused || ownText < MAX_TEXT.line)) return "captcha";
  }
  // From here on the wording decides, with or without a CAPTCHA in the markup.
  if (BOT_REFUSAL.test(text) && isRefused) return "blocked";
  if (textAsks && isRefused && status !== 503 && ownText < MAX_TEXT.notice) return "captcha";
  if (textAsks && ownText < MAX_TEXT.line && /captcha to (continue|proceed)/i.test(text)) return "captcha";
  if (headlineAsks && ownText < MAX_TEXT.line && /human|robot|\bbot|browser/i.test(text)) return "captcha";
  return hasHeadline(centre, BOT_REFUSAL) && ownText < MAX_TEXT.notice ? "blocked" : undefined;
}
