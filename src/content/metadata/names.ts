const NAME_WORD = String.raw`\p{Lu}[\p{L}\p{M}'’.-]*`;
const PARTICLE = "van|von|vom|de[nrl]?|d[aiou]|d[ao]s|l[ae]|zu|te[nr]|bin|al";
const CAPITALISED = new RegExp(`^${NAME_WORD}(?: (?:(?:${PARTICLE}) ){0,2}${NAME_WORD}){0,4}`, "u");
/** Chinese, Japanese and Korean names have no capitals, and at most one space. */
const EAST_ASIAN = /^[\u3040-\u9fff\uac00-\ud7a3]{1,4} ?[\u3040-\u9fff\uac00-\ud7a3]{1,3}$/;
const CONJUNCTION = / (?:and|und|et|y|e|en|i|и|&) /;
const JOB_TITLE =
  /\b(staff|writer|editor|reporter|correspondent|columnist|contributor|producer|manager|director|redakteur(in)?|korrespondent(in)?)\b/i;
const PLACEHOLDER =
  /^((the |den |die )?(author|autor(in)?)|admin(istrat(or|eur))?|super user|webmaster|unknown|anonym(ous|e)?|anónimo|null|none|user|facebook|twitter|e-?mail|follow)$/i;

/** Whether a text could name an author, as opposed to a URL, a default account or the label of a link. */
export function isName(text: string): boolean {
  return /\p{L}/u.test(text) && !/^(https?:|www\.|@|\/)/i.test(text) && !PLACEHOLDER.test(text);
}

/** The capitalised words with which a text begins. */
export function leadingName(text: string): string {
  return CAPITALISED.exec(text)?.[0] ?? "";
}

/** Whether a text has the form of one person's full name. */
export function isFullName(text: string): boolean {
  return (text.includes(" ") && leadingName(text) === text) || EAST_ASIAN.test(text);
}

/** The first entry stays in any case, since "Staff Writer" may be all that a page credits. */
export function withoutJobTitles(entries: string[]): string[] {
  return entries.filter((entry, index) => index === 0 || !JOB_TITLE.test(entry));
}

/** The names in a list such as "Ana Lima, Bo Berg and Cy Dunn". */
export function splitNames(text: string): string[] {
  const names = withoutJobTitles(text.split(/[,;、]/)).flatMap((part) => part.split(CONJUNCTION));
  return names.map((name) => name.trim()).filter(Boolean);
}
