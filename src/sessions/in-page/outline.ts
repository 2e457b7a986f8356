/** A run of text, a heading, an image, a control or a frame. */
export interface OutlineItem {
  role: string;
  name: string;
  /** Controls and frames have one. It stays the same for as long as the document does. */
  id?: number;
  states?: string[];
  value?: string;
  options?: string[];
}

export interface DocumentOutline {
  /** A random id, which changes at each navigation. */
  document: string;
  items: OutlineItem[];
}

/** What a document remembers between calls. It is kept in Playwright's isolated world, which the page cannot read. */
interface Memory {
  document: string;
  count: number;
  ids: WeakMap<Element, number>;
  elements: Map<number, Element>;
  /** A "show password" button turns these into text fields. */
  passwords: WeakSet<Element>;
}

type Remembering = { searchwrightOutline?: Memory };

/** Runs in the page. The element that had `id` in the latest outline, if it is still there. */
export function recall({ document, id }: { document: string; id: number }): Element | undefined {
  const memory = (globalThis as Remembering).searchwrightOutline;
  const element = memory?.document === document ? memory.elements.get(id) : undefined;
  return element?.isConnected ? element : undefined;
}

/**
 * Runs in the page, and gives a `DocumentOutline` as JSON, which CDP transfers far faster than objects. It cuts no
 * text, since redaction has to come first, and a password field's value never leaves it.
 */
