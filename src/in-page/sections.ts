import type { Dom } from "./dom.js";

/** The reasons for which an element that is not shown now still counts as content. */
export interface Sections {
  /** A person could open it: a collapsed section, an accordion's panel or a tab's. */
  isSection(element: Element): boolean;
  /** It only waits to be scrolled to. */
  isEntering(element: Element, style: CSSStyleDeclaration): boolean;
  /** It stands like an unnamed tab panel or the rest of a "Read more" text. Extraction decides. */
  mayBeCollapsed(element: Element): boolean;
}

/** Runs in the page, so it uses nothing outside itself. */
export function createSections({ attribute, nameOf }: Dom): Sections {
  const SECTION =
    /accordion|collaps|expand|disclosure|spoiler|toggle|faq|carousel|slide|flip|(read|show)[-_]?more|tabbed|tab[-_]?(s\b|s[-_]|pane|content|item|body)|\btab\b|code[-_]?group/i;
  const OVERLAY = /modal|dialog|popup|popover|tooltip|dropdown|menu/i;
  const ENTRANCE = /\b(aos|wow|reveal|fade|animat|appear|scroll|in-?view|lazy|elementor-invisible)/i;
  const TOGGLE = "[aria-expanded],[role=tab],[data-toggle],[data-bs-toggle]";
  const CONTROL = "button,label,a,[role=button],[onclick]";

  const labels = (element: Element | null): string =>
    `${attribute(element, "class")} ${attribute(element, "id")} ${attribute(element, "role")}`;

  const controlled = new Set<string>();
  for (const control of document.querySelectorAll(`[aria-controls],${TOGGLE}`)) {
    for (const name of ["aria-controls", "data-target", "data-bs-target", "href"]) {
      for (const id of attribute(control, name).split(/[\s#]+/)) if (id) controlled.add(id);
    }
  }

  return {
    isSection(element) {
      const own = labels(element);
      if (OVERLAY.test(own) || nameOf(element) === "dialog") return false;
      if (attribute(element, "hidden") === "until-found" || controlled.has(attribute(element, "id")))
        return true;
      if (SECTION.test(own) || /^(closed|inactive)$/.test(attribute(element, "data-state"))) return true;
      const before = element.previousElementSibling;
      if (before?.matches(`${TOGGLE},button,label[for]`) || before?.firstElementChild?.matches(TOGGLE))
        return true;
      if (before && !before.matches("a") && getComputedStyle(before).cursor === "pointer") return true;
      // Inside an open panel, a hidden child is hidden for some other reason.
      const group = labels(element.parentElement);
      return (
        SECTION.test(group) && !/pane|body|collapse\b/i.test(group) && !/^(p|span)$/.test(nameOf(element))
      );
    },

    isEntering(element, style) {
      if (style.position === "absolute" || style.position === "fixed") return false;
      if (ENTRANCE.test(`${labels(element)} ${element.getAttributeNames().join(" ")}`)) return true;
      const fades = /opacity|all/.test(style.transitionProperty) && /[1-9]/.test(style.transitionDuration);
      const isShifted = /^matrix\(1, 0, 0, 1,|^matrix\(0\.[5-9]/.test(style.transform);
      return style.opacity !== "1" && (fades || isShifted || style.animationName !== "none");
    },

    mayBeCollapsed(element) {
      const name = nameOf(element);
      if (OVERLAY.test(labels(element)) || element.closest("nav,header,footer")) return false;
      const { previousElementSibling: before, nextElementSibling: after } = element;
      const isTwin = (other: Element | null): boolean =>
        other?.localName === name && other.classList[0] === element.classList[0];
      if (/^(div|section|pre|article)$/.test(name) && (isTwin(before) || isTwin(after))) return true;
      return [before, after ?? element.parentElement?.nextElementSibling].some(
        (other) => other?.matches(CONTROL) || other?.firstElementChild?.matches(CONTROL),
      );
    },
  };
}
