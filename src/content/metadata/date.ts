import { claimsArticle, type Declared, languageOf, ownData } from "../html/metadata.js";
import { type Element, hasClass, namesOf } from "../html/tree.js";
import { toIsoDate } from "../iso-date.js";
import type { ParsedHtml } from "../page.js";
import { BY, MODIFIED, PUBLISHED } from "./labels.js";
import type { CreditLines, TextLine } from "./lines.js";
import { datesIn } from "./written-date.js";

/** The names of `<meta>` tags that give the time of publication, such as `og:pubdate` or `dc.date.issued`. */
const PUBLISHED_TAG =
  /(pub|publish|published|publication|post)[._-]?(date|time|at)$|(^date|[.:_])[._-]?(published|issued|created)$|^(citation_|sailthru\.)date$/;
/** Tags that content management systems also fill with the time of the last change. */
const UNSPECIFIC_TAGS = ["dc.date", "dcterms.date", "date"];

/** Words that give a date to something other than the page, such as an event or an offer. */
const OTHER_EVENT =
  /\b(until|till|from|since|deadline|due|expires?|ends?|starts?|when|valid|deliver\w*|arrives?|joined|born|died|today|retrieved|accessed|bis|ab|seit|termin|wann|beginn|heute|jusqu\w*|hasta|desde|hoy)\b/i;
/** The first day of a range, as in "5.–7. März 2024". */
const RANGE_START = /(^|\s)\d\d?\.?(\d\d?\.)? ?[–-]$/;
const DATE_LABEL = /\b(dat(e|um|a)|fecha|дата)\b/i;
const DATE_NAME =
  /(date|datum)\b|\b(time|timestamp|published|posted|submitted|created|meta|metadata|byline|dateline)\b/;
const PUBLISHED_NAME = /publish|publication|pubdate|entry-date|post-date|created/i;
/** A lower-case word that no byline has. Those of reading times, comment counts and weekdays are left out. */
const PROSE_WORD =
  /(?<!\S)(?!read|min|com|года|roku|\S+(day|d[iì]|es|ado|ingo|che|dag|feira),?(?!\S))\p{Ll}{4}/u;
/** "By" and the word after it, which may be a user name in lower case. */
const CREDIT = new RegExp(`(^| )(?:${BY})( \\S+|$)`, "gi");
const DAY_MS = 86_400_000;

/** An element's classes and id, and its properties in microdata and RDFa. */
function marksOf(element: Element): string {
  return `${namesOf(element)} ${element.attrs.itemprop ?? ""} ${element.attrs.property ?? ""}`;
}

/** The date in an element's attributes: `<time>`, microdata, RDFa and the hAtom microformat. */
function markedDate(element: Element): string | undefined {
  const { datetime, content, title } = element.attrs;
  const date = toIsoDate(datetime ?? content ?? title);
  if (!date || isModifiedMark(element)) return undefined;
  return element.tag === "time" || PUBLISHED_NAME.test(marksOf(element)) ? date : undefined;
}

function isModifiedMark(element: Element): boolean {
  const marks = marksOf(element);
  // hAtom requires the class `updated`, so themes add it to the one date that they show.
  const isOnlyDate = hasClass(element, "updated") && (hasClass(element, "date") || hasClass(element, "time"));
  return MODIFIED.test(marks) && !PUBLISHED_NAME.test(marks) && !isOnlyDate;
}

interface ShownDate {
  date: string;
  /** Whether words or markup say that it is the date of publication. */
  isLabelled: boolean;
  /** Whether words or markup say that it is a date. */
  isMarked: boolean;
}

function dayOf(date: string): string {
  return date.slice(0, 10);
}

function isOtherDate(label: string): boolean {
  return MODIFIED.test(label) || OTHER_EVENT.test(label) || RANGE_START.test(label);
}

/** The date that a line gives for the page. A date in a sentence, or that of an update, is none. */
function dateIn({ text, elements }: TextLine, language: string | undefined): ShownDate | undefined {
  const all = datesIn(text, language);
  const isRange = /^([–-]|to|bis)$/.test(all[1]?.before ?? "");
  const marked = elements.map(markedDate).find(Boolean);
  const candidates = all.filter(({ before }) => !isOtherDate(before));
  // A later date in the line counts only if markup or a label says that it is that of publication.
  const written =
    candidates.find(({ date }) => marked?.startsWith(date)) ??
    candidates.find((one) => one === all[0] || PUBLISHED.test(one.before));
  const label = written?.before ?? text.slice(0, 30);
  if (isRange || (!written && (all.length > 0 || isOtherDate(label)))) return undefined;
  // An attribute adds the time. Where it has another day, it is in another time zone or left over from a template.
  const date = written && !marked?.startsWith(written.date) ? written.date : marked;
  if (!date) return undefined;
  const marks = elements.map(marksOf).join(" ");
  const isLabelled = (label.length < 60 && PUBLISHED.test(label)) || PUBLISHED_NAME.test(marks);
  if (!marked && !isLabelled && elements.some(isModifiedMark)) return undefined;
  const isMarked =
    isLabelled ||
    marked !== undefined ||
    DATE_NAME.test(marks) ||
    (label.length < 20 && DATE_LABEL.test(label));
  const isProse = PROSE_WORD.test(`${label} ${written?.after.slice(0, 12)}`.replace(CREDIT, ""));
  return isMarked || !isProse ? { date, isLabelled, isMarked } : undefined;
}

