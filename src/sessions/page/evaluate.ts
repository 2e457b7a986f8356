import { Script } from "node:vm";
import type { ElementHandle, Page } from "patchright";
import { createError } from "../../core/advice.js";
import { messageOf } from "../../core/errors.js";
import { actionFailed } from "../failures.js";

const RESULT_CHARS = 5_000_000;

type Job = { code: string; maxChars: number };
type Outcome = { json?: string; thrown?: string; isTooLarge?: boolean };

/** Runs `source` among the page's own globals, and gives its result as JSON would carry it. */
export async function runScript(page: Page, source: string, element?: ElementHandle): Promise<unknown> {
  const job = { code: programOf(source), maxChars: RESULT_CHARS };
  const frame = (await element?.ownerFrame()) ?? page.mainFrame();
  // The last argument leaves the backend's isolated world.
  const { json, thrown, isTooLarge } = await frame.evaluate(runInPage, { ...job, element }, undefined, false);
  if (thrown !== undefined) throw actionFailed(`The script threw ${thrown}`);
  if (isTooLarge)
    throw createError("too_large", `The result is over ${RESULT_CHARS} characters.`, ["return less"]);
  return json === undefined ? undefined : JSON.parse(json);
}

/** Models send functions, expressions, statements and function bodies. Each is only compiled here, never run. */
function programOf(source: string): string {
  const forms = [
    `(${source.trim().replace(/;$/, "")}\n)`,
    source,
    `async (element) => (${source}\n)`,
    `async (element) => {${source}\n}`,
  ];
  let problem: unknown;
  for (const form of forms) {
    try {
      new Script(form);
      return form;
    } catch (error) {
      problem ??= error;
    }
  }
  const fact = `The script is not valid JavaScript (${messageOf(problem)}).`;
  throw createError("invalid_input", fact, ["give a function, such as () => document.title"]);
}

/** Runs in the page. It avoids `?.` and `??`, for which the CommonJS build calls helpers. */
async function runInPage({ code, maxChars, element }: Job & { element?: Node }): Promise<Outcome> {
  try {
    // biome-ignore lint/security/noGlobalEval: running the caller's script in the page is the purpose.
    const made = globalThis.eval(code);
    const result = await (typeof made === "function" ? made(element) : made);
    const parents: unknown[] = [];
    const json = JSON.stringify(result, function (this: unknown, _key, value) {
      if (typeof value === "bigint" || value instanceof Error || value instanceof RegExp)
        return String(value);
      if (value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
      if (typeof value !== "object" || value === null) return value;
      parents.length = parents.lastIndexOf(this) + 1;
      if (parents.includes(value)) return "[Circular]";
      const plain =
        value instanceof Map || value instanceof Set || value instanceof NodeList ? [...value] : value;
      parents.push(value, plain);
      return plain;
    });
    return json && json.length > maxChars ? { isTooLarge: true } : { json };
  } catch (error) {
    return { thrown: String(error) };
  }
}
