import * as z from "zod/mini";
import { SearchwrightError } from "../../core/errors.js";
import type { BrowserSessions } from "../../sessions/sessions.js";
import type { BrowserSession, PageState } from "../../sessions/types.js";
import { optional, required } from "../arguments.js";
import { defineTool, type Tool, type ToolCall, type ToolOutput } from "../tool.js";

/** A tool that works in one session. */
interface SessionTool<Shape extends z.core.$ZodLooseShape> {
  name: string;
  description: string;
  input: Shape;
  readOnly?: boolean;
  aliases?: Record<string, string>;
  run(
    session: BrowserSession,
    args: z.output<z.ZodMiniObject<Shape>> & { signal: AbortSignal },
    call: ToolCall,
  ): Promise<ToolOutput>;
}

export const filled = z.string().check(z.minLength(1));
export const ref = required(filled, "The element's ref in the latest snapshot, such as e3");
export const flag = (description: string): z.ZodMiniOptional<z.ZodMiniBoolean> =>
  optional(z.boolean(), description);

/** Adds `sessionId`, and takes @playwright/mcp's `target` for `ref`. */
export function sessionTool<Shape extends z.core.$ZodLooseShape>(tool: SessionTool<Shape>): Tool {
  return defineTool({
    ...tool,
    input: z.object({ sessionId: z.string(), ...(tool.input as z.core.$ZodLooseShape) }),
    readOnly: tool.readOnly ?? false,
    aliases: { target: "ref", ...tool.aliases },
    run: async ({ sessionId: id, ...args }, call) => {
      const own = { ...(args as z.output<z.ZodMiniObject<Shape>>), signal: call.signal };
      return tool.run(sessionsOf(call).get(String(id).trim()), own, call);
    },
  });
}

/** Throws unless the browser tools were given their sessions, which hold the address policy and the secrets. */
export function sessionsOf({ sessions }: { sessions?: BrowserSessions | undefined }): BrowserSessions {
  if (sessions) return sessions;
  throw new SearchwrightError(
    "invalid_input",
    'The browser tools need the sessions option: { tools: ["browser"], sessions: new BrowserSessions({ network }) }, ' +
      'with BrowserSessions from "searchwright/sessions".',
  );
}

/** The answer of an action, with what to do about a dialog or a new tab. */
export async function outcome<State extends PageState>(
  pending: State | Promise<State>,
  call: ToolCall,
): Promise<ToolOutput> {
  const state = await pending;
  const notes = notesOf(state, call);
  return { value: notes.length > 0 ? { ...state, notes } : state };
}

/** Snapshot lines under the page's URL and title. Plain text takes fewer tokens than escaped JSON. */
export function pageText(state: PageState, lines: string[], call: ToolCall): ToolOutput {
  const { url, title, dialog, newTabs = [] } = state;
  const head = [
    `URL: ${url}`,
    `Title: ${title}`,
    ...(dialog ? [`Dialog (${dialog.type}): ${JSON.stringify(dialog.message)}`] : []),
    ...newTabs.map((tab) => `New tab ${tab.index}: ${tab.url}`),
    ...notesOf(state, call).map((note) => `Note: ${note}`),
  ];
  return { value: [...head, ...lines].join("\n") };
}

function notesOf({ notes = [], dialog, newTabs }: PageState, call: ToolCall): string[] {
  return [
    ...notes,
    ...(dialog ? [`A dialog is open. Answer it with ${call.nameOf("browser_handle_dialog")}.`] : []),
    ...(newTabs
      ? [`A new tab has opened. To work in it, select it with ${call.nameOf("browser_tabs")}.`]
      : []),
  ];
}
