import { type Element, findOutermost, isElement, type Node, setChildren } from "./tree.js";

/** Gives the host of each declarative shadow root that root as its content, with its own children in the slots. */
export function fillSlots(elements: Element[]): void {
  // Inner hosts come first, so that their slots are gone when an outer root is searched for its own.
  for (const root of elements
    .filter(({ tag, attrs }) => tag === "template" && attrs.shadowrootmode)
    .reverse()) {
    const host = root.parent;
    if (!host?.children.includes(root)) continue;
    const assigned = new Map<string, Node[]>();
    for (const child of host.children) {
      const name = (isElement(child) && child.attrs.slot) || "";
      if (child !== root) (assigned.get(name) ?? assigned.set(name, []).get(name))?.push(child);
    }
    for (const slot of findOutermost(root, ({ tag }) => tag === "slot")) {
      const nodes = assigned.get(slot.attrs.name ?? "") ?? [];
      assigned.delete(slot.attrs.name ?? "");
      if (nodes.some((node) => isElement(node) || node.trim())) setChildren(slot, nodes);
      slot.tag = "span";
    }
    setChildren(host, root.children);
  }
}
