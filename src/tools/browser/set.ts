import * as z from "zod/mini";
import { reasonsOf, wordReasons } from "../../core/advice.js";
import { SearchwrightError } from "../../core/errors.js";
import { whole } from "../../core/util/schemas.js";
import { optional } from "../arguments.js";
import { defineTool, type ToolSet } from "../tool.js";
import * as actions from "./actions.js";
import { filled, outcome, sessionsOf, sessionTool } from "./define.js";
import * as inspection from "./inspection.js";

const startSession = defineTool({
  name: "browser_start_session",
  description:
    "Open a private browser session, to act on web pages. Every other browser tool takes the sessionId that this " +
    "gives. End it with {browser_close}.",
  input: z.object({}),
  readOnly: false,
  run: async (_, call) => ({
    value: { sessionId: (await sessionsOf(call).start({ signal: call.signal })).id },
  }),
});

const tabs = sessionTool({
  name: "browser_tabs",
  description: "List, open, select or close tabs. The other tools work in the active one.",
  input: {
    action: optional(z.enum(["list", "new", "select", "close"]), "Default: list"),
    index: optional(whole(0), "The tab to select or close. close defaults to the active one"),
    url: optional(filled, "What a new tab loads"),
  },
  async run(session, { action = "list", index, url, signal }, call) {
    if (action === "list") return { value: { tabs: await session.tabs({ signal }) } };
    const byAction = {
      new: () => session.newTab(url, { signal }),
      close: () => session.closeTab(index, { signal }),
      select: () => {
        if (index !== undefined) return session.selectTab(index, { signal });
        throw new SearchwrightError("invalid_input", "To select a tab, give its index.");
      },
    };
    // Queue both calls together, so that no other call runs between the action and its list.
    const [state, tabs] = await Promise.all([byAction[action](), session.tabs({ signal })]);
    return outcome({ ...state, tabs }, call);
  },
});

const close = sessionTool({
  name: "browser_close",
  description: "End the session, with its tabs and cookies.",
  input: {},
  run: (session) => session.close().then(() => ({ value: { closed: true } })),
});

/** Browser control. No failure sets `isError`, on which Azure AI Foundry would abort the run. */
export const browserSet: ToolSet = {
  tools: [
    startSession,
    actions.navigate,
    actions.navigateBack,
    actions.click,
    actions.type,
    actions.fillForm,
    actions.login,
    actions.hover,
    actions.pressKey,
    actions.selectOption,
    actions.handleDialog,
    inspection.snapshot,
    inspection.findText,
    inspection.screenshot,
    actions.evaluate,
    inspection.waitForText,
    tabs,
    inspection.networkRequests,
    inspection.consoleMessages,
    close,
  ],
  isError: "never",
  async failure(error, { sessionId }, call) {
    const start = { fact: "", advice: ["get a sessionId from {browser_start_session}"] };
    const lacksId = error.code === "invalid_input" && typeof sessionId !== "string";
    const spell = (name: string): string => (name.startsWith("browser_") ? call.nameOf(name) : name);
    return { value: { error: wordReasons([...reasonsOf(error), ...(lacksId ? [start] : [])], spell) } };
  },
};
