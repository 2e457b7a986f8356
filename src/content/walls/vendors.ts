import type { Wall } from "../../core/page.js";
import { type Element, textOf } from "../html/tree.js";

/** What the rules below look at. */
interface Evidence {
  /** Ids as `#id`, classes as `.class`, and the URLs of scripts, frames, forms and refreshes, one a line. */
  markup: string;
  /** The start of each inline script. */
  scripts: string;
  /** The title and the visible text. */
  text: string;
}

/** The pages of bot-check vendors and engines, by markers that only they have. The first match decides. */
const VENDOR_PAGES: [Wall, Partial<Record<keyof Evidence, RegExp>>][] = [
  // Cloudflare. Its `challenge-platform/scripts` are on ordinary pages too, and its 52x pages are no refusals.
  ["captcha", { markup: /^#(challenge-(form|running|stage|error-text)|cf-challenge-running)$/m }],
  ["captcha", { markup: /^\.cf-browser-verification$|\/orchestrate\/(chl_page|managed|jsch|captcha)/m }],
  ["captcha", { scripts: /window\._cf_chl_opt\s*=/ }],
  ["blocked", { markup: /^#cf-(error-details|wrapper)$/m, text: /blocked|access denied|banned/i }],
  ["blocked", { markup: /^#cf-(error-details|wrapper)$/m, text: /rate limited|\b10(0[5-9]|1[025]|20)\b/i }],
  ["captcha", { text: /^just a moment.{0,200}enable javascript and cookies/i }],
  ["captcha", { text: /^just a moment(\.{3}|…)$/i }],
  ["blocked", { text: /^error code: 10(0[5-9]|1[025]|20)$|^.{0,200}used cloudflare to restrict access/i }],
  // DataDome, where `bv` is a ban.
  ["blocked", { markup: /captcha-delivery\.com.*[?&]t=bv/ }],
  ["blocked", { scripts: /\bdd\s*=\s*\{[^}]{0,999}['"]t['"]:\s*['"]bv/ }],
  ["captcha", { markup: /captcha-delivery\.com/ }],
  ["captcha", { scripts: /\bdd\s*=\s*\{[^}]{0,999}captcha-delivery\.com/ }],
  // PerimeterX
  ["captcha", { scripts: /_pxAppId/, text: /^access to this page has been denied/i }],
  ["captcha", { markup: /^#px-captcha$|captcha\.px-(cdn|cloud)\.net/m }],
  // Akamai
  ["captcha", { markup: /^#sec-(if-cpt-container|cpt-if|if-container)$|\/_sec\/cp_challenge/m }],
  ["captcha", { scripts: /\/_sec\/verify\?provider=interstitial/ }],
  ["blocked", { text: /access denied.*(reference\s*#\s*\d+\.[\da-f]+|errors\.edgesuite\.net)/i }],
  // Imperva. `SWJIYLWA` names the script that it adds to ordinary pages.
  ["captcha", { markup: /_Incapsula_Resource\?(?!SWJIYLWA)/ }],
  ["captcha", { markup: /_Incapsula_Resource/, text: /^\s*$/ }],
  ["captcha", { text: /^pardon our interruption.*\bbot\b/i }],
  ["blocked", { text: /incapsula incident id|access denied.*powered by imperva/i }],
  // AWS WAF
  ["blocked", { text: /^error: the request could not be satisfied.*request blocked/i }],
  ["captcha", { scripts: /window\.gokuProps\s*=/ }],
  ["captcha", { markup: /^(?=[\s\S]*awswaf\.com)[\s\S]*#(captcha|challenge)-container\n/ }],
  // Anubis
  ["captcha", { markup: /^#anubis_challenge$|\/x\/cmd\/anubis\/static\/js\/main/m }],
  // DDoS-Guard, Vercel, Fastly, Kasada, SiteGround, Imunify360, Sucuri and F5
  ["captcha", { scripts: /\bsgchallenge\s*=/ }],
  ["captcha", { markup: /\/\.well-known\/sgcaptcha\/|^#wsidchk-form$/m }],
  ["captcha", { markup: /\/ddos-guard\/js-challenge|^#ddg-captcha$|\/_fs-ch-\w+\/script/m }],
  ["captcha", { text: /^vercel security checkpoint/i }],
  ["captcha", { scripts: /window\.KPSDK\s*=|sucuri_cloudproxy_js/, text: /^.{0,100}$/ }],
  ["blocked", { text: /^sucuri website firewall - access denied|requested url was rejected.*support id/i }],
  // Google, DuckDuckGo, Yandex, Amazon and Reddit
  ["blocked", { text: /^.{0,100}been blocked (by network security|due to a network policy)/i }],
  ["captcha", { markup: /^#captcha-form$|^\.anomaly-modal|\/anomaly\.js/m }],
  ["captcha", { markup: /\/checkcaptcha|\/errors\/validateCaptcha/ }],
];

const CAPTCHA_WIDGET = /captcha|turnstile|challenges\.cloudflare\.com|arkoselabs|geetest|altcha/i;

/** Whether an element is, or loads, a CAPTCHA of any vendor. */
export function isCaptcha({ tag, attrs }: Element): boolean {
  if (
    attrs["data-size"] === "invisible" ||
    /grecaptcha-|size=invisible|render=(?!explicit)/.test(`${attrs.class}${attrs.src}`)
  )
    return false;
  // Elsewhere, such names come from what a page is about: `tag-captcha`, `<h2 id="captcha">`.
  if (!/^(div|span|form|input|textarea|img|iframe|script)$|-/.test(tag)) return false;
  return CAPTCHA_WIDGET.test(`${tag} ${attrs.id} ${attrs.class} ${attrs.name} ${attrs.src} ${attrs.action}`);
}

/** The wall that a vendor's own page stands for. */
export function vendorWall(elements: Element[], text: string): Wall | undefined {
  const markup: string[] = [];
  const scripts: string[] = [];
  for (const element of elements) {
    const { id, class: classes, src, action, content } = element.attrs;
    const refresh = /^refresh$/i.test(element.attrs["http-equiv"] ?? "") ? content : undefined;
    if (id) markup.push(`#${id}`);
    if (classes) markup.push(`.${classes.trim().replace(/\s+/g, "\n.")}`);
    if (element.tag !== "img") markup.push((src ?? action ?? refresh ?? "").slice(0, 2000));
    // With `omitCode`, a driver gives no more of a script than this.
    if (element.tag === "script") scripts.push(textOf(element).slice(0, 5000));
  }
  const evidence: Evidence = { markup: `${markup.join("\n")}\n`, scripts: scripts.join("\n"), text };
  return VENDOR_PAGES.find(([, rule]) =>
    Object.entries(rule).every(([name, pattern]) => pattern.test(evidence[name as keyof Evidence])),
  )?.[0];
}
