// Finds the hidden parts of a page that a person can open: tabs, accordions and "Read more" texts.
import {
  childElements,
  createElement,
  type Element,
  find,
  findAll,
  isElement,
  namesOf,
  nextElement,
  nodesAfter,
  prune,
  setChildren,
  textOf,
} from "./tree.js";

const PANEL_NAME =
  /\b(tab-?(pane|panel|content|item|body)s?|tabs?-(pane|panel|content)|tabbed-(block|content)|accordion|collapse|collapsible|expandable|disclosure|spoiler|faq-(answer|content|body)|toggle-content|(read|show)-more-(text|content))\b/;
const PANEL_GROUP_NAME = /\b(tab-content|tabs|accordion(-item)?|faq-item|code-group)(\s|$)/;
const TAB_NAME = /\b(tab(s|bed|list|pane|panel)?|code-group)\b/;
const OVERLAY_NAME = /\b(modal|dialog|popup|popover|tooltip|dropdown|menu)\b/;
const READ_MORE =
  /^\W*((read|show|see|view) (more|all|the rest|(the )?full \w+)|more|continue reading|expand|mehr (lesen|anzeigen)|weiterlesen|lire la suite|voir plus|(leer|ver) más|続きを読む|展开|阅读全文)\W*$/i;
const MAX_TABS = 30;
const MAX_LABEL_SIZE = 80;

/** Whether an element is hidden in a way that a control could undo. */
type HiddenTest = (element: Element) => boolean;

/** Each tab's panel, with the control that shows it. */
export type Tabs = Map<Element, Element>;

function isTab({ attrs }: Element): boolean {
  return /^(tab|pill|list)$/.test(attrs["data-bs-toggle"] ?? attrs["data-toggle"] ?? attrs.role ?? "");
}

