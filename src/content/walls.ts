import * as z from "zod/mini";
import { check } from "../core/check.js";
import { isSearchwrightError } from "../core/errors.js";
import type { PageSnapshot, Wall } from "../core/page.js";
import { measure } from "./html/measure.js";
import {
  clone,
  closest,
  type Element,
  find,
  findAll,
  HEADINGS,
  namesOf,
  prune,
  setOf,
  textOf,
} from "./html/tree.js";
import { type ParsedHtml, parsePage } from "./page.js";
import { oneLine } from "./text.js";
import { isCaptcha, vendorWall } from "./walls/bot-checks.js";
import {
  BOT_CHECK,
  BOT_REFUSAL,
  NEWSLETTER,
  ONE_TIME_CODE,
  SIGN_IN,
  SIGN_OUT,
  TO_COMMENT,
} from "./walls/wording.js";

/** Amounts of a page's own text: the most that any wall has, that of a short notice, and a line or two. */
const TEXT = { wall: 1500, notice: 400, line: 150 };

const MARGINS = setOf("header footer nav aside");
const MARGIN_NAME =
  /\b(comments?|respond|reply|sidebar|navbar|topbar|masthead|dropdown|newsletter|cookies?|consent)\b|(^|\s)(site-)?(header|footer|nav)(\s|$)/;
const CONTROLS = setOf("a button label");
const LOGIN_PATH =
  /\b(log[-_]?[io]n|sign[-_]?in|auth(wall|orize|enticate)?|sso|sessions?|2fa|mfa|otp|two-factor)\b/i;

/** A page without its margins, where a form belongs to the site and does not guard the page. */
interface Centre {
  root: Element;
  /** The text that is neither a link nor part of a form. */
  ownText: number;
  /** Whether it has text that is marked up as an article and is more than the frame of a form. */
  hasArticle: boolean;
  /** The title and the first heading. */
  headlines: string[];
  text: string;
  /** The fields that a person types in, search boxes aside. */
  fields: Element[];
}

function isSearch(field: Element): boolean {
  const form = closest(field, ({ tag }) => tag === "form");
  return (
    /^(q|s|query|search.*)$/i.test(field.attrs.name ?? "") ||
    /search/i.test(`${form?.attrs.role} ${form?.attrs.action?.split("?")[0]}`)
  );
}

function isField({ tag, attrs }: Element): boolean {
  return tag === "input" && /^(text|email|tel|number|password)$/i.test(attrs.type || "text");
}

function isPassword({ attrs }: Element): boolean {
  return attrs.type?.toLowerCase() === "password";
}

function centreOf({ visible, declared }: ParsedHtml): Centre {
  const root = clone(visible);
  prune(root, (element) => {
    if (element.tag === "body" || element.tag === "main") return false;
    // A margin that is never closed holds the whole page.
    if (element.size >= visible.size * 0.9 && find(element, isCaptcha)) return false;
    return (
      MARGINS.has(element.tag) ||
      (MARGIN_NAME.test(namesOf(element)) && !find(element, ({ tag }) => tag === "h1"))
    );
  });
  const own = clone(root);
  // Some frameworks wrap a whole page in a form.
  prune(own, ({ tag, prose }) => CONTROLS.has(tag) || (tag === "form" && prose < TEXT.notice));
  measure(own);
  const headings = findAll(root, ({ tag }) => HEADINGS.has(tag) || tag === "legend").slice(0, 1);
  const article = find(own, ({ tag, prose }) => tag === "article" && prose >= 40);
  const framesForm =
    article &&
    article.prose < TEXT.line &&
    find(root, (one) => (isPassword(one) || isCaptcha(one)) && closest(one, ({ tag }) => tag === "article"));
  return {
    root,
    ownText: (own.prose * 2 + own.size) / 3,
    hasArticle: article !== undefined && !framesForm,
    headlines: [declared.title, ...headings.map((heading) => oneLine(textOf(heading)))],
    text: oneLine(`${declared.title} ${textOf(root)}`, 4000),
    fields: findAll(root, (element) => isField(element) && (isPassword(element) || !isSearch(element))),
  };
}

