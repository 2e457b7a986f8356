/** Reads nodes through their prototypes, because a form's fields shadow its properties by name. */
export interface Dom {
  childrenOf(node: Node): Node[];
  documentOf(node: Node): Document | null;
  nameOf(element: Element): string;
  /** An open root, or a closed one that the driver has made known to this world. */
  shadowOf(element: Element): ShadowRoot | null;
  attribute(element: Element | null, name: string): string;
  /** By node type, because the nodes of a frame are not instances of this window's classes. */
  isText(node: Node): node is Text;
  isElement(node: Node): node is Element;
}

/** Runs in the page, so it uses nothing outside itself. */
export function createDom(): Dom {
  const getter = <T, K extends keyof T>(prototype: T, name: K): ((node: T) => T[K]) =>
    Function.prototype.call.bind(Object.getOwnPropertyDescriptor(prototype, name)?.get as () => T[K]);
  const typeOf = getter(Node.prototype, "nodeType");
  const firstOf = getter(Node.prototype, "firstChild");
  const nextOf = getter(Node.prototype, "nextSibling");
  const openRootOf = getter(Element.prototype, "shadowRoot");
  const closedRoots: Pick<WeakMap<Element, ShadowRoot>, "get"> | undefined = Reflect.get(
    globalThis,
    Symbol.for("searchwright.closedRoots"),
  );
  const { getAttribute } = Element.prototype;
  const { TEXT_NODE, ELEMENT_NODE } = Node;
  return {
    childrenOf(node) {
      const children: Node[] = [];
      for (let child = firstOf(node); child; child = nextOf(child)) children.push(child);
      return children;
    },
    documentOf: getter(Node.prototype, "ownerDocument"),
    nameOf: getter(Element.prototype, "localName"),
    shadowOf: (element) => openRootOf(element) ?? closedRoots?.get(element) ?? null,
    attribute: (element, name) => (element && getAttribute.call(element, name)) ?? "",
    isText: (node): node is Text => typeOf(node) === TEXT_NODE,
    isElement: (node): node is Element => typeOf(node) === ELEMENT_NODE,
  };
}
