/** ISO 8601 with the precision and the zone that `written` has, or `undefined` if it is no date. */
export function toIsoDate(written: unknown): string | undefined {
  if (typeof written !== "string") return undefined;
  const text = written.trim().slice(0, 80);
  if (/^(19|20)\d\d(-(0[1-9]|1[0-2]))?$/.test(text)) return text;
  const numeric =
    /^(\d{4})[-/.]?(\d\d)[-/.]?(\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d:?\d\d)?|$|\D)/.exec(
      text,
    );
  if (numeric) {
    const [, year, month, day, time, zone = ""] = numeric;
    const date = `${year}-${month}-${day}`;
    if (Number(year) < 1000 || !new Date(date).toJSON()?.startsWith(date)) return undefined;
    const moment = `${date}T${time}${zone.replace("UTC", "Z").replace(/(\d\d)(\d\d)$/, "$1:$2")}`;
    return Number.isNaN(Date.parse(moment)) ? date : moment;
  }
  const [words] = /\b(?:[a-z]{3,9}\.? \d\d?,?|\d\d? [a-z]{3,9},?) \d{4}\b/i.exec(text) ?? [];
  if (!words || !/\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i.test(words)) return undefined;
  return new Date(`${words} UTC`).toJSON()?.slice(0, 10);
}
