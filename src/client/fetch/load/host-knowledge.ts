import type { RenderingHints } from "../../../content/rendering.js";

/** The first pages with new hints are all checked. After these, the gap between checks doubles. */
const FIRST_CHECKS = 4;
/** After this many pages that needed the browser, and none that did not, plain HTTP is not tried. */
const BROWSER_ONLY_AFTER = 3;
const MAX_AGREED_HINTS = 5000;
const MAX_DIFFERING_PAGES = 50;

/** What `driver: "auto"` has learnt about one host, by checking pages from plain HTTP against the browser. */
export class HostKnowledge {
  /** The check that is running, which other pages wait for. It never rejects. */
  checking?: Promise<unknown>;
  /** Why the browser could not be used for a check, and when. */
  browserFailure?: { error: unknown; at: number };
  /** The hints of pages that read the same both ways. */
  readonly #agreed = new Set<string>();
  /** For each page that did not, its hints that were not agreed then. */
  readonly #differing: string[][] = [];
  readonly #newPages = { code: 0, markup: 0 };
  #neededBrowser = 0;
  #servedPlain = false;
  #refusesPlain = false;

  get isBrowserOnly(): boolean {
    return this.#refusesPlain || (!this.#servedPlain && this.#neededBrowser >= BROWSER_ONLY_AFTER);
  }

  /** Whether all of a page's hints are those of pages that read the same both ways. */
  covers({ looksUnrendered, code, markup }: RenderingHints): boolean {
    return !looksUnrendered && !code.some(this.#isNew) && !markup.some(this.#isNew);
  }

  /** Whether a page from plain HTTP can be used, must be checked first, or is known to need the browser. */
  decide(hints: RenderingHints): "use" | "check" | "browser" {
    if (this.isLikeDiffering(hints)) return "browser";
    if (hints.looksUnrendered || (hints.hasUnfilled && !this.covers(hints))) return "check";
    const own = new Set([...hints.code, ...hints.markup]);
    if (this.#differing.some((page) => page.some((hint) => own.has(hint) && this.#isNew(hint))))
      return "check";
    const kind = (["code", "markup"] as const).find((each) => hints[each].some(this.#isNew));
    if (!kind) return "use";
    const count = ++this.#newPages[kind];
    return count <= FIRST_CHECKS || Number.isInteger(Math.log2(count)) ? "check" : "use";
  }

  isLikeDiffering({ code, markup }: RenderingHints): boolean {
    if (this.#differing.length === 0) return false;
    const own = new Set([...code, ...markup]);
    return this.#differing.some((page) => page.every((hint) => own.has(hint)));
  }

  /** A page from plain HTTP was used. With `hints`, a check found that it reads the same in the browser. */
  notePlain(hints?: RenderingHints): void {
    this.#servedPlain = true;
    if (!hints || this.#agreed.size >= MAX_AGREED_HINTS) return;
    for (const hint of [...hints.code, ...hints.markup]) this.#agreed.add(hint);
  }

  /** A page needed the browser. With `hints`, a check found that it reads otherwise there. */
  noteBrowser(hints?: RenderingHints): void {
    this.#neededBrowser++;
    const suspects = hints ? [...hints.code, ...hints.markup].filter(this.#isNew) : [];
    if (suspects.length > 0) this.#differing.push(suspects);
    if (this.#differing.length > MAX_DIFFERING_PAGES) this.noteRefusal();
  }

  /** Plain HTTP is of no use here, as when it met a wall that the browser did not. */
  noteRefusal(): void {
    this.#refusesPlain = true;
  }

  readonly #isNew = (hint: string): boolean => !this.#agreed.has(hint);
}
