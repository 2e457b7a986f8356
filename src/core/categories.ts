import type { Category, EngineBase } from "./engine.js";

/** Every category, for checking options. */
export const CATEGORIES = ["web", "news", "images", "videos"] as const satisfies Category[];

/** Whether `engine` may be asked for `category`. One that lists no categories has `web` only. */
export function hasCategory({ categories = ["web"] }: EngineBase, category: Category = "web"): boolean {
  return categories.includes(category);
}