export function outlineDocument({ token, maxChars }: { token: string; maxChars: number }): string {
  const scope = globalThis as Remembering;
  scope.searchwrightOutline ??= {
    document: token,
    count: 0,
    ids: new WeakMap(),
    elements: new Map(),
    passwords: new WeakSet(),
  };
  const memory = scope.searchwrightOutline;
  memory.elements.clear();

  const NAMED_BY_CONTENT =
    /^(button|link|checkbox|radio|switch|tab|option|treeitem|menuitem(checkbox|radio)?|clickable)$/;
  const HOLDS_VALUE = /^(textbox|searchbox|combobox|listbox|slider|spinbutton)$/;
  const UNREAD = /^(script|style|noscript|template|head|datalist|title|desc|defs)$/;
  const LEAF = /^(input|textarea|select|iframe|frame|img|video|audio)$/;
  const INPUT_ROLES = new Map([
    ...["button", "submit", "reset", "image", "file"].map((type) => [type, "button"] as const),
    ["checkbox", "checkbox"],
    ["radio", "radio"],
    ["range", "slider"],
    ["number", "spinbutton"],
    ["search", "searchbox"],
  ]);
  /** A clickable area with more text than this is a container, whose text is listed under it. */
  const NAME_CHARS = 150;
  /** A placeholder for a cell border. Trimming a literal "|" could cut a password and defeat its redaction. */
  const CELL = "\uffff";

  const items: OutlineItem[] = [];
  let run = "";
  let size = 0;

  const tidy = (text: string | null | undefined): string => (text ?? "").replace(/\s+/g, " ").trim();

  function add(item: OutlineItem): void {
    size += item.name.length + (item.value?.length ?? 0) + 20;
    items.push(item);
  }

  function endRun(): void {
    const name = tidy(run)
      .replace(/^(\uffff ?)+|( ?\uffff)+$/g, "")
      .replaceAll(CELL, "|");
    if (name) add({ role: "text", name });
    run = "";
  }

  /** Never calls a method of a form: a field such as `<input name="matches">` shadows it (DOM clobbering). */
  const isForm = (element: Element): boolean => element instanceof HTMLFormElement;

  function childrenOf(element: Element): Iterable<Node> {
    if (isForm(element)) return Reflect.get(Node.prototype, "childNodes", element);
    if (element instanceof HTMLDetailsElement && !element.open)
      return element.querySelectorAll(":scope>summary");
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length > 0 ? assigned : (element.shadowRoot ?? element).childNodes;
  }

  function styleIfShown(element: Element): CSSStyleDeclaration | undefined {
    if (element instanceof HTMLInputElement && element.type === "password") memory.passwords.add(element);
    const style = getComputedStyle(element);
    if (isForm(element)) return style.display === "none" ? undefined : style;
    if (UNREAD.test(element.localName)) return undefined;
    return element.checkVisibility() || style.display === "contents" ? style : undefined;
  }

  /** The text that an element shows, without that of the fields in it. */
  function contentOf(element: Element): string {
    let text = "";
    for (const child of childrenOf(element)) {
      if (child instanceof Text) text += child.data;
      if (!(child instanceof Element)) continue;
      const style = styleIfShown(child);
      if (style?.visibility !== "visible" || (LEAF.test(child.localName) && child.localName !== "img"))
        continue;
      const label = isForm(child) ? null : (child.getAttribute("aria-label") ?? child.getAttribute("alt"));
      const inner = label ?? (child.localName === "svg" ? child.textContent : contentOf(child));
      text += style.display === "inline" && label === null && child.localName !== "br" ? inner : ` ${inner} `;
    }
    return text;
  }

  function nameOf(element: Element, role: string): string {
    const attribute = (name: string): string => tidy(element.getAttribute(name));
    const textOf = (sources: (Element | null)[]): string =>
      tidy(
        sources.map((source) => (source && !LEAF.test(source.localName) ? contentOf(source) : "")).join(" "),
      );
    const root = element.getRootNode() as Document;
    const labelledBy = attribute("aria-labelledby").split(" ").filter(Boolean);
    const isButton = element instanceof HTMLInputElement && role === "button" && element.type !== "file";
    return (
      textOf(labelledBy.map((id) => root.getElementById(id))) ||
      attribute("aria-label") ||
      textOf([...((element as HTMLInputElement).labels ?? [])]) ||
      (isButton && !isSecret(element) ? attribute("value") || attribute("alt") || element.type : "") ||
      (NAMED_BY_CONTENT.test(role) ? tidy(contentOf(element)) : "") ||
      attribute("alt") ||
      attribute("title") ||
      attribute("placeholder") ||
      attribute("name")
    );
  }

  function roleOf(element: Element): string | undefined {
    const [given = ""] = tidy(element.getAttribute("role")).split(" ");
    if (NAMED_BY_CONTENT.test(given) || HOLDS_VALUE.test(given)) return given;
    if (element instanceof HTMLInputElement) return INPUT_ROLES.get(element.type) ?? "textbox";
    if (element instanceof HTMLSelectElement)
      return element.multiple || element.size > 1 ? "listbox" : "combobox";
    if (element.localName === "a" && element.hasAttribute("href")) return "link";
    if (element.localName === "button" || element.localName === "summary") return "button";
    const isEditor = (element as HTMLElement).isContentEditable && !element.parentElement?.isContentEditable;
    return element.localName === "textarea" || isEditor ? "textbox" : undefined;
  }

  function isSecret(element: Element): boolean {
    return (
      memory.passwords.has(element) ||
      /password/i.test(element.getAttribute("autocomplete") ?? "") ||
      /^(disc|circle|square)$/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"))
    );
  }

  function statesOf(element: Element): string[] {
    const aria = ["checked", "selected", "pressed", "expanded", "disabled", "invalid"];
    const states = aria.filter((state) => element.getAttribute(`aria-${state}`) === "true");
    if (element.matches(":checked")) states.push("checked");
    if (element.matches(":disabled")) states.push("disabled");
    if (element.matches("details[open]>summary")) states.push("expanded");
    if (element.matches("input[readonly],textarea[readonly]")) states.push("readonly");
    if (
      element instanceof HTMLInputElement &&
      /date|time|month|week|color|file|password/.test(element.type)
    ) {
      states.push(`type=${element.type}`);
    }
    return [...new Set(states)];
  }

  function contentsOf(element: Element, role: string): Partial<OutlineItem> {
    if (element instanceof HTMLSelectElement) {
      const labels = (options: Iterable<HTMLOptionElement>): string[] =>
        [...options].map(({ label }) => tidy(label));
      return { value: labels(element.selectedOptions).join(", "), options: labels(element.options) };
    }
    if (!HOLDS_VALUE.test(role)) return {};
    const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
    const value = tidy(isField ? element.value : element.getAttribute("aria-valuenow"));
    return { value: value && isSecret(element) ? "(filled)" : value };
  }

  function idOf(element: Element): number {
    const id = memory.ids.get(element) ?? ++memory.count;
    memory.ids.set(element, id);
    memory.elements.set(id, element);
    return id;
  }

  /** Styled checkboxes hide the real one, so that only its label can be clicked. */
  function isReplacedByLabel(element: Element | null): element is HTMLInputElement {
    if (!(element instanceof HTMLInputElement) || !/^(checkbox|radio)$/.test(element.type)) return false;
    const isHidden = !element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    return (
      (isHidden || element.offsetWidth <= 1) && [...(element.labels ?? [])].some((l) => l.offsetWidth > 1)
    );
  }

  /** Lists `element` if it has a role, and returns whether that entry covers its text. */
  function list(element: Element, isClickable: boolean, isTold: boolean): boolean {
    const labelled = element instanceof HTMLLabelElement ? element.control : null;
    const control = isReplacedByLabel(labelled) ? labelled : element;
    if (labelled?.checkVisibility() && control === element) return !labelled.hasAttribute("aria-label");
    if (isReplacedByLabel(element)) return true;
    const role = roleOf(control) ?? (isClickable && !isTold ? "clickable" : undefined);
    if (role) {
      endRun();
      const name = nameOf(control, role);
      const isContainer = role === "clickable" && name.length > NAME_CHARS;
      const states = statesOf(control);
      // A heading that is all one link takes one line.
      const last = items.at(-1);
      if (isTold && last?.role === "heading" && last.name === name) {
        items.pop();
        states.push("heading");
      }
      add({ role, name: isContainer ? "" : name, id: idOf(element), states, ...contentsOf(control, role) });
      const isLabelled = element.hasAttribute("aria-label") && role === "clickable";
      return (NAMED_BY_CONTENT.test(role) && !isContainer && !isLabelled) || isSecret(control);
    }
    const tag = element.localName;
    const kind = /^i?frame$/.test(tag) ? "iframe" : /^h[1-6]$/.test(tag) ? "heading" : tag;
    const name =
      kind === "heading"
        ? tidy(contentOf(element))
        : /^(iframe|img|dialog)$/.test(kind) && nameOf(element, kind);
    if (name === false || (kind !== "iframe" && (isTold || (!name && kind !== "dialog")))) return false;
    endRun();
    add({ role: kind, name, id: kind === "iframe" ? idOf(element) : undefined });
    return kind === "heading";
  }

  function visit(element: Element, inPointer: boolean, isTold: boolean): void {
    const style = size < maxChars && styleIfShown(element);
    if (!style) return;
    const { display } = style;
    const isVisible = style.visibility === "visible";
    const isPointer = style.cursor === "pointer";
    const isClickable =
      (isPointer && !inPointer) ||
      Element.prototype.matches.call(
        element,
        "[onclick],[ondblclick],[onmouseover],[onmouseenter],[aria-haspopup],[tabindex='0']",
      );
    const isCell = display === "table-cell";
    const isBlock = !isCell && !/^(inline|contents|ruby)/.test(display);
    if (isBlock) endRun();
    else if (display !== "inline" || element.localName === "br") run += isCell ? ` ${CELL} ` : " ";
    const tells = (isVisible && !isForm(element) && list(element, isClickable, isTold)) || isTold;
    if (LEAF.test(element.localName)) return;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) visit(child, isPointer, tells);
      else if (child instanceof Text && isVisible && !tells) run += child.data;
    }
    if (isBlock) endRun();
  }

  if (document.documentElement) visit(document.documentElement, false, false);
  endRun();
  if (size >= maxChars) add({ role: "text", name: "(The rest of this very long page is left out.)" });
  return JSON.stringify({ document: memory.document, items });
}
