/** Where a real click would hit a control; "clicked" when none could, so that it was clicked by script. */
export type ControlAim = { x: number; y: number } | "clicked" | "missing";

/**
 * Brings the first match of `selector` into view, and makes it open in this tab. With `byScript` it is
 * always clicked here. It runs in the page, so it uses nothing outside itself.
 */
export function aimAtControl({ selector, byScript }: { selector: string; byScript?: boolean }): ControlAim {
  const control = document.querySelector(selector);
  if (!control) return "missing";
  control.closest("a[target],form[target]")?.removeAttribute("target");
  control.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const box = control.getClientRects()[0];
  if (box && !byScript) {
    const x = box.left + box.width * (0.35 + Math.random() * 0.3);
    const y = box.top + box.height * (0.35 + Math.random() * 0.3);
    if (control.contains(document.elementFromPoint(x, y))) return { x, y };
  }
  control.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, view: window }));
  return "clicked";
}
