import { createDom } from "./dom.js";

/**
 * The elements that may have a closed shadow root, which no script can ask for: custom elements, elements with
 * children for slots, and elements that have a size but render nothing of their own. Each is given once. It runs in the page.
 */
export function possibleHosts(_: undefined, helpers = { createDom }): Element[] | undefined {
  const MAX_HOSTS = 200;
  /** Instances of a custom element are alike, so many instances of one must not use up the limit. */
  const MAX_PER_NAME = 50;
  const { nameOf, shadowOf } = helpers.createDom();
  const key = Symbol.for("searchwright.checkedHosts");
  const checked: WeakSet<Element> = Reflect.get(globalThis, key) ?? new WeakSet();
  Reflect.set(globalThis, key, checked);

  const range = document.createRange();
  const showsText = (element: Element): boolean => {
    if (!element.textContent?.trim()) return false;
    if (/^(p|span)$/.test(nameOf(element))) return true;
    range.selectNodeContents(element);
    return range.getClientRects().length > 0;
  };
  const hasUnexplainedSize = (element: Element): boolean =>
    !element.firstElementChild &&
    (element as HTMLElement).offsetHeight >= 8 &&
    (element as HTMLElement).offsetWidth >= 8 &&
    !showsText(element) &&
    !element.closest("nav,a,button,pre") &&
    ["::before", "::after"].every((part) => getComputedStyle(element, part).content === "none");
  const hosts: Element[] = [];
  const counts = new Map<string, number>();
  const roots: ParentNode[] = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      const shadow = shadowOf(element);
      if (shadow) roots.push(shadow);
      if (shadow || hosts.length >= MAX_HOSTS || checked.has(element)) continue;
      const name = nameOf(element);
      const isCustom = name.includes("-");
      if (!isCustom && !/^(div|span|p|section|article|main|blockquote|body)$/.test(name)) continue;
      const count = counts.get(name) ?? 0;
      const isComponent =
        (isCustom && element.matches(":defined")) || element.firstElementChild?.hasAttribute("slot");
      if (!(count < MAX_PER_NAME && isComponent) && !hasUnexplainedSize(element)) continue;
      counts.set(name, count + 1);
      checked.add(element);
      hosts.push(element);
    }
  }
  return hosts.length > 0 ? hosts : undefined;
}

possibleHosts.helpers = { createDom };

/** Lets `Dom.shadowOf` find a closed root from now on. It runs in the page without `callInPage`, so it uses no `??`. */
export function rememberRoot(root: ShadowRoot): void {
  const key = Symbol.for("searchwright.closedRoots");
  const roots: WeakMap<Element, ShadowRoot> = Reflect.get(globalThis, key) || new WeakMap();
  Reflect.set(globalThis, key, roots.set(root.host, root));
}
