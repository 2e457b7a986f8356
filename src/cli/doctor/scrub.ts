import { type CheerioAPI, load } from "cheerio";
import type { PageSnapshot } from "../../core/page.js";

/** No parser reads these, and they hold most of what an engine knows of a person. */
const DROPPED = "script, style, link, template, svg > *, meta:not([http-equiv=refresh i])";

/** Where engines put the account and the place: around the results, and in elements named for them. */
const MARGINS =
  "header, footer, [role=banner], [role=contentinfo], #gb, #footcnt, #fbar, #swml, #b_header, #b_footer";
const PERSONAL_NAME =
  /account|profile|user-?name|avatar|signed-?in|logged-?in|location|\bgeo|\bid_[a-z]\b|whoami/i;
const PERSONAL_PHRASE =
  /\b(account:|(?:signed|logged) in as|hi,|hello,|welcome(?: back)?,|your location(?: is)?:?|location:|results (?:for|near)|near)\s+(\p{Lu}[^\n.·|()<>!]{1,60})/giu;
const PLACE_BEFORE = /[^\n.·|]{2,80}(?=\s[-–·]\s+(?:from|based on) your )/gi;

/** The attributes that a page's structure is made of. */
const STRUCTURAL =
  /^(class|id|role|type|name|for|rel|method|lang|dir|jsname|jscontroller|data-testid|data-layout)$/;
const ADDRESSES = /^(href|action|formaction|src|data-(href|url))$/;
const NEEDLESS = /^(on.*|srcset|srcdoc|ping|nonce|data-src.*|jsdata|data-(lat|lon|lng|geo|loc).*)$/;
/** The parameters that hold the query, the page number or a result's URL. */
const PLAIN_PARAMETERS = /^(q|start|first|s|url|u|uddg)$/;

const EMAIL = /[\p{L}\d._+-]{1,64}(?:@|%40)[\p{L}\d-]{1,63}(?:\.[\p{L}\d-]{1,63})+/gu;
const IPV4 = /(?<!\d)\d{1,3}(?:\.\d{1,3}){3}(?!\d)/g;
const IPV6 =
  /(?<![\da-f:])(?:(?:[\da-f]{1,4}:){7}[\da-f]{1,4}|(?:[\da-f]{1,4}:){1,6}(?::[\da-f]{1,4}){1,6}|(?:[\da-f]{1,4}:){2,7}:)/gi;
const COORDINATE = /\d{1,3}\.\d{4,}/g;
const WORD = /[\w+=-]{16,}/g;

/**
 * A page for a bug report. Its elements, classes and results stay; scripts, IP and e-mail addresses, account
 * names, places and tokens go. The markup is by definition unknown, so this is a best effort.
 */
export function scrubPage({ url, html }: PageSnapshot): string {
  const $ = load(html, { scriptingEnabled: false });
  $(DROPPED).remove();
  const personal = personalElements($);
  const clean = cleaner(learnNames($, personal.named));

  for (const node of $.root().find("*").addBack().contents()) {
    if (node.nodeType === 8) $(node).remove();
    if (node.nodeType === 3 && "data" in node) {
      node.data = personal.all.has(node.parent) ? masked(node.data) : clean(node.data);
    }
  }
  for (const element of $.root().find("*")) {
    for (const [name, value] of Object.entries(element.attribs)) {
      const isField = name === "value" && !PLAIN_PARAMETERS.test(element.attribs.name ?? "");
      if (NEEDLESS.test(name) || (name === "src" && element.name !== "iframe")) $(element).removeAttr(name);
      else if (STRUCTURAL.test(name)) element.attribs[name] = withoutAddresses(value);
      else if (name === "style") element.attribs[name] = clean(value.replace(/url\([^)]*\)/gi, "none"));
      else if (personal.all.has(element) || isField) element.attribs[name] = masked(value);
      else element.attribs[name] = ADDRESSES.test(name) ? scrubUrl(value, clean) : clean(value);
    }
  }
  const source = scrubUrl(url, withoutTokens).replaceAll("--", "%2D%2D");
  return `<!-- saved from url=(${String(source.length).padStart(4, "0")})${source} -->\n${$.html()}`;
}

