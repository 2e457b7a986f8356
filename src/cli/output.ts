import { Layout, printableJson, type Style } from "./terminal.js";

/** Answers go to stdout, and all else to stderr. */
export class Output {
  /** Whether answers are JSON. */
  readonly json: boolean;
  readonly #stdout = new Layout(process.stdout);
  readonly #stderr = new Layout(process.stderr);

  constructor(json: boolean) {
    this.json = json;
  }

  /** Prints `data` as JSON, or else the lines that `render` makes with the layout, which keeps them safe. */
  answer(data: unknown, render: (layout: Layout) => string[]): void {
    process.stdout.write(`${this.json ? printableJson(data) : render(this.#stdout).join("\n")}\n`);
  }

  /** Tells the person what is going on. */
  note(message: string, style?: Style): void {
    process.stderr.write(`${this.#stderr.paragraph(message, { style })}\n`);
  }

  warn(message: string): void {
    process.stderr.write(
      `${this.#stderr.paragraph(message, { label: "warning: ", labelStyle: "yellow" })}\n`,
    );
  }

  /** Reports a failure on stderr, and on stdout too if a program reads JSON there. */
  fail(error: { code: string; message: string }): void {
    if (this.json) process.stdout.write(`${printableJson({ error })}\n`);
    const message = `${error.message} [${error.code}]`;
    process.stderr.write(`${this.#stderr.paragraph(message, { label: "error: ", labelStyle: "red" })}\n`);
  }
}
