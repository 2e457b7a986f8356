import { type Element, find, findAll, namesOf, textOf } from "../html/tree.js";
import { oneLine } from "../text.js";
import { AUTHOR, BY, MODIFIED, WRITTEN } from "./labels.js";
import type { TextLine } from "./lines.js";
import { isFullName, isName, leadingName, splitNames, withoutJobTitles } from "./names.js";
import { datesIn } from "./written-date.js";

const LABEL = `(?:(?:${WRITTEN}) )?(?:${BY}) ?:? |(?:${AUTHOR}|redaktion) ?[:：/／] ?`;
const LEADING_LABEL = new RegExp(`^(?:${LABEL}|(?:${AUTHOR}) )`, "i");
/** A label at the start of a line, or after a date or a separator. */
const INNER_LABEL = new RegExp(
  String.raw`(?:^|[\d|｜·•/,–—(（日-] ?|\d(?:\.| ?Uhr| ?[ap]\.?m\.?) )(?:${LABEL})(.+)`,
  "i",
);
/** "By" later in a line such as "Posted in News by Ana Lima". */
const LATE_LABEL = new RegExp(
  `^(?:this entry was )?(?:${WRITTEN}) (?:on|in|am|le|dans|el|en) .*? (?:${BY}) (.+)`,
  "i",
);
/** How the heading or the link of a box about the author begins. */
const BOX_LABEL = new RegExp(
  `^(?:about|über|sobre|à propos de|.*(?:posts|articles|beiträge|artikel) (?:${BY})):? `,
  "i",
);
/** What follows the names in a byline: a separator, a preposition, a date or a handle. */
const AFTER_NAMES =
  / (?:[·•/–—-]+|on|am|le|el|il|em|op|in|for|für|at|[Uu]pdated|[Pp]ublished|[Pp]osted|Erstellt|Veröffentlicht)(?:[ :].*|$)| ?[|｜(（].*|,? [\d@].*| \S+[:：].*/;
/** The word between a full name and a date, if it is in lower case or ends like the name of a day. */
const WEEKDAY = /(?<= \S+) (?:[a-z]\S+|\S+(?:day|tag|woch),?)$/;
/** Credits for other work than the text. */
const OTHER_CREDIT =
  /^\W*(©|(photo|foto|image|bild|illustrat|cr[eé]dit|translat|übersetz)\S*( ?:| (by|von|par|por|credit)\b))/i;

const AUTHOR_NAME =
  /\b(by-?line|(post|entry|article)?(author|autor)(s|in|en|e|name)?|auteurs?|writer|(posted|submitted|created|written)-?by)\b/;
const NOT_A_NAME =
  /\b(avatar|image|photo|bio|description|role|job|position|label|date|social|share|twitter|follow|more|count)\b/;
const AUTHOR_PATH =
  /\/(authors?|autor(en|es|in|[ei])?|auteurs?|contributors?|journalists?|writers?)\/[^/]|[?&]author=/;
/** Links to people of any kind, who are authors only near the headline. */
const PROFILE_PATH = /\/(profiles?|profil|users?|people|staff|team|by|redaktion)\/[^/]|\/@[\w.-]+\/?($|\?)/;

/** How many elements of one line are read for names. Each is compared with the others. */
const MAX_ELEMENTS = 30;

export function withoutLabel(text: string): string {
  return text.replace(LEADING_LABEL, "");
}

/**
 * The names with which `text` begins. A name ends with its own element, if it has one among `elements`: only the
 * style sheet may separate it from a job title.
 */
function namesAt(text: string, elements: Element[]): string[] {
  const beforeDate = datesIn(text, undefined)[0]?.before.replace(WEEKDAY, "") ?? text;
  const texts = elements.map((element) => withoutLabel(oneLine(textOf(element)))).filter(isFullName);
  const names = splitNames(beforeDate.replace(AFTER_NAMES, "")).map(
    (name) => texts.findLast((own) => name.startsWith(own)) ?? name.replace(/(?<=\p{Ll}{3})\.$/u, ""),
  );
  const end = names.findIndex((name, index) => index > 0 && !isFullName(name));
  return end < 0 ? names : names.slice(0, end);
}

function isMarkedAsAuthor(element: Element): boolean {
  const { tag, attrs } = element;
  const names = namesOf(element);
  return (
    /\b(author(?!i)|creator)/.test(`${attrs.rel} ${attrs.itemprop} ${attrs.property}`) ||
    /^author(-?name)?$/i.test(attrs["data-testid"] ?? "") ||
    (tag === "a" && AUTHOR_PATH.test(attrs.href ?? "")) ||
    (AUTHOR_NAME.test(names) && !NOT_A_NAME.test(names))
  );
}

/** The names in an element that is marked up as the author's. They may be user names, without capitals. */
function markedNames(element: Element): string[] {
  const isInnerName = (inner: Element): boolean =>
    inner.size > 1 && (inner.attrs.itemprop === "name" || /\b((user)?name|fn)\b/.test(namesOf(inner)));
  const holder = find(element, isInnerName) ?? element;
  const text = oneLine(textOf(holder));
  if (OTHER_CREDIT.test(text)) return [];
  const rest = INNER_LABEL.exec(text)?.[1] ?? text.replace(BOX_LABEL, "");
  const parts = findAll(holder, ({ size }) => size > 0).slice(0, MAX_ELEMENTS);
  const [first = "", ...others] = namesAt(withoutLabel(rest), parts);
  const capitalised = leadingName(first);
  if (capitalised.includes(" ")) return [capitalised, ...others];
  return first.split(" ").length <= 2 && !/\d\d|:$/.test(first) && !LEADING_LABEL.test(`${first} `)
    ? [first]
    : [];
}

/** The names after "By" or "Author:". Prose that begins so, such as "By Monday it had…", has other words too. */
function labelledNames({ text, elements }: TextLine): string[] {
  const rest = (INNER_LABEL.exec(text) ?? LATE_LABEL.exec(text))?.[1];
  if (!rest) return [];
  const names = namesAt(
    rest,
    elements.filter(({ size }) => size < 50),
  );
  const [first = ""] = names;
  if (isFullName(first)) return names;
  // One word is a name only beside a date, or with a capital in a line that has a colon or a number.
  const isUserName = /^\p{L}\S+$/u.test(first) && datesIn(text, undefined).length > 0;
  return isUserName || (/[:\d]/.test(text) && leadingName(first) === first.replace(/\d+$/, "")) ? names : [];
}

/** The authors that a line names. Whoever took a photograph or made an update is none. */
export function bylineIn(line: TextLine): string[] {
  const { text, elements } = line;
  const isUpdate = MODIFIED.test(text.slice(0, 20)) && !LEADING_LABEL.test(text);
  if (OTHER_CREDIT.test(text) || (isUpdate && !elements.some(isMarkedAsAuthor))) return [];
  const marked = elements.filter((one) => one.size <= 100 && isMarkedAsAuthor(one)).slice(0, MAX_ELEMENTS);
  const names = [...new Set([...labelledNames(line), ...marked.flatMap(markedNames)])].filter(isName);
  const full = names.filter(isFullName);
  // An outer element repeats the name of an inner one, with the words beside it.
  const best = withoutJobTitles(full.length > 0 ? full : names);
  return best.filter((name) => !best.some((other) => other !== name && name.includes(other)));
}

/** The people whose profiles a line links to, if it begins with the first of them. */
export function profilesIn({ text, elements }: TextLine): string[] {
  const names = elements
    .filter(({ tag, attrs }) => tag === "a" && PROFILE_PATH.test(attrs.href ?? ""))
    .map((link) => oneLine(textOf(link)))
    .filter(isFullName);
  return names[0] && text.startsWith(names[0]) ? names : [];
}
