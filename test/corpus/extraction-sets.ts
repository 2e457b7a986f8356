import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** A page of a corpus with its labelled content. */
export interface LabelledPage {
  id: string;
  url: string;
  html: string;
  content: string;
  pageType: string;
  half: "tuning" | "held out";
}

type Label = { url: string; articleBody?: string; mainContent?: string; pageType?: string };

const CORPUS = new URL("../../../shared/corpus/", import.meta.url);

export function readLabels<T>(set: string): T {
  return JSON.parse(readFileSync(new URL(`${set}/expected.json`, CORPUS), "utf8"));
}

export function readBytes(set: string, id: string): Buffer {
  return gunzipSync(readFileSync(new URL(`${set}/${id}.html.gz`, CORPUS)));
}

export function readHtml(set: string, id: string): string {
  return readBytes(set, id).toString();
}

/** The split depends only on a page's id. Rules are tuned on one half, and the other shows how they generalise. */
export function halfOf(id: string): LabelledPage["half"] {
  return createHash("sha256").update(id).digest().readUInt8(0) % 2 === 0 ? "tuning" : "held out";
}

export function readSet(set: "articles" | "pages"): LabelledPage[] {
  return Object.entries(readLabels<Record<string, Label>>(set)).map(([id, label]) => ({
    id,
    url: label.url,
    html: readHtml(set, id),
    content: label.articleBody ?? label.mainContent ?? "",
    pageType: label.pageType ?? "article",
    half: halfOf(id),
  }));
}
