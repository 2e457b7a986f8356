import type { Wall } from "../../core/page.js";
import { closest, type Element, find } from "../html/tree.js";
import type { ParsedHtml } from "../page.js";
import { type Centre, isPassword, isPeripheral, TEXT } from "./centre.js";
import { isCaptcha, vendorWall } from "./vendors.js";
import { BOT_CHECK, BOT_REFUSAL } from "./wording.js";

/** Whether a page with little text is a bot check, or a bot defence's refusal. */
export function botWall(page: ParsedHtml, centre: Centre, status: number): Wall | undefined {
  const { ownText, fields, text } = centre;
  const isRefused = [401, 403, 405, 429, 503].includes(status);
  if (centre.hasArticle && !isRefused && ownText > TEXT.line) return undefined;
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
  const asks = BOT_CHECK.test(text);
  const asksFirst = centre.headlines.some((line) => line.length < 60 && BOT_CHECK.test(line));
  const hasFrame = page.elements.some(
    (element) => element.tag === "iframe" && isCaptcha(element) && !closest(element, isPeripheral),
  );
  if (isLoaded && asksFirst && (isShown || isRefused || ownText < TEXT.notice)) return "captcha";
  if (isLoaded && !guardsForm) {
    if (asks && (isRefused || ownText < (isShown ? TEXT.notice * 2 : TEXT.line))) return "captcha";
    if ((isShown || hasFrame) && (isRefused || ownText < TEXT.line)) return "captcha";
  }
  if (BOT_REFUSAL.test(text) && isRefused) return "blocked";
  if (asks && isRefused && status !== 503 && ownText < TEXT.notice) return "captcha";
  if (asks && ownText < TEXT.line && /captcha to (continue|proceed)/i.test(text)) return "captcha";
  if (asksFirst && ownText < TEXT.line && /human|robot|\bbot|browser/i.test(text)) return "captcha";
  const refusesFirst = centre.headlines.some((line) => line.length < 60 && BOT_REFUSAL.test(line));
  return refusesFirst && ownText < TEXT.notice ? "blocked" : undefined;
}
