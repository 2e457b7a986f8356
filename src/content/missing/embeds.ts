import { isWidgetName } from "../../core/page-hints.js";
import { createElement, type Element, isElement } from "../html/tree.js";
import { resolveUrl } from "../markdown/urls.js";
import { oneLine } from "../text.js";

/** What an `<iframe>`, `<frame>`, `<embed>` or `<object>` shows. */
export interface Embed {
  kind: "frame" | "pdf" | "file" | "player";
  url?: string;
  title?: string;
}

/** A smaller frame is a button or a tracker. */
const MIN_PIXELS = 50;
/** The IAB's standard ad units. */
const AD_SIZE =
  /^(300x(50|100|250|600|1050)|320x(50|100|480)|336x280|728x90|468x60|970x(90|250)|1[26]0x600|250x250|200x200|180x150)$/;
const PLAYER =
  /\b(youtube(-nocookie)?|youtu\.be|vimeo|dailymotion|twitch|tiktok|spotify|soundcloud|brightcove|wistia|giphy|acast|\w*player\w*|videos?|podcasts?)\b|\.(mp[34]|webm|swf)\b/i;
const PDF_PATH = /\.pdf($|[?#])/i;
const DOCUMENT_PATH = /\.(docx?|xlsx?|pptx?|od[tsp]|epub|csv)($|[?#])/i;

/**
 * Puts an empty `<embed>` with the same attributes in the place of each frame and object. It stays in the tree as
 * a placeholder, while their fallback content, which browsers do not show, is dropped.
 */
export function insertPlaceholders(elements: Element[]): void {
  const isReplaced = ({ tag }: Element): boolean => tag === "iframe" || tag === "frame" || tag === "object";
  for (const parent of new Set(elements.filter(isReplaced).map((element) => element.parent))) {
    if (!parent) continue;
    parent.children = parent.children.map((child) =>
      isElement(child) && isReplaced(child)
        ? { ...createElement("embed"), attrs: child.attrs, layout: child.layout, parent }
        : child,
    );
  }
}

/** Width and height in pixels; NaN where the markup does not say. */
function sizeOf({ attrs, layout }: Element): number[] {
  const stated = (side: string): number =>
    Number(
      RegExp(`(?:^|[;\\s])${side}:\\s*(\\d+)px`).exec(attrs.style ?? "")?.[1] ??
        attrs[side]?.replace(/px$/, ""),
    );
  return layout.size?.split("x").map(Number) ?? [stated("width"), stated("height")];
}

/** The PDF that a viewer is given in its query, as pdf.js and Google's viewer are. */
function viewedPdf(viewer: string): string | undefined {
  const { searchParams } = new URL(viewer);
  const file = searchParams.get("file") ?? searchParams.get("url") ?? "";
  const isViewer = /\b(viewer|gview)\b/.test(viewer.split("?")[0] ?? "");
  return file && isViewer && (PDF_PATH.test(file) || /pdf/i.test(viewer))
    ? resolveUrl(file, viewer, /^https?:$/)
    : undefined;
}

/** What a placeholder stands for. Undefined for adverts, widgets, pictures, and frames that have been inlined. */
export function embedOf(placeholder: Element, base: string): Embed | undefined {
  const { attrs, layout } = placeholder;
  const url = [attrs.src, attrs.data, attrs["data-src"], attrs["data-lazy-src"]]
    .map((source) => resolveUrl(source?.trim() || undefined, base, /^https?:$/))
    .find(Boolean);
  const title = oneLine(attrs.title ?? attrs["aria-label"] ?? "", 100) || undefined;
  const size = sizeOf(placeholder);
  if (layout.frame === "inlined" || size.some((pixels) => pixels < MIN_PIXELS)) return undefined;
  if (url && (/pdf/i.test(attrs.type ?? "") || PDF_PATH.test(new URL(url).pathname)))
    return { kind: "pdf", url, title };
  const pdf = url && viewedPdf(url);
  if (pdf) return { kind: "pdf", url: pdf, title };

  // A long title or the last part of a long path may be about adverts without being one.
  const address = url?.split(/[?#]/)[0]?.replace(/\/[^/]{25,}\/?$/, "") ?? "";
  const label = title && title.length < 25 ? title : "";
  const isAdvert = AD_SIZE.test(size.join("x")) || /\bad(vertisement)?( content)?$/i.test(title ?? "");
  if (isAdvert || isWidgetName(`${attrs.id} ${attrs.name} ${label} ${address} ${attrs.class}`))
    return undefined;
  if (/^image\//.test(attrs.type ?? "") || /\.(svg|png|jpe?g|gif|webp)$/i.test(address)) return undefined;
  if (url && DOCUMENT_PATH.test(url)) return { kind: "file", url, title };
  if (url && PLAYER.test(address)) return { kind: "player", url, title };
  return url || attrs.srcdoc || layout.frame ? { kind: "frame", url, title } : undefined;
}
