import type { ErrorCode } from "../../core/errors.js";

/** One line of the report. With `warn`, searches still work. */
export interface Check {
  name: string;
  status: "ok" | "warn" | "fail";
  detail: string;
  fix?: string;
  /** Why an engine's search failed. */
  code?: ErrorCode;
  /** The file that holds the page that was not understood. */
  saved?: string;
}
