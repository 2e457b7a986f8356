/** The engines of a client that names none, in order of preference. Importing this file loads no parser. */
export const DEFAULT_ENGINES = ["google", "duckduckgo", "bing"] as const;

/** The built-in API engines, each with the variable that the command reads once the engine is named. */
export const API_ENGINE_VARIABLES = {
  tavily: { option: "apiKey", variable: "TAVILY_API_KEY" },
  brave: { option: "apiKey", variable: "BRAVE_API_KEY" },
  serper: { option: "apiKey", variable: "SERPER_API_KEY" },
  searxng: { option: "baseUrl", variable: "SEARXNG_URL" },
} as const;

export type ApiEngineName = keyof typeof API_ENGINE_VARIABLES;

export function isApiEngineName(name: string): name is ApiEngineName {
  return Object.hasOwn(API_ENGINE_VARIABLES, name);
}
