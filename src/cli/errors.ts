import { SearchwrightError } from "../core/errors.js";

/** An error for a command line or setting that cannot be used. */
export function usageError(message: string): SearchwrightError {
  return new SearchwrightError("invalid_input", message);
}