/** `named` are small elements that say what they hold; `all` adds the margins, and everything inside both. */
function personalElements($: CheerioAPI): { named: string[]; all: Set<unknown> } {
  const named = $("body *").filter((_, element) => {
    const names = Object.entries(element.attribs).flatMap(([name, value]) =>
      /^(id|class|aria-label|data-testid)$/.test(name) ? value : name,
    );
    return PERSONAL_NAME.test(names.join(" ")) && $(element).text().length < 300;
  });
  // A result may have a header of its own.
  const margins = $(MARGINS).filter((_, element) => $(element).parents("li, article").length === 0);
  const roots = named.add(margins);
  return {
    named: named.toArray().map((element) => $(element).text()),
    all: new Set(roots.find("*").add(roots)),
  };
}

/** The names and places that the page gives away, which may also stand elsewhere in it. */
function learnNames($: CheerioAPI, namedTexts: string[]): string[] {
  const labels = $("[aria-label], [title], [alt]")
    .toArray()
    .flatMap(({ attribs }) => [attribs["aria-label"], attribs.title, attribs.alt]);
  const lines = $("body, body *")
    .toArray()
    .map((element) => $(element))
    .filter((element) => element.find("div, p, li").length === 0)
    .map((element) => element.text());
  const text = [...labels, ...lines].join("\n");
  const found = [
    ...[...text.matchAll(PERSONAL_PHRASE)].map((match) => match[2] ?? ""),
    ...(text.match(PLACE_BEFORE) ?? []),
    ...namedTexts.filter((name) => name.trim().length <= 60),
  ];
  const names = found.flatMap((name) => [name, ...name.split(",")]).map((name) => name.trim());
  return [...new Set(names)].filter((name) => name.length >= 3 && !/^\p{Ll}+( |$)/u.test(name));
}

function cleaner(names: string[]): (text: string) => string {
  const longestFirst = names.toSorted((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((rest, name) => rest.replaceAll(name, masked), withoutTokens(text));
}

function masked(text: string): string {
  return text.replace(/\p{L}/gu, "x").replace(/\p{N}/gu, "0");
}

function withoutAddresses(text: string): string {
  return text.replace(EMAIL, "user@example.com").replace(IPV4, "192.0.2.1").replace(IPV6, "2001:db8::1");
}

/** A token is a long run that no words joined by hyphens would make. */
function withoutTokens(text: string): string {
  const isToken = (run: string): boolean =>
    run.split(/[-_+=]/).some((part) => part.length >= 4 && /\d[a-z]|[a-z]\d|\d{9}|\w{24}/i.test(part)) ||
    /([a-z][A-Z].*){4}/.test(run.slice(0, 24));
  return withoutAddresses(text)
    .replace(COORDINATE, "0.0")
    .replace(WORD, (run) => (isToken(run) ? masked(run) : run));
}

function scrubUrl(address: string, clean: (text: string) => string): string {
  const [, start = "", rest = ""] = /^([^?#]*)(.*)$/s.exec(address) ?? [];
  const parameters = rest.replace(/([^?&#=]+)=([^&#]*)/g, (_, name: string, value: string) => {
    if (!PLAIN_PARAMETERS.test(name)) return `${name}=${masked(value)}`;
    // Bing's links carry the result's URL in base64, which would pass for a token.
    if (name === "u" && value.startsWith("a1aHR0c")) return `u=${value}`;
    const decoded = new URLSearchParams(`v=${value}`).get("v") ?? "";
    return `${name}=${encodeURIComponent(scrubUrl(decoded, clean))}`;
  });
  return clean(start.replace(/\/\/[^/@]*@/, "//")) + (rest.includes("=") ? parameters : clean(rest));
}
