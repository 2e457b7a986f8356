import type { Element } from "domhandler";
import { textContent } from "domutils";
import { shifted } from "../markdown/marked-text.js";
import { attribute, childNamed, escapeMarkup, parentOf, visitXml, type XmlRules } from "../xml.js";
import { cascade, Styles, type TextStyle } from "./styles.js";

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

/** The properties of a run or of a cell's font. PowerPoint gives a shift of the baseline, and the others a name. */
export function styleOf(properties: Element | undefined): TextStyle {
  const shift = Number.parseFloat(attribute(properties, "baseline") ?? "");
  const direction = shift > 0 ? "sup" : "sub";
  return {
    script: shift ? direction : SCRIPTS[childValue(properties, "vertAlign") ?? ""],
    isHidden: flag(properties, "vanish"),
    isStruck: flag(properties, "strike"),
  };
}

/** The styles in Word's `styles.xml`. */
export function wordStyles(xml: string): Styles {
  const styles = new Styles();
  visitXml(xml, {
    style: (style) =>
      styles.define(
        attribute(style, "styleId"),
        styleOf(childNamed(style, "rPr")),
        childValue(style, "basedOn"),
      ),
  });
  return styles;
}

/** Rules for Word and PowerPoint that remove hidden runs, and mark raised and lowered text. */
export function runRules(styles: Styles): XmlRules {
  const styleOfRun = (run: Element | undefined): TextStyle => {
    const properties = childNamed(run, "rPr");
    const named = cascade(styles.get(childValue(properties, "rStyle")), styles.get(paragraphStyleOf(run)));
    return cascade(styleOf(properties), named);
  };
  return {
    r: (run) => (styleOfRun(run).isHidden ? "" : undefined),
    t: (text) => {
      const { script } = styleOfRun(parentOf(text));
      if (!script || script === "baseline") return undefined;
      return `<${text.name} xml:space="preserve">${escapeMarkup(shifted(textContent(text), script))}</${text.name}>`;
    },
  };
}

/** A paragraph's properties are its first child. Searching all of them for each run would take quadratic time. */
function paragraphStyleOf(run: Element | undefined): string | undefined {
  const first = parentOf(run)?.children.find((child) => "attribs" in child);
  return childValue(first, "pStyle");
}
