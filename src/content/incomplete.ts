import type { Warning } from "../core/warning.js";

/** The warning for something that a person would see and the content lacks. `message` names it. */
export function incompleteContent(message: string): Warning {
  return { code: "incomplete_content", message };
}
