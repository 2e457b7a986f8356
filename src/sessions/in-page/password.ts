/** Why nothing was filled in: the page is another one now, or it shows this many password fields. */
export type FillRefusal = "moved" | "disabled" | number;

/**
 * Runs in the page's isolated world, synchronously: no navigation or script can come between its last check and the
 * filling. The value is set on the field itself, since typed keys would go wherever the page moves the focus.
 */
export function fillPassword({
  origin,
  password,
}: {
  origin: string;
  password: string;
}): FillRefusal | undefined {
  function fieldsIn(root: Document | ShadowRoot): HTMLInputElement[] {
    return [...root.querySelectorAll("*")].flatMap((element) => {
      if (element.shadowRoot) return fieldsIn(element.shadowRoot);
      if (!(element instanceof HTMLInputElement) || element.type !== "password") return [];
      const { width, height } = element.getBoundingClientRect();
      return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true })
        ? [element]
        : [];
    });
  }

  if (location.protocol !== "https:" || location.origin !== origin) return "moved";
  const before = fieldsIn(document);
  if (before.length !== 1) return before.length;
  // The page's focus handlers run now, and may change the form.
  before[0]?.focus();
  const [field, ...others] = fieldsIn(document);
  if (!field || others.length > 0) return field ? others.length + 1 : 0;
  if (field.matches(":disabled")) return "disabled";
  field.value = password;
  field.dispatchEvent(
    new InputEvent("input", { bubbles: true, composed: true, inputType: "insertReplacementText" }),
  );
  field.dispatchEvent(new Event("change", { bubbles: true }));
  return undefined;
}
