import * as z from "zod/mini";
import type { FetchAnswer, Warning } from "../../core/answers.js";
import { PAGE_FIELDS } from "../../core/limits.js";
import type { PageField, Passage } from "../../core/page-fields.js";
import { optional } from "../arguments.js";
import { sizeOf } from "./budget.js";
import { snakeCased } from "./wording.js";

/** What `outline`, `links` and `data` may each take up, unless `max_tokens` is higher. */
const FIELD_TOKENS = 3000;
const OPENING_CHARACTERS = 30;

/** The arguments that choose what is given of a page. */
export const pageArguments = {
  include: optional(z.array(z.enum(PAGE_FIELDS)), "passages: each with its url to cite"),
  link_urls: optional(z.boolean(), "false saves tokens"),
};

/** The client's options for those arguments. With a query, passages are fetched for their links. */
export function pageOptions(args: { query?: string; include?: PageField[]; link_urls?: boolean }) {
  const include: PageField[] = [...(args.include ?? []), ...(args.query ? (["passages"] as const) : [])];
  return { include, linkUrls: args.link_urls };
}

/**
 * A page's text and the fields that `args` asked for, sized for one of `share` pages in an answer. The text is
 * given once: as `passages` if those were asked for, and otherwise as `text`, with the links to it in `cite`.
 */
export function pageFields(
  page: FetchAnswer,
  args: Record<string, unknown>,
  share = 1,
): { fields: object; warnings: Warning[] } {
  const { content: text, passages = [], outline, links, data } = page;
  const tokens = Math.max(FIELD_TOKENS, Number(args.max_tokens ?? 0)) / share;
  const warnings: Warning[] = [];
  const within = <Row>(name: string, rows: Row[]): Row[] => {
    let left = tokens;
    const kept = rows.filter((row) => {
      left -= sizeOf(row);
      return left >= 0;
    });
    const message = `${name} holds ${kept.length} of ${rows.length} rows. Raise max_tokens for more.`;
    if (kept.length < rows.length) warnings.push({ code: "partial", message });
    return kept;
  };
  const cite = citations(passages);
  const wantsPassages = Array.isArray(args.include) && args.include.includes("passages");
  const fields = {
    ...(wantsPassages
      ? { passages: passages.map(passageRow) }
      : { text, length: text.length, ...(cite.length > 0 && { cite }) }),
    ...(outline && { outline: within("outline", outline) }),
    ...(links && { links: within("links", links) }),
    ...(data && { data: snakeCased({ ...data, jsonLd: within("json_ld", data.jsonLd) }) }),
  };
  return { fields, warnings };
}

/** Headings are given where they change, since a model reads the rows in order. */
function passageRow({ text, headings, url }: Passage, index: number, all: Passage[]): object {
  const isSame = String(all[index - 1]?.headings ?? "") === String(headings);
  return { ...(!isSame && { headings }), text, url };
}

/** For each passage that matches the query and has a link of its own, its opening words and the link. */
function citations(passages: Passage[]): { from: string; url: string }[] {
  return passages
    .filter(({ score }) => score !== 0)
    .filter(({ url }, index, all) => url !== all[index - 1]?.url)
    .map(({ text, url }) => ({ from: openingOf(text), url }));
}

function openingOf(text: string): string {
  // The rows of one table all come with the same head.
  const [line = ""] = text
    .replace(/^.*\n *\|[ :|-]+\n|^ *```.*\n/, "")
    .trim()
    .split("\n");
  const start = [...line.slice(0, OPENING_CHARACTERS * 2)].slice(0, OPENING_CHARACTERS).join("");
  return start === line ? line : start.replace(/(?<=.{10})\s\S*$/, "");
}
