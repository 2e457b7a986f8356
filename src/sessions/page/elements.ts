import type { ElementHandle, Page } from "patchright";
import { ignore } from "../../browser/lifetime.js";
import { describeValue } from "../../core/util/describe-value.js";
import { didYouMean } from "../../core/util/did-you-mean.js";
import { actionFailed, refusedScheme, staleRef } from "../failures.js";
import type { ClickOptions, Screenshot, ScreenshotOptions, TypeOptions } from "../types.js";
import type { SessionTab } from "./tab.js";

// The functions that are handed to `evaluate` here avoid `?.` and `??`, for which the CommonJS build calls helpers.

/** How long an element gets to become visible, enabled and still. */
const READY_MS = 8000;
/** The pointer approaches in several moves, and the button is held, as in a person's click. */
const BY_HAND = { steps: 6, delay: 80 };
const SCREENSHOT_PIXELS = 8000;
const REF = /^\[?(?:ref=)?((?:f\d+)?e\d+)\]?$/;

/** The timeout and signal of one Playwright action on an element. */
export type ActionLimits = { timeout: number; signal: AbortSignal };

export function actionLimits(signal: AbortSignal): ActionLimits {
  return { timeout: READY_MS, signal };
}

/** Runs `use` on the element behind a ref or, where scripts are allowed anyway, a selector. */
export async function withElement<T>(
  tab: SessionTab,
  target: string,
  allowsSelectors: boolean,
  use: (element: ElementHandle) => Promise<T>,
): Promise<T> {
  const ref = REF.exec(target.trim())?.[1];
  const element = ref ? await tab.outline.element(ref) : allowsSelectors && (await only(tab.page, target));
  if (!element) throw staleRef(target);
  return use(element).finally(() => void element.dispose().catch(ignore));
}

async function only(page: Page, selector: string): Promise<ElementHandle | undefined> {
  const locator = page.locator(selector);
  const count = await locator.count().catch(ignore);
  if (!count) return undefined;
  if (count === 1) return (await locator.elementHandle({ timeout: READY_MS })) ?? undefined;
  throw actionFailed(
    `${describeValue(selector)} matches ${count} elements. Take a snapshot, and use a ref from it.`,
  );
}

export async function clickElement(
  element: ElementHandle,
  options: ClickOptions,
  limits: ActionLimits,
): Promise<void> {
  const scheme = await element.evaluate((node) => {
    const link = (node as Element).closest("a[href]");
    return link instanceof HTMLAnchorElement && !link.hasAttribute("download") ? link.protocol : ":";
  });
  if (!/^(https?|javascript|about|):$/.test(scheme)) throw refusedScheme(scheme);
  const { button, modifiers, doubleClick } = options;
  await element.click({
    ...limits,
    ...BY_HAND,
    button,
    modifiers,
    clickCount: doubleClick ? 2 : 1,
    noWaitAfter: true,
  });
}

export async function typeInto(
  element: ElementHandle,
  text: string,
  options: TypeOptions,
  limits: ActionLimits,
): Promise<void> {
  await element.fill(options.slowly ? "" : text, limits);
  if (options.slowly) await element.type(text, { ...limits, timeout: 0 });
  if (options.submit) await element.press("Enter", { ...limits, noWaitAfter: true });
}

/** Chooses options by value or label. The backend would wait for a missing one until its time is up. */
export async function select(element: ElementHandle, values: string[], limits: ActionLimits): Promise<void> {
  const list = await element.evaluate((node) =>
    node instanceof HTMLSelectElement
      ? { multiple: node.multiple, options: [...node.options].map(({ value, label }) => ({ value, label })) }
      : undefined,
  );
  if (!list)
    throw actionFailed("That element is no <select>. Click it, take a new snapshot and click an option.");
  if (!list.multiple && values.length !== 1) throw actionFailed("That list takes exactly one value.");
  const loosely = (text: string): string => text.replace(/\s+/g, " ").trim().toLowerCase();
  const chosen = values.map((wanted) => {
    const exact = list.options.findIndex(({ value, label }) => value === wanted || label === wanted);
    const index =
      exact >= 0 ? exact : list.options.findIndex(({ label }) => loosely(label) === loosely(wanted));
    if (index >= 0) return { index };
    const labels = list.options.map(({ label }) => label);
    const hint = didYouMean(wanted, labels) || ` It has: ${labels.join(", ")}`;
    throw actionFailed(`That list has no option ${describeValue(wanted)}.${hint}`);
  });
  await element.selectOption(chosen, limits);
}

/** Gives a field its value, in the way that its kind needs. */
export async function fill(
  element: ElementHandle,
  value: string | boolean,
  limits: ActionLimits,
): Promise<void> {
  const kind = await element.evaluate((node) => {
    const field = (node instanceof HTMLLabelElement && node.control) || (node as Element);
    const toggles = "[type=checkbox],[type=radio],[role=checkbox],[role=radio],[role=switch]";
    return field.matches(toggles) ? "toggle" : field.localName;
  });
  if (kind === "select") return select(element, [String(value)], limits);
  if (kind !== "toggle") return element.fill(String(value), limits);
  const isOn = /^(true|on|yes|checked|1)$/i.test(String(value));
  if (isOn || /^(false|off|no|unchecked|0)$/i.test(String(value))) return element.setChecked(isOn, limits);
  throw actionFailed(`A checkbox or radio button takes true or false; got ${describeValue(value)}.`);
}

export async function captureImage(
  subject: Page | ElementHandle,
  { type = "png", fullPage }: ScreenshotOptions,
  signal: AbortSignal,
): Promise<Screenshot> {
  // Hiding the caret would put a style into the page.
  const options = { type, signal, timeout: 0, scale: "css", caret: "initial" } as const;
  const clip = { x: 0, y: 0, width: SCREENSHOT_PIXELS, height: SCREENSHOT_PIXELS };
  const data = await ("goto" in subject
    ? subject.screenshot({ ...options, ...(fullPage && { fullPage, clip }) })
    : subject.screenshot({ ...options, timeout: READY_MS }));
  return { data, mimeType: `image/${type}` };
}
