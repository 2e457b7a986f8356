import { type Declared, fieldOf, isData, ownData } from "../html/metadata.js";
import type { ParsedHtml } from "../page.js";
import { oneLine } from "../text.js";
import { bylineIn, profilesIn, withoutLabel } from "./byline.js";
import type { CreditLines, TextLine } from "./lines.js";
import { isFullName, isName, splitNames } from "./names.js";
import { comparable, siteNameTest } from "./site-name.js";

const AUTHOR_TAGS = `author article:author article:author_name dc.creator dcterms.creator
  dc.author parsely-author sailthru.author cxenseparse:author byl og:author og:article:author`.split(/\s+/);
/** How Yoast, Rank Math and Ghost label the author in a Twitter card. */
const CARD_LABEL = /\b(by|von|par|por|da|door|przez|author)$/i;
const COMPANY = /\b(GmbH|AG|KG|Ltd|LLC|Inc)\b/;

/** The authors in JSON-LD, where each may be a name, an object or a reference to one. */
function authorsInData(declared: Declared): string[] {
  const nameOf = (author: unknown): string => {
    if (!isData(author)) return fieldOf(author);
    const id = author["@id"];
    const { name, givenName, familyName } = author.name
      ? author
      : (declared.data.find((one) => id && one.name && one["@id"] === id) ?? author);
    const written = name ? [name].flat().slice(0, 10) : [givenName, familyName];
    return written
      .map(fieldOf)
      .join(name ? ", " : " ")
      .trim();
  };
  const authors = [ownData(declared).find((one) => one.author)?.author].flat().slice(0, 10);
  return [...new Set(authors.map(nameOf).map(withoutLabel).filter(isName))];
}

/** A paper's tag often has "Surname, Given", which would read as two names in a list. */
function givenNameFirst(name: string): string {
  return name.replace(/^([^,]+), *([^,]+)$/, "$2 $1");
}

function authorsInTags({ meta, paperAuthors }: Declared): string[] {
  const ofPaper = paperAuthors.slice(0, 10).map(fieldOf).map(givenNameFirst).join(", ");
  const card = CARD_LABEL.test(meta.get("twitter:label1") ?? "") ? ["twitter:data1"] : [];
  const tagged = [...AUTHOR_TAGS, ...card].map((tag) => withoutLabel(fieldOf(meta.get(tag))));
  return [ofPaper, ...tagged].filter(isName);
}

/** The names in a value of the metadata. That of an organisation may have a comma or an "and" of its own. */
function namesIn(text: string): string[] {
  const names = splitNames(text);
  return isFullName(names[0] ?? "") ? names : [text];
}

function isPeople(names: string[]): boolean {
  return names.every((name) => isFullName(name) && !COMPANY.test(name));
}

function listOf(names: string[]): string {
  return oneLine(names.join(", "), 200);
}

/** The credit on which all lines agree. Different ones are those of other articles or of readers. */
function only(credits: string[][]): string[] | undefined {
  return new Set(credits.map(listOf)).size === 1 ? credits[0] : undefined;
}

/** Metadata may name only the first author, or the account that uploaded the text, which the page never shows. */
function overrules(byline: string[], stated: string[], { header, text }: CreditLines): boolean {
  const surname = comparable(stated[0]?.split(" ").at(-1) ?? "");
  const hasSurname = (some: string): boolean => comparable(some).includes(surname);
  if (byline.some(hasSurname)) return byline.length > stated.length;
  return ![...header, ...text].some((line) => hasSurname(line.text));
}

/** Who wrote the page. Full names come before other credits, since metadata often names the site or its agency. */
export function authorOf(page: ParsedHtml, lines: CreditLines): string | undefined {
  const isSiteName = siteNameTest(page);
  const isSite = (name: string): boolean => name.split(/ [–—|-] | \(|, /).some(isSiteName);
  const withoutSite = (names: string[]): string[] =>
    isSite(names[0] ?? "") ? [] : names.filter((name) => !isSite(name));
  const creditsIn = (some: TextLine[], read: (line: TextLine) => string[]): string[][] =>
    some.map((line) => withoutSite(read(line))).filter((names) => names.length > 0);

  const inData = authorsInData(page.declared).join(", ");
  const written = [inData, ...authorsInTags(page.declared)].filter(Boolean);
  const stated = written.map((text) => withoutSite(namesIn(text))).filter((names) => names.length > 0);
  const header = creditsIn([...lines.header, ...lines.closings], bylineIn);

  const person = stated.find(isPeople);
  const byline = header.find(isPeople);
  if (person && byline) return listOf(overrules(byline, person, lines) ? byline : person);
  const nearby = person ?? byline ?? creditsIn(lines.header.slice(0, 7), profilesIn)[0];
  if (nearby) return listOf(nearby);

  const inText = creditsIn(lines.text, bylineIn);
  const names =
    (header.length > 0 ? undefined : only(inText.filter(isPeople))) ??
    stated.find((one) => !COMPANY.test(one.join())) ??
    header[0] ??
    only(inText) ??
    only(creditsIn(lines.body, bylineIn));
  if (names) return listOf(names);
  // A personal site is named after its author.
  return inData || [...written, ...lines.header.flatMap(bylineIn)].find((name) => isPeople([name]));
}
