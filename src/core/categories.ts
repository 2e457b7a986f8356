import type { Category, EngineBase } from "./engine.js";

/** Every category, for checking options. */
export const CATEGORIES = ["web", "news", "images", "videos"] as const satisfies Category[];

/** What `engine` may be asked for. A user's engine may have a `categories` of another meaning, and then has `web` only. */
export function categoriesOf({ categories }: EngineBase): readonly Category[] {
  const isList = Array.isArray(categories) && categories.every((category) => CATEGORIES.includes(category));
  return isList && categories.length > 0 ? categories : ["web"];
}
