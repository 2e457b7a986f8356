import type { Given } from "./util/optional.js";
import { withoutCredentials } from "./util/urls.js";

/** Whether the same call could succeed later, for each code. */
const RETRYABLE = {
  invalid_input: false,
  action_required: true,
  blocked: true,
  rate_limited: true,
  unrecognized_page: false,
  http_error: false,
  network_error: true,
  timeout: true,
  too_large: false,
  unsupported_content: false,
  address_refused: false,
  browser_unavailable: false,
  profile_in_use: true,
  token_expired: false,
  cursor_expired: false,
  closed: false,
  all_engines_failed: true,
  engine_error: true,
  store_unavailable: true,
  session_expired: false,
  browser_action_failed: false,
  internal_error: false,
  invalid_api_key: false,
  quota_exceeded: false,
} as const;

/** Why a call failed. Later releases may add codes. */
export type ErrorCode = keyof typeof RETRYABLE;

/** What a person is asked to do. */
export type Action = "solve_captcha" | "login";

/** One try of one engine. */
export interface Attempt {
  engine: string;
  /** `"api"` for an engine that needs no driver. */
  driver: string;
  outcome: "ok" | "empty" | "off_topic" | ErrorCode;
  durationMs: number;
  /** The reason, when `outcome` is an error code. */
  message?: string;
  /** Set when the engine showed a challenge, whether or not a person was there to solve it. */
  action?: Action;
}

/** What a `SearchwrightError` can carry beside its code and message. */
export interface ErrorDetails {
  /** Defaults to what is usual for the code. */
  retryable?: boolean;
  retryAfterMs?: number;
  attempts?: Attempt[];
  status?: number;
  action?: Action;
  resumeToken?: string;
  solveUrl?: string;
  expiresAt?: string;
  cause?: unknown;
}

const BRAND = Symbol.for("searchwright.error");

/** Every failure of the library, except an abort, which rejects with the signal's reason. */
export class SearchwrightError extends Error {
  override readonly name = "SearchwrightError";
  readonly code: ErrorCode;
  /** Whether the same call could succeed later. */
  readonly retryable: boolean;
  /** How long to wait before trying again. */
  declare readonly retryAfterMs?: number;
  /** What was tried, in order. */
  declare readonly attempts?: Attempt[];
  /** The HTTP status, with `http_error`. */
  declare readonly status?: number;
  /** What a person would have to do. */
  declare readonly action?: Action;
  /** Finishes the paused call when given to `resume`. */
  declare readonly resumeToken?: string;
  /** The page on which a person can act. */
  declare readonly solveUrl?: string;
  /** When `resumeToken` expires, in ISO 8601. */
  declare readonly expiresAt?: string;

  constructor(code: ErrorCode, message: string, details: Given<ErrorDetails> = {}) {
    const { cause, retryable, ...fields } = details;
    super(withoutCredentials(message), cause === undefined ? undefined : { cause });
    this.code = code;
    this.retryable = retryable ?? RETRYABLE[code];
    Object.assign(
      this,
      Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)),
    );
    Object.defineProperty(this, BRAND, { value: true });
  }

  /** The error as plain data, with its message. */
  toJSON(): { code: ErrorCode; message: string; retryable: boolean } & Omit<ErrorDetails, "cause"> {
    const { name: _name, ...fields } = this;
    return { ...fields, code: this.code, message: this.message, retryable: this.retryable };
  }
}

/** Recognises the library's errors, also those of another installed copy, where `instanceof` fails. */
export function isSearchwrightError(value: unknown, code?: ErrorCode): value is SearchwrightError {
  if (typeof value !== "object" || value === null || !(BRAND in value)) return false;
  return code === undefined || (value as unknown as SearchwrightError).code === code;
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
