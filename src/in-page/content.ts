import { GAP_HELPERS, type Gap } from "./gaps.js";

/** How far a page has got with drawing its content. */
export interface ContentProbe {
  /** Characters of displayed text outside links, menus, headers and footers. Counting stops at a few thousand. */
  textLength: number;
  /** It shows "Loading…", a spinner, or an empty place for its main content. */
  placeholder: boolean;
  /** It has an empty container with an id, not beside a filled article, which a script may be about to fill. */
  vacancy?: boolean;
  /** It shows a password field. A sign-in page has hardly any text. */
  asksPassword?: boolean;
  /** The places in its main content that a script has yet to fill. */
  gaps?: Gap[];
  /** Characters in its main content, all counted. */
  mainLength?: number;
  /** It has scripts or frames, which could yet render something. */
  scripted: boolean;
  /** Milliseconds since it was parsed. */
  ageMs: number;
  /** The longest delay that its inline scripts name in a timer. */
  timerMs: number;
  /** Its `load` event has passed. */
  loaded: boolean;
  /** Seconds until a meta refresh leads elsewhere. */
  refreshSeconds?: number;
}

/** It runs in the page, so it uses only `helpers`. */
export function probeContent(_: undefined, helpers = GAP_HELPERS): ContentProbe {
  const ENOUGH = 3000;
  const ASIDE =
    "script,style,noscript,template,svg,nav,header,footer,aside,a,button,select,dialog,[role=dialog]," +
    "[role=navigation],[role=banner],[role=contentinfo],#nav,#menu,#footer,#sidebar,.nav,.menu,.footer,.sidebar";
  const CONTAINER = ":is(div,section,ul,ol,table,tbody)[id]";
  const isBare = (element: Element): boolean =>
    !element.firstElementChild && !element.shadowRoot && !element.textContent?.trim();
  const main = document.querySelector("main,[role=main],article");
  const centre = main && (main.textContent?.trim().length ?? 0) >= 200 ? main : document;
  let textLength = 0;
  let placeholder = false;
  let vacancy = false;
  const pending: Node[] = document.body ? [document.body] : [];
  for (let node = pending.pop(); node && textLength < ENOUGH; node = pending.pop()) {
    if (node instanceof Text) {
      const text = node.data.replace(/\s+/g, " ").trim();
      if (text.length < 80 && helpers.isLoadingText(text))
        placeholder ||= node.parentElement?.checkVisibility() ?? true;
      else textLength += text.length;
    } else if (
      node instanceof Element &&
      (node === document.body || !Element.prototype.matches.call(node, ASIDE))
    ) {
      if (getComputedStyle(node).display === "none") continue;
      vacancy ||= Element.prototype.matches.call(node, CONTAINER) && isBare(node) && centre.contains(node);
      // A form's fields shadow its properties by name.
      for (const child of Reflect.get(Node.prototype, "childNodes", node)) pending.push(child);
      for (const child of node.shadowRoot?.childNodes ?? []) pending.push(child);
    }
  }
  const shown = (selector: string): Element[] =>
    [...document.querySelectorAll(selector)].slice(0, 50).filter((element) => element.checkVisibility());
  const isHollow = shown("main,[role=main],article,#root,#app,#__next,#content,app-root").some(isBare);
  placeholder ||= isHollow || shown("[aria-busy=true],[class*=skeleton],[class*=spinner]").length > 0;

  const scripts = [...document.scripts].filter((script) => /^$|script|module/i.test(script.type));
  const found = scripts.length > 0 ? helpers.findGaps(helpers) : undefined;
  const gaps = [...(found?.gaps.values() ?? [])];
  const inline =
    textLength < ENOUGH || gaps.length > 0
      ? scripts.map((script) => script.text.slice(0, 50_000)).join("\n")
      : "";
  const delays = /set(Timeout|Interval)/.test(inline) ? [...inline.matchAll(/[,(]\s*(\d{2,4})\s*\)/g)] : [];
  const [timing] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const refresh = document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content") ?? "";
  const seconds = /^\s*([\d.]+)\s*[;,]\s*\S/.exec(refresh)?.[1];
  return {
    textLength,
    placeholder,
    vacancy,
    asksPassword: textLength < ENOUGH && shown("input[type=password]").length > 0,
    gaps,
    mainLength: found?.textLength,
    scripted: scripts.length > 0 || document.querySelector("body[onload],iframe,frame") !== null,
    ageMs: performance.now() - (timing?.domInteractive ?? 0),
    timerMs: delays.reduce((longest, match) => Math.max(longest, Number(match[1])), 0),
    loaded: document.readyState === "complete",
    refreshSeconds: seconds === undefined ? undefined : Number(seconds),
  };
}

probeContent.helpers = GAP_HELPERS;
