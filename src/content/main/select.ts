import { measure } from "../html/measure.js";
import {
  clone,
  closest,
  type Element,
  find,
  findAll,
  isElement,
  prune,
  walk,
  withAncestors,
} from "../html/tree.js";
import type { ParsedHtml } from "../page.js";
import { isArticleTrimming, isComments, isSitePart } from "./boilerplate.js";
import { threadOf } from "./thread.js";

function coreOf(root: Element): Element {
  let best = { element: root, score: 0 };
  const visit = (element: Element, trust: number): number => {
    let own = element.prose;
    let nested = 0;
    for (const child of element.children) {
      if (!isElement(child) || child.prose === 0) continue;
      own -= child.prose;
      const isAside = isSitePart(child) || isComments(child);
      const near = visit(child, isAside ? trust * 0.25 : trust);
      if (!isAside) nested += near;
    }
    const score = (own + nested) * trust * (1 - element.linked / (element.size || 1));
    if (score > best.score) best = { element, score };
    return own + nested * 0.5;
  };
  visit(root, 1);
  return best.element;
}

/** The elements that hold a page's main content. */
export function mainContent(page: ParsedHtml, title: string): Element[] {
  const thread = threadOf(page);
  if (thread) return thread;
  const root = clone(page.visible);
  const core = coreOf(root);
  const main = find(root, ({ tag, attrs }) => tag === "main" || attrs.role === "main");
  const kept = withAncestors(main ? [core, main] : [core]);
  const code = new Set<Element>();
  for (const pre of findAll(root, ({ tag }) => tag === "pre" || tag === "code"))
    walk(pre, (inner) => code.add(inner));
  prune(
    root,
    (element) => !kept.has(element) && !code.has(element) && (isSitePart(element) || isComments(element)),
  );
  measure(root);
  const isArticle = core.prose > root.prose * 0.5;
  let container = core;
  closest(core, (outer) => {
    if (outer.prose > container.prose * 1.25) container = outer;
  });
  if (isArticle)
    prune(
      container,
      (element) => !kept.has(element) && element.prose < container.prose * 0.3 && isArticleTrimming(element),
    );
  return [container];
}
