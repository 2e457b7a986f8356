import type { Action, Attempt } from "../../core/answers.js";
import type { ErrorCode, SearchwrightError } from "../../core/errors.js";
import { withoutCredentials } from "../../core/util/urls.js";
import type { ToolCall, ToolOutput } from "../tool.js";
import { clip } from "./budget.js";
import { pausedCalls } from "./paused.js";
import { askThePerson, messageForModel } from "./wording.js";

/** What a failed call was about: `query` and `engine`, or `url`. */
interface Subject {
  query?: string;
  engine?: string;
  url?: string;
  driver?: string;
  attempts?: Pick<Attempt, "engine" | "outcome">[];
}

/** What a call answers when it has failed. */
export interface ErrorBody extends Subject {
  status: "error";
  error: string;
  code: ErrorCode;
  retryable: boolean;
  retry_after_seconds?: number;
  http_status?: number;
}

/** What a call answers when it waits for a person. */
export interface PausedBody extends Subject {
  status: "action_required";
  action: Action;
  message: string;
  resume_token: string;
  solve_url?: string;
  expires_at?: string;
}

/** localvily's `error` and `action_required` results, with our fields beside its own. */
export async function failureOutput(
  error: SearchwrightError,
  sent: Record<string, unknown>,
  call: ToolCall,
): Promise<ToolOutput> {
  const client = await call.client().catch(() => undefined);
  const paused = client && pausedCalls(client).get(error.resumeToken ?? echo(sent.resume_token) ?? "");
  const args = paused?.args ?? sent;
  const attempt = error.attempts?.findLast(({ action }) => action || !error.resumeToken);
  const subject =
    "url" in args
      ? { url: echo(typeof args.url === "string" ? withoutCredentials(args.url) : args.url) }
      : { query: echo(args.query), engine: attempt?.engine ?? echo(args.engine) ?? client?.engines[0] };
  const common = { ...subject, driver: echo(args.driver) ?? attempt?.driver ?? client?.drivers[0] };
  const attempts = error.attempts?.map(({ engine, outcome }) => ({ engine, outcome }));
  if (error.resumeToken) {
    const next = `Tell them so, and when they have done it, call ${call.nameOf("resume")} with resume_token.`;
    const value: PausedBody = {
      status: "action_required",
      ...common,
      action: error.action ?? "solve_captcha",
      message: `${askThePerson(error, call)}\n${next}`,
      resume_token: error.resumeToken,
      solve_url: error.solveUrl && call.reachable(error.solveUrl),
      expires_at: error.expiresAt,
      attempts,
    };
    return { value };
  }
  const value: ErrorBody = {
    status: "error",
    ...common,
    error: messageForModel(error, call),
    code: error.code,
    retryable: error.retryable,
    retry_after_seconds: error.retryAfterMs && Math.ceil(error.retryAfterMs / 1000),
    http_status: error.status,
    attempts,
  };
  return { value };
}

function echo(argument: unknown): string | undefined {
  return typeof argument === "string" ? clip(argument, 2000) : undefined;
}
