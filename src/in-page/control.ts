/** A position in the viewport, in whole CSS pixels. */
export type Point = { x: number; y: number };

/** Where a real click would hit a control; "clicked" when none could, so that it was clicked by script. */
export type ControlAim = Point | "clicked" | "missing";

interface AimOptions {
  selector: string;
  /** Always click by script. */
  byScript?: boolean;
  /** An earlier answer, which is kept if it still hits the control. */
  last?: Point;
}

/**
 * Finds a point on the first match of `selector`, scrolling only if it must, and makes the control open in this
 * tab. It runs in the page, so it uses nothing outside itself.
 */
export function aimAtControl({ selector, byScript, last }: AimOptions): ControlAim {
  const control = document.querySelector(selector);
  if (!control) return "missing";
  const hits = ({ x, y }: Point): boolean => control.contains(document.elementFromPoint(x, y));
  if (last && hits(last)) return last;

  const opener = control.closest("a[target],form[target]");
  if (opener && !/^(_self|_top|_parent|)$/i.test(opener.getAttribute("target") || "")) {
    if (opener instanceof HTMLAnchorElement) {
      const followHere = (event: Event): void => {
        if (event.defaultPrevented) return;
        event.preventDefault();
        location.assign(opener.href);
      };
      opener.addEventListener("click", followHere, { once: true });
    } else {
      // Only its attribute decides where a form's response opens.
      opener.removeAttribute("target");
    }
  }

  const pickPoint = (): Point | undefined => {
    const box = control.getClientRects()[0];
    if (!box || byScript) return undefined;
    const x = Math.round(box.left + box.width * (0.35 + Math.random() * 0.3));
    const y = Math.round(box.top + box.height * (0.35 + Math.random() * 0.3));
    return hits({ x, y }) ? { x, y } : undefined;
  };
  let point = pickPoint();
  if (!point) {
    control.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    point = pickPoint();
  }
  if (point) return point;
  control.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, view: window }));
  return "clicked";
}
