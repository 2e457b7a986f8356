import type { Category } from "../core/engine.js";
import { SearchwrightError } from "../core/errors.js";
import { describeValue } from "../core/util/describe-value.js";

/** `category`, if the engine has it. A direct call of `request` or `parse` is not checked by the client. */
export function offered(
  engine: string,
  categories: readonly Category[],
  category: Category = "web",
): Category {
  if (categories.includes(category)) return category;
  const message = `${engine} has no category ${describeValue(category)}. It has: ${categories.join(", ")}.`;
  throw new SearchwrightError("invalid_input", message);
}
