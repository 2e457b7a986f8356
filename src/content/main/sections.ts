import {
  type Element,
  find,
  findAll,
  findOutermost,
  firstWithText,
  HEADINGS,
  isElement,
  namesOf,
  textOf,
} from "../html/tree.js";
import { oneLine } from "../text.js";
import { isTextSection } from "./boilerplate.js";
import { SIDE_HEADING } from "./wording.js";

const ACTION =
  /^\s*((learn|read|see|view|find out) (more|all|details)|quick (shop|view|add)|add to \w+|(shop|buy) now|continue reading)\W*$/i;

export function leadsElsewhere(heading: Element): boolean {
  return heading.size < 60 && SIDE_HEADING.test(oneLine(textOf(heading)));
}

export function firstText(element: Element): Element | undefined {
  const first = firstWithText(element);
  return isElement(first) ? first : undefined;
}

/** Whether a box of text is marked up like the sections beside it, as "Related links" is in a manual. */
function isDocumentSection(box: Element): boolean {
  const isAlike = (other: Element): boolean =>
    other !== box &&
    other.attrs.class === box.attrs.class &&
    other.prose > 300 &&
    firstText(other)?.tag === firstText(box)?.tag;
  return (
    box.prose > 0 &&
    HEADINGS.has(firstText(box)?.tag ?? "") &&
    !find(box, ({ tag }) => /^(img|form|input)$/.test(tag)) &&
    box.parent?.children.slice(0, 50).filter(isElement).some(isAlike) === true
  );
}

/** The boxes whose heading says that they lead elsewhere, such as "You may also like". */
export function sideSections(root: Element, kept: Set<Element>): Set<Element> {
  const sections = new Set<Element>();
  for (const heading of findAll(root, ({ tag }) => HEADINGS.has(tag) && tag !== "h1")) {
    if (!leadsElsewhere(heading)) continue;
    let box = heading;
    // The smallest box that begins with the heading and has something under it.
    const opens = (outer: Element): boolean => !kept.has(outer) && firstText(outer) === box;
    while (box.size < heading.size + 30 && box.parent && opens(box.parent)) box = box.parent;
    const isProse =
      (box.prose > box.size * 0.7 && box.size > 600) || isTextSection(box) || isDocumentSection(box);
    if (box !== heading && !isProse && !find(box, ({ tag }) => tag === "pre" || tag === "code"))
      sections.add(box);
  }
  return sections;
}

/** A box of short links and nothing else. */
export function isMenu(element: Element): boolean {
  if (element.prose > 0 || element.linked < element.size * 0.8 || !/^(div|ul|td|section)$/.test(element.tag))
    return false;
  const isAmongParagraphs =
    element.tag === "ul" &&
    element.parent?.children.slice(0, 50).some((one) => isElement(one) && one.tag === "p");
  // Links with commas between them are a sentence, as under a manual's "See also".
  const isEnumeration = ({ tag, children }: Element): boolean =>
    tag === "p" && children.some((child) => !isElement(child) && child.trim() === ",");
  if (isAmongParagraphs || find(element, isEnumeration)) return false;
  const links = findAll(element, ({ tag, size }) => tag === "a" && size > 0).length;
  return links >= 3 && element.linked / links < 22;
}

/** A link that is styled as a button, such as "Learn more". */
export function isCallToAction(element: Element): boolean {
  return element.tag === "a" && element.size < 30 && /\b(btn|button|cta)\b/.test(namesOf(element));
}

/** Text that a card repeats, and the labels that every card has, such as "Quick view". */
export function repeatsOf(root: Element, teasers: Set<Element>): Set<Element> {
  const repeats = new Set<Element>();
  for (const card of teasers) {
    const said = new Set<string>();
    const lines = findAll(
      card,
      (element) => element.size > 3 && element.children.some((child) => !isElement(child) && child.trim()),
    );
    // Of two, the later is the caption and the earlier an overlay on the picture.
    for (const line of lines.reverse()) {
      const text = oneLine(textOf(line));
      if (said.has(text)) repeats.add(line);
      said.add(text);
    }
  }
  const actions = findOutermost(
    root,
    (element) => element.size > 5 && element.size < 25 && ACTION.test(textOf(element)),
  );
  return new Set(teasers.size > 0 && actions.length > 3 ? [...repeats, ...actions] : repeats);
}
