import { fieldOf, isData } from "../html/metadata.js";
import type { ParsedHtml } from "../page.js";

const SITE_TAGS = ["og:site_name", "application-name", "apple-mobile-web-app-title", "twitter:site"];

/** Lower-case letters and digits without accents, so that "Café Olé" matches `cafe-ole`. */
export function comparable(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

/** A test for the site's name, as its metadata or its host spells it. */
export function siteNameTest({ declared: { meta, data }, url }: ParsedHtml): (text: string) => boolean {
  const owners = data.slice(0, 50).map((one) => (one["@type"] === "WebSite" ? one : one.publisher));
  const host = URL.canParse(url) ? new URL(url).hostname.replace(/^www\./, "") : "";
  const names = new Set(
    [
      ...SITE_TAGS.map((tag) => meta.get(tag) ?? ""),
      ...owners.filter(isData).map(({ name }) => fieldOf(name)),
      host,
      ...host.split(".").slice(0, -1),
    ].map(comparable),
  );
  names.delete("");
  const withoutArticle = (text: string): string => text.replace(/^(the|der|die|das|le|la|el|il) /i, "");
  return (text) => names.has(comparable(text)) || names.has(comparable(withoutArticle(text)));
}
