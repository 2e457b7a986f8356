import { SearchwrightError } from "../core/errors.js";

const CHUNK_CHARACTERS = 1000;

/** A source as STORM's retrievers give it. */
export interface StormSource {
  url: string;
  title: string;
  description: string;
  snippets: string[];
}

/** What `toStorm` needs of an answer: the library's rows have `page`, the tool's have `text`. */
export interface StormInput {
  results?:
    | readonly {
        url: string;
        title: string;
        snippet?: string | undefined;
        text?: string | undefined;
        passages?: readonly { text: string }[] | undefined;
        page?: { content: string } | undefined;
      }[]
    | undefined;
  /** The tool's reason for having no results. */
  error?: string | undefined;
  message?: string | undefined;
}

/**
 * The rows of `searchAndFetch`, or of the `search_and_fetch` tool (parsed or as JSON text), that have
 * text, with that text in chunks of 1,000 characters. A tool's failure is thrown, not made an empty list.
 */
export function toStorm(answer: StormInput | string): StormSource[] {
  const { results, error, message } = (typeof answer === "string" ? parse(answer) : answer) ?? {};
  if (!Array.isArray(results)) {
    const reason = error ?? message ?? "Give it the answer of searchAndFetch.";
    throw new SearchwrightError("invalid_input", `toStorm: the answer has no results. ${reason}`);
  }
  const chunk = new RegExp(`[^]{1,${CHUNK_CHARACTERS}}`, "gu");
  return (results as NonNullable<StormInput["results"]>).flatMap(
    ({ url, title, snippet = "", text, passages, page }) => {
      const snippets = (page?.content ?? text ?? passages?.map((each) => each.text).join("\n\n"))?.match(
        chunk,
      );
      return snippets ? [{ url, title, description: snippet, snippets: [...snippets] }] : [];
    },
  );
}

function parse(text: string): StormInput {
  try {
    return JSON.parse(text) as StormInput;
  } catch {
    return { error: "The text is not JSON." };
  }
}