function botWall(page: ParsedHtml, centre: Centre, status: number): Wall | undefined {
  const { ownText, fields, text } = centre;
  const isRefused = [401, 403, 405, 429, 503].includes(status);
  if (centre.hasArticle && !isRefused && ownText > TEXT.line) return undefined;
  const vendor = vendorWall(page.elements, text);
  if (vendor) return vendor;
  if (status >= 400 && !isRefused) return undefined;
  if (fields.some(isPassword) || (centre.hasArticle && !isRefused)) return undefined;

  // A CAPTCHA beside other fields, or in the margins, guards a form and not the page.
  const guardsForm =
    fields.some((field) => !isCaptcha(field) && !/code|answer|char/i.test(field.attrs.name ?? "")) ||
    page.elements.some(
      (element) => element.tag === "textarea" && !isCaptcha(element) && element.attrs.name !== "q",
    );
  const isShown = find(centre.root, isCaptcha) !== undefined;
  const isLoaded = isShown || page.elements.some(isCaptcha);
  const asks = BOT_CHECK.test(text);
  const asksFirst = centre.headlines.some((line) => line.length < 60 && BOT_CHECK.test(line));
  const hasFrame = page.elements.some(
    (element) =>
      element.tag === "iframe" && isCaptcha(element) && !closest(element, ({ tag }) => MARGINS.has(tag)),
  );
  if (isLoaded && asksFirst && (isShown || isRefused || ownText < TEXT.notice)) return "captcha";
  if (isLoaded && !guardsForm) {
    if (asks && (isRefused || ownText < (isShown ? TEXT.notice * 2 : TEXT.line))) return "captcha";
    if ((isShown || hasFrame) && (isRefused || ownText < TEXT.line)) return "captcha";
  }
  if (BOT_REFUSAL.test(text) && isRefused) return "blocked";
  if (asks && isRefused && status !== 503 && ownText < TEXT.notice) return "captcha";
  if (asksFirst && ownText < TEXT.line && /human|robot|\bbot|browser/i.test(text)) return "captcha";
  const refusesFirst = centre.headlines.some((line) => line.length < 60 && BOT_REFUSAL.test(line));
  return refusesFirst && ownText < TEXT.notice ? "blocked" : undefined;
}

function isLoginWall(page: ParsedHtml, centre: Centre, status: number): boolean {
  const { ownText, fields, headlines } = centre;
  const isRefused = status === 401 || status === 403;
  if (status >= 400 && !isRefused) return false;
  const says = (wording: RegExp): boolean => headlines.some((line) => line.length < 80 && wording.test(line));
  const isLoginPath = (address = ""): boolean => LOGIN_PATH.test(address.replace(/^\w+:\/\/[^/]*|\?.*/g, ""));
  const isAnnounced = says(SIGN_IN) || isLoginPath(page.url);
  if (centre.hasArticle && !isRefused && !(isAnnounced && ownText < TEXT.notice)) return false;
  const controls = findAll(
    centre.root,
    ({ tag, attrs }) => tag === "a" || tag === "button" || attrs.type === "submit",
  );
  const labelOf = (control: Element): string => `${textOf(control)} ${control.attrs.value ?? ""}`;

  if (fields.some(isPassword)) {
    if (isAnnounced || isRefused) return true;
    if (TO_COMMENT.test(centre.text)) return false;
    const isSignedIn = find(
      page.visible,
      (one) => CONTROLS.has(one.tag) && one.size < 30 && SIGN_OUT.test(textOf(one)),
    );
    return !isSignedIn && ownText < (SIGN_IN.test(centre.text.slice(0, 300)) ? TEXT.notice : TEXT.line);
  }
  if (ownText > TEXT.notice) return false;

  // The steps of a sign-in that ask for no password: a name or address first, a one-time code last.
  const describe = ({ attrs }: Element): string =>
    `${attrs.type} ${attrs.name} ${attrs.id} ${attrs.autocomplete}`;
  const hasField = (pattern: RegExp): boolean => fields.some((field) => pattern.test(describe(field)));
  if (hasField(/one-time-code|\b(t?otp|2fa|mfa)/i)) return true;
  if (fields.length > 0 && fields.length <= 8 && says(ONE_TIME_CODE)) return true;
  if (fields.length <= 2 && hasField(/e-?mail|user|login|identifier|phone|tel\b|code/i)) {
    const action = closest(fields[0], ({ tag }) => tag === "form")?.attrs.action;
    const submits = controls.some((control) => control.tag !== "a" && SIGN_IN.test(labelOf(control)));
    if (isAnnounced || isLoginPath(action) || submits) return true;
    if ((isRefused || hasField(/ username\b/)) && !NEWSLETTER.test(centre.text)) return true;
  }
  // A page that only offers a way to sign in elsewhere.
  const offers = controls.some(
    (control) => SIGN_IN.test(labelOf(control)) || /continue with/i.test(labelOf(control)),
  );
  return offers && (isRefused || (says(SIGN_IN) && ownText < TEXT.line));
}

/** The wall that a parsed page is, if any. A page with much text of its own is never one. */
export function wallOf(page: ParsedHtml, status = 200): Wall | undefined {
  if (page.visible.prose > TEXT.wall * 10) return undefined;
  const centre = centreOf(page);
  if (centre.ownText > TEXT.wall) return undefined;
  return botWall(page, centre, status) ?? (isLoginWall(page, centre, status) ? "login" : undefined);
}

const snapshotSchema = z.object({ url: z.string(), html: z.string(), status: z.optional(z.number()) });

/**
 * Tells whether a page is a bot check (`captcha`), a sign-in page (`login`) or a refusal with nothing to
 * solve (`blocked`). Gives `undefined` for all others, also for an article with a login form or a CAPTCHA
 * beside it, and for a plain error page.
 */
export function detectWall(page: PageSnapshot): Wall | undefined {
  const { url, html, status } = check(snapshotSchema, page, "detectWall()");
  try {
    return wallOf(parsePage(html, url), status);
  } catch (error) {
    if (isSearchwrightError(error, "too_large")) return undefined;
    throw error;
  }
}
