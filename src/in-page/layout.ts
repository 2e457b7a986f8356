import type { Layout } from "../core/page.js";
import type { Dom } from "./dom.js";

/** An element whose layout is being read. `layout` can gain facts until the next text has been read. */
export interface Box {
  layout: Layout;
  style: CSSStyleDeclaration;
  /** Text before it, inside it and after it is on different lines of the output. */
  isBlock: boolean;
  isInline: boolean;
  /** Its children stand side by side, as in a flex row. */
  isRow: boolean;
  isCode: boolean;
  whiteSpace: Layout["whiteSpace"];
}

/** Reads the layout of a page's visible elements and texts, which must be given in document order. */
export interface LayoutReader {
  open(element: Element, style: CSSStyleDeclaration, children: Node[], parent: Box | undefined): Box;
  /** `hasGeometry` is false where the browser has not laid the text out, as in a closed tab. */
  text(node: Text, parent: Box, hasGeometry: boolean): void;
  close(box: Box): void;
  lineBreak(): void;
}

/** Runs in the page, so it uses nothing outside itself. */
export function createLayoutReader({ isText, nameOf, attribute }: Dom): LayoutReader {
  const BLOCK_TAGS = new Set(
    `address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav noscript ol p pre search
    section summary table tbody td tfoot th thead tr ul xmp`.split(/\s+/),
  );
  const MONOSPACE = /mono|courier|consol|menlo|\bcode\b/i;
  /** The most characters in a label, price or cell that is set beside others on one line. */
  const SHORT_TEXT = 40;

  /** The last text on the current line, and what has come since. */
  let previous: Text | undefined;
  let boundary: { box: Box; side: "before" | "after" } | undefined;
  let hasSpace = false;
  let crossesBox = false;
  const range = document.createRange();

  const isShortText = (children: Node[]): boolean => {
    const only = children.length === 1 ? children[0] : undefined;
    const texts = only && !isText(only) && only.firstChild === only.lastChild ? [only.firstChild] : children;
    return (
      texts.length < 4 && texts.every((node) => node && isText(node) && node.data.trim().length <= SHORT_TEXT)
    );
  };

  const whiteSpaceOf = (style: CSSStyleDeclaration): NonNullable<Layout["whiteSpace"]> => {
    // The longhand is much quicker to read, and settles nearly every element.
    if (style.whiteSpaceCollapse === "collapse") return "normal";
    const { whiteSpace } = style;
    if (whiteSpace !== "pre-line" && MONOSPACE.test(style.fontFamily)) return "code";
    return whiteSpace === "pre" ? "pre" : "lines";
  };

  const columnsOf = (style: CSSStyleDeclaration, display: string, parent?: Box): Layout["columns"] => {
    if (display.endsWith("flex")) return style.flexDirection.startsWith("row") ? "all" : undefined;
    if (!display.endsWith("grid")) return display === "contents" && parent?.isRow ? "all" : undefined;
    const tracks = style.gridTemplateColumns;
    if (!tracks.includes(" ")) return undefined;
    // A grid that is not laid out gives its tracks as they were written.
    const count = /^\[|^[\d.]+px/.test(tracks)
      ? tracks.match(/px/g)?.length
      : /repeat\((\d+)/.exec(tracks)?.[1];
    return count && style.gridAutoFlow === "row" ? String(count) : "all";
  };

  /** Whether a box is the first of three or more that floats or `inline-block` set side by side. */
  const leadsRow = (element: Element, style: CSSStyleDeclaration): boolean =>
    !element.previousElementSibling &&
    Boolean(element.nextElementSibling?.nextElementSibling) &&
    (style.float === "left" || style.display === "inline-block");

  /** A font can raise or lower digits by itself, with glyphs that have the usual box. */
  const scriptOf = (style: CSSStyleDeclaration, children: Node[]): Layout["script"] => {
    const only = children.length === 1 ? children[0] : undefined;
    const isShort = only && isText(only) && /^\W?\d{1,3}$/.test(only.data);
    const place =
      style.verticalAlign + (isShort ? ` ${style.fontVariantPosition} ${style.fontFeatureSettings}` : "");
    return /super|"sups"(?! 0)/.test(place) ? "sup" : /\bsub\b|"subs"(?! 0)/.test(place) ? "sub" : undefined;
  };

  const fieldValue = (field: HTMLInputElement): string | undefined => {
    if (field.type === "checkbox" || field.type === "radio") return field.checked ? "checked" : "";
    const isSecret =
      field.type === "password" || /cc-|one-time|password/.test(attribute(field, "autocomplete"));
    if (isSecret) return "";
    return "selectedOptions" in field
      ? [...(field.selectedOptions as HTMLCollectionOf<HTMLOptionElement>)]
          .map(({ label }) => label)
          .join(", ")
      : field.value;
  };

  const open: LayoutReader["open"] = (element, style, children, parent) => {
    const name = nameOf(element);
    const { display } = style;
    const layout: Layout = {};
    const isBlockTag = BLOCK_TAGS.has(name);
    const isInline = display === "inline";
    const inCode = parent?.isCode ?? false;
    let isBlock = isBlockTag;
    if (display !== "none" && display !== "contents") {
      const startsLine = !parent?.isRow && !/^(inline|table-cell|ruby|math)/.test(display);
      if (name === "div" && !startsLine) isBlock = !(isInline || inCode || isShortText(children));
      else if (!isBlockTag && startsLine)
        isBlock = style.float === "none" && !/absolute|fixed/.test(style.position);
      if (isBlock !== isBlockTag) layout.display = isBlock ? "block" : "inline";
      if (display === "table-row" && name !== "tr" && !inCode) layout.display = "row";
      if (display === "table-cell" && parent?.layout.display === "row") layout.display = "cell";
    }
    const columns = columnsOf(style, display, parent);
    const isRow = columns !== undefined;
    if (isRow && children.length > 2 && element.childElementCount > 2) layout.columns = columns;
    if (parent && Number(parent.layout.columns) > 1) {
      const place = `${style.gridColumn};${style.gridRow}`;
      const span =
        place === "1 / -1;auto"
          ? parent.layout.columns
          : /^(?:auto \/ )?span (\d+)(?: \/ span \d+)?;auto$/.exec(place)?.[1];
      if (span) layout.span = span;
      // A child that spans rows or names its place leaves the places of the others unknown.
      else if (!isRow && place !== "auto;auto") delete parent.layout.columns;
    } else if (parent && !parent.isRow && name === "div" && leadsRow(element, style))
      parent.layout.columns = "all";
    if (name === "span" && layout.display === "block" && parent?.isBlock === false && !inCode) {
      if (style.borderTopWidth !== "0px") layout.rule = "above";
      else if (style.borderBottomWidth !== "0px") layout.rule = "below";
    }

    let whiteSpace = parent?.whiteSpace ?? "normal";
    if (inCode) {
      const first = children[0];
      const isNumber = first && isText(first) && /^\s*\d+[\s.:|]*$/.test(first.data);
      if (isNumber && style.userSelect === "none") layout.select = "none";
    } else if (children.length > 0) {
      if (!isInline || children.some((child) => isText(child) && child.data.includes("\n"))) {
        whiteSpace = whiteSpaceOf(style);
        if (whiteSpace !== (parent?.whiteSpace ?? "normal") && name !== "pre") layout.whiteSpace = whiteSpace;
      }
      if (style.textDecorationLine.includes("line-through")) layout.decoration = "strike";
      const script = !isBlock && scriptOf(style, children);
      if (script) layout.script = script;
    }
    if (name === "li") {
      const type = display === "list-item" || display === "none" ? style.listStyleType : "none";
      const isOrdered = element.parentElement?.localName === "ol";
      if (isOrdered || !/^(disc|circle|square|none)$/.test(type)) layout.listStyle = type;
    } else if (name === "input" || name === "select" || name === "textarea") {
      layout.value = fieldValue(element as HTMLInputElement);
    }

    const isCode = inCode || name === "pre" || (whiteSpace === "code" && isBlock);
    // A ruby reading stands above the line, so its place says nothing about gaps.
    const box = { layout, style, isBlock: isBlock || name === "rt", isInline, isRow, isCode, whiteSpace };
    cross(box, "before");
    return box;
  };

  const cross = (box: Box, side: "before" | "after"): void => {
    if (box.isBlock) previous = undefined;
    if (!previous) return;
    boundary = { box, side };
    crossesBox ||= !box.isInline;
  };

  const characterBox = (node: Text, offset: number): DOMRect => {
    range.setStart(node, offset);
    range.setEnd(node, offset + 1);
    return range.getBoundingClientRect();
  };

  /** Compares the characters on either side of a tag, and records a gap or a raised or lowered text. */
  const compare = (left: Text, right: Text, parent: Box, hasGeometry: boolean): void => {
    if (!boundary) return;
    const { box, side } = boundary;
    const [before, after] = [left.data, right.data];
    const touches = !hasSpace && !/\s/.test(`${before.at(-1)}${after[0]}`);
    if (!touches && !(/^\s*\d\d\s*$/.test(after) && /\d\s*$/.test(before.slice(-100)))) return;
    // `12` and `.305` are two numbers if they stand well apart.
    const mayBeDecimals = hasGeometry && /^[.,]\d/.test(after) && /\d/.test(before.at(-1) ?? "");
    if ((/^[.,;:!?)\]’”]/.test(after) && !mayBeDecimals) || /[([‘“]/.test(before.at(-1) ?? "")) return;
    const isDropCap = before.length < 4 && /^\W*\p{Lu}$/u.test(before) && /^(\p{Ll}|\p{L}.{3})/su.test(after);
    if (isDropCap && !/^\p{Lu}\p{Ll}/u.test(after)) return;
    let isApart = crossesBox && !mayBeDecimals;
    if (hasGeometry) {
      const a = characterBox(left, before.trimEnd().length - 1);
      const b = characterBox(right, after.search(/\S/));
      if (b.top < a.bottom - 1 && b.bottom > a.top + 1) {
        const distance = Math.max(b.left - a.right, a.left - b.right) / a.height;
        // Word shifts a number without making it smaller.
        const mayBeScript =
          b.height < a.height * 0.95 ||
          (/^[-−+]?\d{1,3}$/.test(after) && parent.isInline && parent.style.position === "relative");
        if (side === "before" && distance < 0.5 && mayBeScript && after.trim().length <= 8) {
          if ((a.top + a.bottom - b.top - b.bottom) / 2 > a.height * 0.1) parent.layout.script ??= "sup";
          else if (b.bottom - a.bottom > a.height * 0.08) parent.layout.script ??= "sub";
        }
        // Inline code and highlights have some padding, also in the middle of a word.
        const isWord = !crossesBox && /\p{L}\p{Ll}/u.test(`${before.at(-1)}${after[0]}`);
        isApart = distance > (isWord || mayBeDecimals ? 0.4 : 0.15) && !parent.layout.script;
      }
    } else
      isApart ||= Number.parseFloat(side === "before" ? box.style.marginLeft : box.style.marginRight) >= 3;
    if (isApart && touches) box.layout.gap = box.layout.gap ? "both" : side;
  };

  return {
    open,
    close: (box) => cross(box, "after"),
    lineBreak() {
      previous = undefined;
    },
    text(node, parent, hasGeometry) {
      if (parent.isCode) return;
      if (!/\S/.test(node.data)) {
        hasSpace ||= node.data !== "";
        return;
      }
      if (previous) compare(previous, node, parent, hasGeometry);
      previous = node;
      boundary = undefined;
      hasSpace = crossesBox = false;
    },
  };
}
