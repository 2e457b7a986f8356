import type { Element } from "domhandler";
import { textContent } from "domutils";
import { shifted } from "../markdown/marked-text.js";
import { attribute, childNamed, escapeMarkup, localName, parentOf, visitXml, type XmlRules } from "../xml.js";
import { cascade, Styles, type TextStyle } from "./styles.js";
import { shownIn } from "./symbols.js";

const SCRIPTS: Record<string, TextStyle["script"]> = {
  superscript: "sup",
  subscript: "sub",
  baseline: "baseline",
};

function childValue(parent: Element | undefined, name: string): string | undefined {
  return attribute(childNamed(parent, name), "val");
}

function flag(properties: Element | undefined, name: string): boolean | undefined {
  const element = childNamed(properties, name);
  return element && !/^(0|false|off)$/.test(attribute(element, "val") ?? "");
}

const WHITE = /^(f[89a-f]){3}$/i;
/** A page colour, or a picture or shape that text can lie on. */
const BACKDROP = /<(\w+:)?(background|anchor|pict|txbxContent)[\s>]/;

/** Whether a part of a Word file can put something other than white paper behind a text. */
export function hasBackdrop(xml: string): boolean {
  return BACKDROP.test(xml);
}

function isShaded(properties: Element | undefined): boolean {
  const shading = childNamed(properties, "shd");
  const fill = attribute(shading, "fill") ?? "auto";
  return (
    (fill !== "auto" && !WHITE.test(fill)) ||
    !/^(clear|nil)$/.test(attribute(shading, "val") ?? "nil") ||
    !/^(none|white)$/.test(childValue(properties, "highlight") ?? "none")
  );
}

function ancestorNamed(element: Element | undefined, name: string): Element | undefined {
  let outer = parentOf(element);
  while (outer && localName(outer.name) !== name) outer = parentOf(outer);
  return outer;
}

/** The properties of a run or of a cell's font. PowerPoint gives a shift of the baseline, and the others a name. */
export function styleOf(properties: Element | undefined): TextStyle {
  const shift = Number.parseFloat(attribute(properties, "baseline") ?? "");
  const direction = shift > 0 ? "sup" : "sub";
  const color = childValue(properties, "color");
  return {
    isWhite: color === undefined ? undefined : WHITE.test(color),
    isShaded: isShaded(properties),
    script: shift ? direction : SCRIPTS[childValue(properties, "vertAlign") ?? ""],
    isHidden: flag(properties, "vanish"),
    isStruck: flag(properties, "strike"),
  };
}

/** Word can raise or lower a run by a distance. It also aligns whole lines that way, so only a short number counts. */
function scriptByPosition(run: Element | undefined): TextStyle["script"] {
  const halfPoints = Number(childValue(propertiesOf(run, "rPr"), "position"));
  if (!run || run.children.length > 10 || !(Math.abs(halfPoints) >= 4)) return undefined;
  if (!/^[-−+]?\d{1,3}$/.test(textContent(run).trim())) return undefined;
  return halfPoints > 0 ? "sup" : "sub";
}

/** The styles in Word's `styles.xml`. */
export function wordStyles(xml: string): Styles {
  const styles = new Styles();
  visitXml(xml, {
    style: (style) =>
      styles.define(
        attribute(style, "styleId"),
        cascade(styleOf(childNamed(style, "rPr")), { isShaded: isShaded(childNamed(style, "pPr")) }),
        childValue(style, "basedOn"),
      ),
  });
  return styles;
}

/**
 * Rules for Word and PowerPoint that remove hidden runs, and mark raised and lowered text. `isOnPaper` says that
 * only shading can lie behind a text, so that white text without it is hidden too.
 */
export function runRules(styles: Styles, isOnPaper: boolean): XmlRules {
  const styleOfRun = (run: Element | undefined): TextStyle => {
    const properties = propertiesOf(run, "rPr");
    const named = cascade(
      styles.get(childValue(properties, "rStyle")),
      styles.get(childValue(paragraphPropertiesOf(run), "pStyle")),
    );
    return cascade(styleOf(properties), cascade({ script: scriptByPosition(run) }, named));
  };
  const isHidden = (run: Element): boolean => {
    const style = styleOfRun(run);
    if (style.isHidden) return true;
    if (!isOnPaper || !style.isWhite || style.isShaded || styles.get("Normal").isShaded) return false;
    // A table's style can shade its cells.
    return !isShaded(paragraphPropertiesOf(run)) && !ancestorNamed(run, "tc");
  };
  /** A text element in place of `element`, which is part of a run. */
  const asText = (element: Element, text: string): string => {
    const name = element.name.replace(/\w+$/, "t");
    const { script } = styleOfRun(parentOf(element));
    return `<${name} xml:space="preserve">${escapeMarkup(shifted(text, script))}</${name}>`;
  };
  return {
    r: (run) => (isHidden(run) ? "" : undefined),
    t: (element) => {
      const run = parentOf(element);
      const stored = textContent(element);
      const text = shownIn(attribute(childNamed(propertiesOf(run, "rPr"), "rFonts"), "ascii"), stored);
      const { script = "baseline" } = styleOfRun(run);
      return script === "baseline" && text === stored ? undefined : asText(element, text);
    },
    // anydoc drops the following, so that 10‑12 would read as 1012.
    noBreakHyphen: (element) => asText(element, "-"),
    sym: (element) => {
      const code = Number.parseInt(attribute(element, "char") ?? "", 16);
      if (!(code >= 0x20 && code < 0xfdd0)) return undefined;
      return asText(element, shownIn(attribute(element, "font"), String.fromCharCode(code)));
    },
    ruby: (element) => {
      const [base = "", reading] = ["rubyBase", "rt"].map((name) =>
        textContent(childNamed(element, name) ?? []).trim(),
      );
      return asText(element, reading ? `${base}(${reading})` : base);
    },
  };
}

/** The properties of a paragraph or a run are its first child. Searching all children for each would take quadratic time. */
function propertiesOf(element: Element | undefined, name: "pPr" | "rPr"): Element | undefined {
  const first = element?.children.find((child) => "attribs" in child);
  return first && localName(first.name) === name ? first : undefined;
}

function paragraphPropertiesOf(run: Element | undefined): Element | undefined {
  // A link or a tracked insertion lies between a run and its paragraph.
  return propertiesOf(ancestorNamed(run, "p"), "pPr");
}