function targetsOf({ attrs }: Element): string[] | undefined {
  return (attrs["aria-controls"] ?? attrs["data-bs-target"] ?? attrs["data-target"] ?? attrs.href)?.split(
    /[\s#]+/,
  );
}

/** Whether an element is something to press that does not lead to another page. */
function isControl(element: Element): boolean {
  const { tag, attrs, size } = element;
  if (size === 0 || size > MAX_LABEL_SIZE) return false;
  if (tag === "a") return /^(#|javascript:|$)/.test(attrs.href ?? "");
  return (
    tag === "button" ||
    tag === "label" ||
    attrs.role === "button" ||
    attrs.onclick !== undefined ||
    attrs["data-tab"] !== undefined ||
    (tag === "li" && element.linked === 0 && TAB_NAME.test(namesOf(element.parent ?? element))) ||
    isTab(element)
  );
}

/** The panels of a row of tabs, by position: as many alike elements, after the row or in what follows it. */
function panelsAfter(last: Element, count: number): Element[] | undefined {
  for (let at: Element | undefined = last, level = 0; at && level < 4; at = at.parent, level++) {
    const after = nodesAfter(at).filter((node): node is Element => isElement(node) && node.size > 0);
    const first = after[0];
    if (!first) continue;
    const inner = childElements(first).filter(({ size }) => size > 0);
    const alike = (row: Element[]): Element[] => {
      const end = row.findIndex(({ tag }) => tag !== row[0]?.tag);
      return end < 0 ? row : row.slice(0, end);
    };
    return [alike(after), alike(inner)].find((row) => row.length === count);
  }
  return undefined;
}

/** Pairs tabs with their panels: by id where the markup says, and else by position. */
export function findTabs(elements: Element[], isHidden: HiddenTest): Tabs {
  const tabs: Tabs = new Map();
  const rows = new Map<Element, Element[]>();
  let ids: Map<string | undefined, Element> | undefined;
  const byId = (id: string): Element | undefined => {
    ids ??= new Map(elements.map((element) => [element.attrs.id, element]));
    return id ? ids.get(id) : undefined;
  };
  for (const element of elements) {
    const { attrs, parent } = element;
    const label = attrs.role === "tabpanel" && byId(attrs["aria-labelledby"] ?? "");
    if (label && isControl(label)) tabs.set(element, label);
    if (!parent || !isControl(element)) continue;
    const panel = isTab(element) && targetsOf(element)?.map(byId).find(Boolean);
    if (panel) tabs.set(panel, element);
    const item = parent.tag === "li" && parent.size === element.size ? parent : element;
    const row = item.parent && (rows.get(item.parent) ?? rows.set(item.parent, []).get(item.parent));
    if (row && !panel && row.at(-1) !== item) row.push(item);
  }
  for (const [list, controls] of rows) {
    const last = controls.length > 1 && controls.length <= MAX_TABS && controls.at(-1);
    const panels = last && panelsAfter(last, controls.length);
    // An app often renders the panel of the selected tab only.
    const selected = controls.find(({ attrs }) => attrs["aria-selected"] === "true");
    const only = !panels && selected && nextElement(list);
    if (only && only.attrs.role === "tabpanel" && !tabs.has(only)) tabs.set(only, selected);
    if (!panels || OVERLAY_NAME.test(namesOf(list))) continue;
    const names = [list, list.parent, panels[0]]
      .map((one) => one && `${namesOf(one)} ${one.attrs.role}`)
      .join(" ");
    if (!TAB_NAME.test(names) && panels.filter(isHidden).length !== panels.length - 1) continue;
    controls.forEach((control, index) => {
      const panel = panels[index];
      if (panel && !tabs.has(panel)) tabs.set(panel, control);
    });
  }
  return tabs;
}

/** Moves each tab's label to the start of its panel, so that a reader can tell the panels apart. */
export function labelTabs(root: Element, tabs: Tabs): void {
  if (tabs.size === 0) return;
  const shown = new Set(findAll(root, ({ size }) => size > 0));
  const moved = new Set<Element>();
  for (const [panel, control] of tabs) {
    if (!shown.has(panel) || !shown.has(control) || control.size > MAX_LABEL_SIZE) continue;
    if (/^h\d$/.test(control.parent?.tag ?? "") || /^h\d$/.test(control.tag)) continue;
    moved.add(control);
    const label = textOf(control).trim();
    const heading = find(panel, ({ size, children }) => size > 0 && !children.some(isElement));
    if (heading && /^h\d$/.test(heading.tag) && textOf(heading).trim() === label) continue;
    const content = panel.tag === "pre" ? [setChildren({ ...panel }, panel.children)] : panel.children;
    if (panel.tag === "pre") panel.tag = "div";
    setChildren(panel, [setChildren(createElement("p"), [createElement("strong", [label])]), ...content]);
  }
  prune(root, (element) => moved.has(element));
}

/** Whether a "Read more" control stands next to an element, or next to the paragraph that it ends. */
export function hasReadMoreControl(element: Element): boolean {
  const siblings = element.parent?.children ?? [];
  const before =
    siblings.length <= 400 ? siblings.slice(0, siblings.indexOf(element)).findLast(isElement) : undefined;
  const isReadMore = (one: Element): boolean => isControl(one) && READ_MORE.test(textOf(one));
  return (
    !OVERLAY_NAME.test(namesOf(element)) &&
    element.linked < element.size / 2 &&
    [before, nextElement(element) ?? nextElement(element.parent)].some(
      (other) => other && other.size <= MAX_LABEL_SIZE && (isReadMore(other) || find(other, isReadMore)),
    )
  );
}

/** Whether an element follows a question in a row of such pairs, which makes an accordion whatever its names. */
function isAnswer({ parent: pair }: Element): boolean {
  const asks = (element: Element): boolean => {
    const [question, answer, more] = element.children.length < 9 ? childElements(element) : [];
    return Boolean(question && answer && !more && question.size < 150 && /[?？]\s*$/.test(textOf(question)));
  };
  const row = pair && asks(pair) ? (pair.parent?.children.slice(0, 20) ?? []) : [];
  return row.filter(isElement).filter(asks).length > 2;
}

/** Gives a test for the panels that their attributes or names show to be tabs or collapsed sections. */
export function panelTest(elements: Element[]): (element: Element) => boolean {
  const controlled = new Set<Element | string | undefined>();
  for (const element of elements) {
    const { attrs } = element;
    const toggles = isTab(element) || (attrs["data-bs-toggle"] ?? attrs["data-toggle"]) === "collapse";
    if (!toggles && (attrs["aria-expanded"] === undefined || attrs["aria-haspopup"])) continue;
    for (const target of targetsOf(element) ?? [nextElement(element) ?? nextElement(element.parent)])
      controlled.add(target);
  }
  return (element) => {
    const { tag, attrs, parent } = element;
    if (attrs.role === "tabpanel" || attrs.hidden === "until-found") return true;
    if (OVERLAY_NAME.test(`${namesOf(element)} ${attrs.role}`)) return false;
    return (
      controlled.has(element) ||
      (Boolean(attrs.id) && controlled.has(attrs.id)) ||
      /^(closed|inactive)$/.test(attrs["data-state"] ?? "") ||
      PANEL_NAME.test(namesOf(element)) ||
      isAnswer(element) ||
      (tag !== "p" && tag !== "span" && PANEL_GROUP_NAME.test(namesOf(parent ?? element)))
    );
  };
}
