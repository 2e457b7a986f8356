import type { Element } from "domhandler";
import { getInnerHTML, textContent } from "domutils";
import type { ReadResult } from "./document.js";
import { fileDocument } from "./file.js";
import { incompleteContent } from "./incomplete.js";
import { toIsoDate } from "./iso-date.js";
import { joinBlocks } from "./markdown/blocks.js";
import type { Rendered } from "./markdown/inline.js";
import { renderHtml } from "./render-html.js";
import {
  attribute,
  childNamed,
  childrenNamed,
  escapeMarkup,
  localName,
  parentOf,
  rootName,
  visitXml,
} from "./xml.js";

/** Whether `text` is an RSS or Atom feed. */
export function isFeed(text: string): boolean {
  const root = /^\s*</.test(text) ? localName(rootName(text) ?? "") : "";
  return root === "rss" || root === "feed" || (root === "RDF" && text.includes("<channel"));
}

/** The first of these children that has text. `media:title` and the like describe an attachment, and come last. */
function field(parent: Element, ...names: string[]): Element | undefined {
  const found = [parent, ...childrenNamed(parent, "group")]
    .flatMap((outer) => names.flatMap((name) => childrenNamed(outer, name)))
    .filter((child) => textContent(child).trim());
  return found.find(({ name }) => !/^(media|itunes):/.test(name)) ?? found[0];
}

function textOf(element: Element | undefined): string {
  return element ? textContent(element).trim() : "";
}

/** Atom says whether a field is text or HTML. In RSS a title is text, and a description is HTML. */
function htmlOf(element: Element | undefined): string {
  if (!element) return "";
  const isHtmlByDefault =
    ["description", "encoded"].includes(localName(element.name)) && !element.name.startsWith("media:");
  const type = attribute(element, "type") ?? (isHtmlByDefault ? "html" : "text");
  if (type.includes("xhtml")) return getInnerHTML(element, { xmlMode: true });
  return type.includes("html") ? textOf(element) : escapeMarkup(textOf(element));
}

/** The URL that relative links in `element` are resolved against. */
function baseOf(element: Element | undefined, url: string): string {
  if (!element) return url;
  const outer = baseOf(parentOf(element), url);
  return URL.parse(element.attribs["xml:base"] ?? "", outer)?.href ?? outer;
}

function linkOf(entry: Element): string | undefined {
  const links = childrenNamed(entry, "link");
  const alternate = links.find(({ attribs }) => attribs.href && (attribs.rel ?? "alternate") === "alternate");
  const guid = childNamed(entry, "guid");
  const permalink =
    attribute(guid, "isPermaLink") !== "false" && /^https?:/.test(textOf(guid)) && textOf(guid);
  return (
    alternate?.attribs.href ??
    (textOf(field(entry, "link")) || permalink || attribute(childNamed(entry, "enclosure"), "url"))
  );
}

/** An item of a list: the entry's linked title and its date, and below them the fullest text that it carries. */
function renderEntry(entry: Element, url: string): Rendered {
  const link = linkOf(entry);
  const title = htmlOf(field(entry, "title")) || escapeMarkup(link ?? "");
  const written = textOf(field(entry, "published", "pubDate", "date", "updated"));
  const date = toIsoDate(written)?.slice(0, 10) ?? written;
  const head = [
    link ? `<a href="${escapeMarkup(link)}">${title}</a>` : title,
    date && `(${escapeMarkup(date)})`,
  ];
  const [body = ""] = ["encoded", "content", "description", "summary"]
    .map((name) => htmlOf(field(entry, name)))
    .sort((a, b) => b.length - a.length);
  // Each is parsed by itself, so that a tag that one leaves open does not take in the next.
  const { markdown, text } = joinBlocks(
    [head.join(" "), body].map((html) => renderHtml(html, baseOf(entry, url))),
  );
  return { markdown: markdown && `- ${markdown.replace(/\n(?=.)/g, "\n  ")}`, text };
}

/** A feed as a list of its entries, in its own order. */
export function readFeed(xml: string, url: string, name: string): Omit<ReadResult, "contentType"> {
  const entries: Rendered[] = [];
  let [title, description, language] = [name, "", ""];
  const onEntry = (entry: Element): unknown => entries.push(renderEntry(entry, url));
  const onFeed = (feed: Element): void => {
    title = renderHtml(htmlOf(field(feed, "title")), url).text || name;
    description = htmlOf(field(feed, "description", "subtitle"));
    language = textOf(field(feed, "language")) || (attribute(feed, "lang") ?? "");
  };
  const { isWellFormed } = visitXml(xml, { item: onEntry, entry: onEntry, channel: onFeed, feed: onFeed });
  const head = renderHtml(`<h1>${escapeMarkup(title)}</h1>${description}`, url);
  return {
    document: fileDocument(joinBlocks([head, ...entries]), { title, language }),
    warnings: isWellFormed
      ? []
      : [incompleteContent("The feed is cut short or damaged, so entries may be missing.")],
  };
}
