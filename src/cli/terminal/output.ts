import type { Warning } from "../../core/answers.js";
import {
  type AnsiStyle,
  Layout,
  type ParagraphOptions,
  printableJson,
  printableLine,
  startOf,
} from "./layout.js";

/** Answers go to stdout, and all else to stderr. */
export class Output {
  readonly #stdout = new Layout(process.stdout);
  readonly #stderr = new Layout(process.stderr);
  #showsProgress = false;
  /** Set by a command that prints JSON lines, so that its failure is one line too. */
  jsonLines = false;

  /** `json` says whether answers are printed as JSON. */
  constructor(readonly json: boolean) {}

  /** Prints `data` as JSON, or else the lines that `render` makes with the layout, which strips control characters. */
  answer(data: unknown, render: (layout: Layout) => string[], warnings: Warning[] = []): void {
    this.progress("");
    const text = this.json ? printableJson(data, this.jsonLines ? 0 : 2) : render(this.#stdout).join("\n");
    process.stdout.write(`${text}\n`);
    for (const { message } of warnings) this.warn(message);
  }

  /** Prints one JSON line, and waits until it is written, so that a slow reader holds the command back. */
  line(data: unknown): Promise<void> {
    if (process.stdout.isTTY) this.progress("");
    return new Promise((written) => process.stdout.write(`${printableJson(data, 0)}\n`, () => written()));
  }

  /** Shows what is under way, on a terminal only, until the next output takes its place. */
  progress(message: string): void {
    if (!process.stderr.isTTY || process.env.TERM === "dumb" || !(message || this.#showsProgress)) return;
    // A line that wraps could not be erased.
    const line = startOf(printableLine(message), this.#stderr.width - 1);
    process.stderr.write(`\r\x1b[K${this.#stderr.paint(line, "dim")}`);
    this.#showsProgress = message !== "";
  }

  /** Tells the person what is going on. */
  note(message: string, style?: AnsiStyle): void {
    this.#toStderr(message, { style });
  }

  warn(message: string): void {
    this.#toStderr(message, { label: "warning: ", labelStyle: "yellow" });
  }

  /** Reports a failure on stderr, and on stdout too if a program reads JSON there. */
  fail(error: { code: string; message: string }): void {
    if (this.json) this.answer({ error }, () => []);
    this.#toStderr(`${error.code}: ${error.message}`, { label: "error: ", labelStyle: "red" });
  }

  #toStderr(message: string, options: ParagraphOptions): void {
    this.progress("");
    process.stderr.write(`${this.#stderr.paragraph(message, options)}\n`);
  }
}
