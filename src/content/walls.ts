import * as z from "zod/mini";
import { isSearchwrightError } from "../core/errors.js";
import type { PageSnapshot, Wall } from "../core/page.js";
import { check } from "../core/util/check.js";
import type { Given } from "../core/util/optional.js";
import { type ParsedHtml, parsePage } from "./page.js";
import { botWall } from "./walls/bot-check.js";
import { centreOf, MAX_TEXT } from "./walls/centre.js";
import { isLoginWall } from "./walls/login.js";

/** The wall that a parsed page is, if any. A page with much text of its own is never one. */
export function wallOf(page: ParsedHtml, status = 200): Wall | undefined {
  if (page.visible.prose > MAX_TEXT.wall * 10) return undefined;
  const centre = centreOf(page);
  if (centre.ownText > MAX_TEXT.wall) return undefined;
  return botWall(page, centre, status) ?? (isLoginWall(page, centre, status) ? "login" : undefined);
}

const snapshotSchema = z.object({ url: z.string(), html: z.string(), status: z.optional(z.number()) });

/**
 * Tells whether a page is a bot check (`captcha`), a sign-in page (`login`) or a refusal with nothing to
 * solve (`blocked`). Gives `undefined` for all others, also for an article with a login form or a CAPTCHA
 * beside it, and for a plain error page.
 */
export function detectWall(page: Given<PageSnapshot>): Wall | undefined {
  const { url, html, status } = check(snapshotSchema, page, "detectWall()");
  try {
    return wallOf(parsePage(html, url), status);
  } catch (error) {
    if (isSearchwrightError(error, "too_large")) return undefined;
    throw error;
  }
}
