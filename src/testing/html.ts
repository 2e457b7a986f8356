/** Markup that is safe to put in a page as it is. */
export class Html {
  constructor(readonly text: string) {}
}

type HtmlPart = Html | string | number | false | undefined | HtmlPart[];

function toMarkup(part: HtmlPart): string {
  if (part instanceof Html) return part.text;
  if (Array.isArray(part)) return part.map(toMarkup).join("");
  if (part === undefined || part === false) return "";
  return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template whose values are escaped. Line breaks and their indents are dropped, as engines minify. */
export function html(strings: TemplateStringsArray, ...parts: HtmlPart[]): Html {
  return new Html(strings.map((text, index) => text.replace(/\n\s*/g, "") + toMarkup(parts[index])).join(""));
}

/** A value as a literal inside a script. */
export function json(value: unknown): Html {
  return new Html(JSON.stringify(value).replaceAll("<", "\\u003c"));
}

/** A whole document. */
export function page(title: string, body: Html, bodyClass?: string): Html {
  return html`<!doctype html><html lang="en"><head><meta charset="utf-8"><title>${title}</title>
    <link rel="icon" href="data:,">
    <style>
      body{font:15px/1.5 system-ui,sans-serif;max-width:720px;margin:32px 40px;color:#202124;background:#fff}
      h2,h3{font-size:18px;margin:20px 0 0}ol{list-style:none;padding:0}
    </style>
    </head><body${bodyClass && html` class="${bodyClass}"`}>${body}</body></html>`;
}

export function hiddenInputs(fields: Record<string, string | number>): Html[] {
  return Object.entries(fields).map(
    ([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`,
  );
}

/** A path with a query string. */
export function href(path: string, params: Record<string, string | number>): string {
  const pairs = Object.entries(params).map(([name, value]) => [name, String(value)]);
  return `${path}?${new URLSearchParams(pairs)}`;
}
