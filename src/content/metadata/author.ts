import { fieldOf, isData, ownData } from "../html/metadata.js";
import { type Element, find, namesOf, textOf } from "../html/tree.js";
import type { ParsedHtml } from "../page.js";
import { oneLine } from "../text.js";
import type { CreditLines, TextLine } from "./lines.js";
import { siteNameTest } from "./site-name.js";

const AUTHOR_TAGS = `author article:author citation_author dc.creator dcterms.creator parsely-author
  sailthru.author byl og:author og:article:author`.split(/\s+/);

const BY = "by|von|par|por|di|door|av|af|przez";
const WRITTEN = String.raw`written|posted|published|words|story|text|geschrieben|verfasst|veröffentlicht|erstellt|gepostet|ein (?:\p{L}+)|écrit|publié|rédigé|escrito|publicado|scritto`;
const ROLE =
  "authors?|autor(?:in|en|innen|a|es|e)?|auteure?s?|autrice|text[eo]?|redaktion|verfasser(?:in)?|автор|作者|著者|记者";
const LABEL = `(?:(?:${WRITTEN}) )?(?:${BY}) ?:? |(?:${ROLE}) ?[:：] ?`;
const LEADING_LABEL = new RegExp(`^(?:${LABEL}|(?:${ROLE}) )`, "iu");
/** A label at the start of a line, or after a date or a separator. */
const INNER_LABEL = new RegExp(String.raw`(?:^|[\d|·•/,–—(-] ?|\d (?:Uhr|[ap]m) )(?:${LABEL})(.+)`, "iu");

const NAME_WORD = String.raw`\p{Lu}[\p{L}\p{M}'’.-]*`;
const PARTICLE = "van|von|vom|de[nrl]?|d[aiu]|dos|l[ae]|zu|bin|al";
const NAME = `${NAME_WORD}(?: (?:(?:${PARTICLE}) ){0,2}${NAME_WORD}){0,3}`;
const NAMES = new RegExp(`^${NAME}(?:(?: ?,| and| und| et| y| e| &) ${NAME_WORD} ${NAME})*`, "u");
/** What follows the names in a byline: a date, a separator or a job title. */
const AFTER_NAMES =
  /\s+(?:[|·•/–—-]+|on|am|le|el|in|for|für|at|updated|published|posted)\s.*|\s*[|(].*|,?\s+\d.*/i;

const AUTHOR_NAME = /\b(byline|by-line|authors?|autor(in|en)?|auteur|writer|posted-by|submitted-by)\b/;
const NOT_A_NAME =
  /\b(avatar|image|photo|bio|description|role|job|label|date|social|twitter|follow|more|count)\b/;
const PROFILE_PATH = /\/(authors?|autor(en|es|in)?|auteurs?|autore|contributors?|journalists?)\/[^/]/;

function withoutLabel(text: string): string {
  return oneLine(text, 200).replace(LEADING_LABEL, "");
}

function isName(text: string): boolean {
  return (
    /\p{L}/u.test(text) && !/^(https?:|www\.|@|\/)|^(admin(istrator)?|unknown|null|none|user)$/i.test(text)
  );
}

/** The name in an element that is marked up as the author's. */
function markedName(element: Element): string {
  const { tag, attrs, size } = element;
  if (size > 100) return "";
  const names = namesOf(element);
  const isMarked =
    /\bauthor\b/.test(`${attrs.rel} ${attrs.itemprop}`) ||
    (tag === "a" && PROFILE_PATH.test(attrs.href ?? "")) ||
    (AUTHOR_NAME.test(names) && !NOT_A_NAME.test(names));
  if (!isMarked) return "";
  const isInnerName = (inner: Element): boolean =>
    inner.size > 1 && (inner.attrs.itemprop === "name" || /\b(name|fn)\b/.test(namesOf(inner)));
  const inner = find(element, isInnerName);
  const text = oneLine(textOf(inner ?? element));
  const name = withoutLabel(INNER_LABEL.exec(text)?.[1] ?? text).replace(AFTER_NAMES, "");
  const capitalised = NAMES.exec(name)?.[0];
  if (capitalised?.includes(" ")) return capitalised;
  return name.split(" ").length <= 2 && !/\d\d|:$/.test(name) && !LEADING_LABEL.test(`${name} `) ? name : "";
}

/** The names after "By" or "Author:". Prose that begins so, such as "By Monday it had…", has other words too. */
function labelledName(text: string): string {
  const rest = INNER_LABEL.exec(text)?.[1]?.replace(AFTER_NAMES, "") ?? "";
  const names = NAMES.exec(rest)?.[0] ?? "";
  const isWhole = /^\s*($|[,;])/.test(rest.slice(names.length));
  return isWhole && (names.includes(" ") || /\d/.test(text)) ? names.replace(/(?<=\p{Ll}{3})\.$/u, "") : "";
}

function namesIn({ text, elements }: TextLine): string[] {
  const marked = elements.map(markedName).filter(isName);
  const labelled = labelledName(text);
  if (marked.length === 0 || marked.every((name) => labelled.includes(name)))
    return labelled ? [labelled] : [];
  return [...new Set(marked)].filter(
    (name) => !marked.some((other) => other !== name && other.includes(name)),
  );
}

/** Who wrote the page. Many sites give their own name as every page's author, so a byline overrules that. */
export function authorOf(page: ParsedHtml, lines: CreditLines): string | undefined {
  const { meta, data } = page.declared;
  const nameOf = (author: unknown): string => {
    if (!isData(author)) return fieldOf(author);
    const id = author["@id"];
    return fieldOf(author.name ?? data.find((one) => id && one.name && one["@id"] === id)?.name);
  };
  const credited = [ownData(page.declared).find((one) => one.author)?.author].flat().slice(0, 10).map(nameOf);
  const stated = [
    [...new Set(credited.map(withoutLabel).filter(isName))].join(", "),
    ...AUTHOR_TAGS.map((tag) => withoutLabel(fieldOf(meta.get(tag)))),
  ].filter(isName);
  const isSiteName = siteNameTest(page);
  const isSite = (name: string): boolean => name.split(/ [–—|-] | \(|, /).some(isSiteName);
  const bylines = (some: TextLine[]): string[] =>
    some.map((line) => namesIn(line).join(", ")).filter((name) => name && !isSite(name));
  const isPerson = (name: string): boolean => name.includes(" ") && NAMES.exec(name)?.[0] === name;

  const own = stated.filter((name) => !isSite(name));
  const header = bylines(lines.header);
  const author = own.find(isPerson) ?? header.find(isPerson) ?? own[0] ?? header[0];
  if (author) return oneLine(author, 200);
  // Several names further down are those of other articles or of readers.
  const below = new Set(bylines(lines.body));
  if (below.size === 1) return [...below][0];
  // A personal site is named after its author.
  return stated.find((name) => credited.includes(name) || isPerson(name));
}
