import type { LinkHold, LinkStep } from "../../core/engine.js";
import { LINK_BODY_BYTES } from "../../core/limits.js";
import type { LinkReply } from "../../core/page.js";
import { webUrl } from "../../core/util/urls.js";
import { destinationOf, type LinkContext, OPAQUE, ownPath, type Site } from "../links.js";
import { metaRefresh } from "../refresh.js";

const SCRIPT_REDIRECT =
  /(?:location(?:\.href)?\s?=|location\.(?:replace|assign)\(|redirectUrl\s?=|navigateTo\([\w.]+,\s?[\w.]+,)\s?(?:"([^"]+)"|'([^']+)')/;

/** What the script of Google's wait page sets, whatever the page's language. */
export const WAIT_SCRIPT = /\bdelayMillis["']?\s?[=:]/;

export function googleSite(baseUrl: string | undefined): Site {
  return {
    home: "https://www.google.com",
    hosts: /(?:^|\.)google\.(?:com|cat|(?:com?\.)?[a-z]{2})$/,
    baseUrl,
    unwrap(path, parameters) {
      if (path !== "/url" && path !== "/goto") return undefined;
      // Beside `url`, `q` is the query and not the target.
      const target = parameters.get("url") || parameters.get("q") || "";
      return /^[\w-][\w+/=. -]*$/.test(target) ? OPAQUE : target;
    },
  };
}

/** Which of Google's CAPTCHA, consent and JavaScript-check pages `link` leads to, if any. */
export function wallAt(link: URL, context: LinkContext): "sorry" | "consent" | "scripts" | undefined {
  const path = ownPath(link, context);
  if (path === undefined) return undefined;
  if (link.hostname.startsWith("sorry.") || /^\/sorry(?:\/|$)/.test(path)) return "sorry";
  if (link.hostname.startsWith("consent.") || /^\/consent(?:\/|$)/.test(path)) return "consent";
  return path.startsWith("/httpservice/retry/") ? "scripts" : undefined;
}

/** Reads the reply to a GET of a wrapped link. */
export function readLink({ url, status, location, body }: LinkReply, site: Site): LinkStep {
  const context = { site, url: webUrl(url) ?? new URL(site.home) };
  if ([403, 429, 503].includes(status)) return { kind: "pushback" };
  if (status >= 300 && status < 400) return stepTo(location, context);
  if (status !== 200) return { kind: "failed" };

  const start = body.slice(0, LINK_BODY_BYTES);
  if (/id=["']?captcha-form/.test(start)) return { kind: "pushback" };
  if (WAIT_SCRIPT.test(start) || start.includes(">Verifying your request")) return { kind: "hold" };
  const refresh = metaRefresh(start);
  const [, doubleQuoted, singleQuoted] = SCRIPT_REDIRECT.exec(start) ?? [];
  const step = stepTo(refresh?.target ?? unescapeScript(doubleQuoted ?? singleQuoted ?? ""), context);
  // The link behind a delay answers 400 until the delay is over.
  return step.kind === "hop" && refresh?.delayMs ? { kind: "hold" } : step;
}

/** Reads the meta refresh of a link's wait page, which leads to a second link. */
export function readHold({ url, body }: LinkReply, site: Site): LinkHold | undefined {
  const refresh = metaRefresh(body.slice(0, LINK_BODY_BYTES));
  const step = stepTo(refresh?.target, { site, url: webUrl(url) ?? new URL(site.home) });
  return refresh && step.kind === "hop" ? { url: step.url, delayMs: refresh.delayMs } : undefined;
}

function stepTo(href: string | undefined, context: LinkContext): LinkStep {
  const link = href ? webUrl(href, context.url) : undefined;
  if (!link) return { kind: "failed" };
  if (wallAt(link, context)) return { kind: "pushback" };
  const destination = destinationOf(href, context);
  if (!destination) return { kind: "failed" };
  return { kind: destination.unresolved ? "hop" : "target", url: destination.url };
}

/** The value of a script's string literal, given the text between its quotes. */
export function unescapeScript(literal: string): string {
  return literal.replace(/\\(?:x([\da-f]{2})|u([\da-f]{4})|(.))/gi, (_, byte, unit, character) =>
    character === undefined ? String.fromCharCode(Number.parseInt(byte ?? unit, 16)) : character,
  );
}
