import { load } from "cheerio";

/** A question about one term of a definition list, made from the page's HTML without the library's help. */
export interface Lookup {
  file: string;
  question: string;
  /** The last term before the definition, and the definition's opening words. */
  expected: string;
}

const squeezed = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, "");

/** Up to `count` look-ups, spread evenly over the terms whose name the page defines once. */
export function lookupsOf(file: string, html: string, count: number): Lookup[] {
  const $ = load(html);
  $("br").replaceWith(" ");
  const all = $("dd")
    .toArray()
    .flatMap((definition) => {
      const terms = $(definition).prevUntil(":not(dt)");
      const signature = terms.find(".sig-prename, .sig-name").first().parent();
      const written =
        signature.length > 0 ? signature.children(".sig-prename, .sig-name").text() : terms.first().text();
      const name = /^[-\w.]*\w/.exec(written.trim())?.[0];
      const opening = squeezed($(definition).text()).slice(0, 40);
      if (!name || opening.length < 20 || $(definition).closest(".toc").length > 0) return [];
      return { name, expected: squeezed(terms.first().text()) + opening };
    });
  const once = all.filter(({ name }) => all.filter((other) => other.name === name).length === 1);
  const step = Math.max(1, once.length / count);
  return Array.from({ length: Math.min(count, once.length) }, (_, index) => {
    const { name, expected } = once[Math.floor(index * step)] ?? { name: "", expected: "" };
    // People write a name with and without backticks.
    return {
      file,
      expected,
      question: index % 2 === 0 ? `What does \`${name}\` do?` : `What does ${name} do?`,
    };
  });
}

/** Whether the definition is there, with its own term just before it. */
export function isAnswered(content: string, { expected }: Lookup): boolean {
  return squeezed(content.replace(/\]\([^)\s]*\)|```\w+/g, "")).includes(expected);
}