/** The date with which a report begins, as in "Berlin, 5 March 2024 – The board…". */
function datelineIn(opening: string, language: string | undefined): string | undefined {
  const { date, before = "", after = "" } = datesIn(opening, language)[0] ?? {};
  return /^$|^.{2,45}[,(–—-]( den)?$/.test(before) && /^[-–—.:)(/|]/.test(after) ? date : undefined;
}

function dateInUrl(url: string): string | undefined {
  const [, year, , month, day] = /\/((?:19|20)\d\d)([/-]?)(\d\d)\2(\d\d)(?=[/_-])/.exec(url) ?? [];
  return year && toIsoDate(`${year}-${month}-${day}`);
}

function isPlausible(date: string | undefined): date is string {
  return date !== undefined && !/^(1970-01-01|0001)/.test(date) && Date.parse(date) < Date.now() + 2 * DAY_MS;
}

function firstDate(values: unknown[], language: string | undefined): string | undefined {
  return values
    .map(
      (value) =>
        toIsoDate(value) ?? (typeof value === "string" ? datesIn(value, language)[0]?.date : undefined),
    )
    .find(isPlausible);
}

/** What the metadata gives as the time of publication, the most reliable first. */
function publishedValues(declared: Declared): unknown[] {
  const { meta } = declared;
  const data = ownData(declared);
  return [
    ...data.map((one) => one.datePublished),
    meta.get("article:published_time"),
    ...[...meta].filter(([name]) => PUBLISHED_TAG.test(name)).map(([, value]) => value),
    ...data.map((one) => one.dateCreated ?? one.uploadDate),
  ];
}

/** Whether the day that the page shows is a better answer than the one in its metadata. */
function overrules({ date, isLabelled }: ShownDate, stated: string): boolean {
  if (dayOf(date) === dayOf(stated)) return false;
  // The metadata may give only the year, or the time at which the text was imported or changed.
  if (date.startsWith(stated) || (isLabelled && date < stated)) return true;
  // A timestamp near midnight falls on another day in the publisher's time zone.
  return (
    stated.length > 10 && Math.abs(Date.parse(stated) - Date.parse(`${dayOf(date)}T12:00Z`)) < DAY_MS * 0.85
  );
}

function countDays(dates: ShownDate[]): number {
  return new Set(dates.map(({ date }) => dayOf(date))).size;
}

/** The page's date among those near its headline. Of several, as in a list, only one may be labelled. */
function ownDateAmong(dates: ShownDate[]): ShownDate | undefined {
  if (countDays(dates) <= 2) return dates.find(({ isMarked }) => isMarked) ?? dates[0];
  const labelled = dates.filter(({ isLabelled }) => isLabelled);
  return countDays(labelled) === 1 ? labelled[0] : undefined;
}

/** When the page was published. The dates of comments, other pages, updates and events are never used. */
export function dateOf({ declared, url }: ParsedHtml, lines: CreditLines): string | undefined {
  const language = languageOf(declared);
  const shownIn = (some: TextLine[]): ShownDate[] =>
    some.flatMap((line) => dateIn(line, language) ?? []).filter(({ date }) => isPlausible(date));
  const shown = ownDateAmong(shownIn(lines.header));

  const stated = firstDate(publishedValues(declared), language);
  if (stated) return shown && overrules(shown, stated) ? shown.date : stated;

  const unspecific = firstDate(
    UNSPECIFIC_TAGS.map((name) => declared.meta.get(name)),
    language,
  );
  const inUrl = dateInUrl(url);
  const near = [
    shown?.isMarked ? shown.date : undefined,
    inUrl,
    shown?.date,
    ...lines.openings.map((text) => datelineIn(text, language)),
  ].find(isPlausible);
  if (near) return unspecific?.startsWith(near) ? unspecific : near;

  const only = (some: TextLine[]): string | undefined => {
    const dates = shownIn(some).filter(
      ({ isLabelled, isMarked }) => isLabelled || (isMarked && claimsArticle(declared)),
    );
    return countDays(dates) === 1 ? dates[0]?.date : undefined;
  };
  return only(lines.text) ?? unspecific ?? only(lines.body);
}
