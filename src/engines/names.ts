/** The engines of a client that names none, in order of preference. It is apart from them so that it loads no parser. */
export const DEFAULT_ENGINES = ["google", "duckduckgo", "bing"] as const;
