import * as z from "zod/mini";
import { BUTTONS, MODIFIERS } from "../../sessions/options.js";
import { optional, required } from "../arguments.js";
import { filled, flag, outcome, ref, sessionTool } from "./define.js";

export const navigate = sessionTool({
  name: "browser_navigate",
  description: "Load a URL in the active tab. Then call {browser_snapshot} to see the page.",
  input: { url: required(filled, "An http or https URL") },
  run: (session, { url, signal }, call) => outcome(session.navigate(url, { signal }), call),
});

export const navigateBack = sessionTool({
  name: "browser_navigate_back",
  description: "Go back to the previous page.",
  input: {},
  run: (session, { signal }, call) => outcome(session.back({ signal }), call),
});

export const click = sessionTool({
  name: "browser_click",
  description: "Click an element. The answer says if that opened a dialog or a tab.",
  input: {
    ref,
    doubleClick: flag("Click twice"),
    button: optional(z.enum(BUTTONS), "Default: left"),
    modifiers: optional(z.array(z.enum(MODIFIERS)), "Keys to hold down"),
  },
  run: (session, { ref, ...options }, call) => outcome(session.click(ref, options), call),
});

export const type = sessionTool({
  name: "browser_type",
  description: "Replace the text of a field. For a password, use {browser_login}.",
  input: {
    ref,
    text: z.string(),
    submit: flag("Press Enter afterwards"),
    slowly: flag("Press a key for each character"),
  },
  run: (session, { ref, text, ...options }, call) => outcome(session.type(ref, text, options), call),
});

export const fillForm = sessionTool({
  name: "browser_fill_form",
  description: "Fill several fields in order: text fields, checkboxes, radio buttons, dropdowns and sliders.",
  input: {
    fields: z.array(
      z.object({
        ref,
        value: required(z.string(), "Text, an option's label, or true or false for a checkbox"),
      }),
    ),
  },
  aliases: { text: "value" },
  run: (session, { fields, signal }, call) => outcome(session.fillForm(fields, { signal }), call),
});

export const login = sessionTool({
  name: "browser_login",
  description:
    "Fill in the password that is stored for this site, without showing it to you. The page must be https and " +
    "show exactly one password field. Type the user name and submit the form yourself.",
  input: {},
  run: async (session, { signal }, call) =>
    outcome({ filled: true, ...(await session.login({ signal })) }, call),
});

export const hover = sessionTool({
  name: "browser_hover",
  description: "Move the mouse over an element.",
  input: { ref },
  run: (session, { ref, signal }, call) => outcome(session.hover(ref, { signal }), call),
});

export const pressKey = sessionTool({
  name: "browser_press_key",
  description: "Press a key where the focus is.",
  input: { key: required(filled, "Such as Enter, Escape, ArrowDown, a or Control+a") },
  run: (session, { key, signal }, call) => outcome(session.pressKey(key, { signal }), call),
});

export const selectOption = sessionTool({
  name: "browser_select_option",
  description: "Choose options of a dropdown or list.",
  input: { ref, values: required(z.array(z.string()), "The options' labels or values") },
  aliases: { value: "values" },
  run: (session, { ref, values, signal }, call) =>
    outcome(session.selectOption(ref, values, { signal }), call),
});

export const handleDialog = sessionTool({
  name: "browser_handle_dialog",
  description: "Accept or dismiss the open alert, confirm or prompt dialog.",
  input: { accept: z.boolean(), promptText: optional(z.string(), "The answer to a prompt") },
  run: (session, { accept, ...options }, call) => outcome(session.handleDialog(accept, options), call),
});

export const evaluate = sessionTool({
  name: "browser_evaluate",
  description: "Run JavaScript in the page, for up to 10 s, and get its result as JSON.",
  input: {
    function: required(filled, "() => { … }, or (element) => { … } with ref"),
    ref: optional(filled, "The element to pass to the function"),
  },
  aliases: { expression: "function", script: "function", code: "function" },
  async run(session, { function: source, ...options }, call) {
    const { result = null, ...state } = await session.evaluate(source, options);
    return outcome({ result: bounded(result), ...state }, call);
  },
});

const RESULT_CHARS = 20_000;

/** The session has redacted the result already. */
function bounded(result: unknown): unknown {
  const text = typeof result === "string" ? result : JSON.stringify(result);
  const left = text.length - RESULT_CHARS;
  return left > 0 ? `${text.slice(0, RESULT_CHARS)}… (${left} more characters)` : result;
}
