import { claimsArticle, languageOf, ownData } from "../html/metadata.js";
import { type Element, namesOf } from "../html/tree.js";
import { toIsoDate } from "../iso-date.js";
import type { ParsedHtml } from "../page.js";
import type { CreditLines, TextLine } from "./lines.js";
import { findDate } from "./written-date.js";

const DATE_TAGS = `article:published_time datepublished og:published_time og:article:published_time
  article:published citation_publication_date citation_date dc.date.issued dcterms.issued dcterms.created
  dc.date.created dc.date dcterms.date date pubdate publishdate publish-date publish_date publication_date
  published_time published-date parsely-pub-date sailthru.date cxenseparse:recs:publishtime`.split(/\s+/);

const PUBLISHED =
  /publi|posted|written|created|veröffentlich|erschienen|erstellt|geschrieben|verfasst|\bdat(e|um|a)\b|fecha|pubblica|geplaatst|opublikowan|dodano|опублик|发布|發[布佈]|公開|投稿|입력/i;
const MODIFIED =
  /updat|modifi|edited|revis|reviewed|aktualis|geändert|änderung|bearbeitet|mise? à jour|a[ck]?tuali[zs]|aggiorna|bijgewerkt|обновл|更新|수정/i;
/** Words that give a date to something other than the page, such as an event or an offer. */
const OTHER_EVENT =
  /\b(until|till|from|since|deadline|due|expires?|ends?|starts?|when|valid|deliver\w*|arrives?|joined|born|died|today|retrieved|accessed|bis|ab|seit|termin|wann|beginn|heute|jusqu\w*|hasta|desde|hoy)\b/i;
const DATE_NAME = /\b(date|datum|time|timestamp|published|posted|pubdate|meta|metadata|byline|dateline)\b/;
/** A lower-case word that no byline has. */
const PROSE_WORD = /(?<!\S)(?!read|min|com|door|przez|\p{L}+(day|di|edì|es|ado|ingo|che)\b)\p{Ll}{4}/u;
const DAY_MS = 86_400_000;

/** The date in an element's attributes: `<time>`, microdata, and the hAtom microformat. */
function markedDate(element: Element): string | undefined {
  const { tag, attrs } = element;
  if (tag === "time" || attrs.itemprop?.includes("datePublished"))
    return toIsoDate(attrs.datetime ?? attrs.content);
  return /\bpublished\b/.test(namesOf(element)) ? toIsoDate(attrs.title) : undefined;
}

function isModifiedMark(element: Element): boolean {
  const names = `${namesOf(element)} ${element.attrs.itemprop}`;
  return MODIFIED.test(names) && !/publi/i.test(names);
}

interface ShownDate {
  date: string;
  /** Whether words or markup say that it is the date of publication. */
  isLabelled: boolean;
  /** Whether markup says that it is a date. */
  isMarked: boolean;
}

/** The date that a line gives for the page. A date in a sentence, or that of an update, is none. */
function dateIn({ text, elements }: TextLine, language: string | undefined): ShownDate | undefined {
  const written = findDate(text, language);
  const marked = elements
    .filter((element) => !isModifiedMark(element))
    .map(markedDate)
    .find(Boolean);
  const date = marked ?? written?.date;
  const label = written?.before ?? text.slice(0, 30);
  if (!date || MODIFIED.test(label) || OTHER_EVENT.test(label)) return undefined;
  const names = elements.map((element) => `${namesOf(element)} ${element.attrs.itemprop ?? ""}`).join(" ");
  const isLabelled =
    (label.length < 60 && PUBLISHED.test(label)) || /publi|entry-date|post-date/i.test(names);
  if (!marked && !isLabelled && elements.some(isModifiedMark)) return undefined;
  const isMarked = marked !== undefined || DATE_NAME.test(names);
  const isProse = PROSE_WORD.test(`${label} ${written?.after.slice(0, 12)}`);
  return isLabelled || isMarked || !isProse ? { date, isLabelled, isMarked } : undefined;
}

/** The date with which a report begins, as in "Berlin, 5 March 2024 – The board…". */
function datelineIn(opening: string, language: string | undefined): string | undefined {
  const { date, before = "", after = "" } = findDate(opening, language) ?? {};
  return /^$|^.{2,45}[,(–—-]( den)?$/.test(before) && /^[-–—.:)(/|]/.test(after) ? date : undefined;
}

function dateInUrl(url: string): string | undefined {
  const [, year, , month, day] = /\/((?:19|20)\d\d)([/-]?)(\d\d)\2(\d\d)(?=[/_-])/.exec(url) ?? [];
  return year && toIsoDate(`${year}-${month}-${day}`);
}

/** When the page was published. The dates of comments, other pages, updates and events are never used. */
export function dateOf(page: ParsedHtml, lines: CreditLines): string | undefined {
  const { declared, url } = page;
  const language = languageOf(declared);
  const isPlausible = (date: string | undefined): date is string =>
    date !== undefined && !/^(1970-01-01|0001)/.test(date) && Date.parse(date) < Date.now() + 2 * DAY_MS;
  const shownIn = (some: TextLine[]): ShownDate[] =>
    some.flatMap((line) => dateIn(line, language) ?? []).filter(({ date }) => isPlausible(date));
  const header = shownIn(lines.header);
  const shown = (header.find(({ isLabelled }) => isLabelled) ?? header[0])?.date;

  const data = ownData(declared);
  const stated = [
    ...data.map((one) => one.datePublished),
    ...DATE_TAGS.map((name) => declared.meta.get(name)),
    ...data.map((one) => one.dateCreated ?? one.uploadDate),
  ]
    .map((value) => toIsoDate(value) ?? findDate(String(value), language)?.date)
    .find(isPlausible);
  if (stated) {
    // A timestamp near midnight falls on another day in the publisher's time zone. The page shows that day.
    const isOtherZone =
      shown?.length === 10 &&
      stated.length > 10 &&
      !stated.startsWith(shown) &&
      Math.abs(Date.parse(stated) - Date.parse(`${shown}T12:00Z`)) < DAY_MS * 0.85;
    return isOtherZone ? shown : stated;
  }
  // Several dates under one headline are those of a list's entries.
  const isList = new Set(header.map(({ date }) => date.slice(0, 10))).size > 2;
  const near = [
    isList ? undefined : shown,
    ...lines.openings.map((text) => datelineIn(text, language)),
    dateInUrl(url),
  ];
  const date = near.find(isPlausible);
  if (date) return date;
  const elsewhere = shownIn(lines.body).filter(
    ({ isLabelled, isMarked }) => isLabelled || (isMarked && claimsArticle(declared)),
  );
  return new Set(elsewhere.map((one) => one.date.slice(0, 10))).size === 1 ? elsewhere[0]?.date : undefined;
}
