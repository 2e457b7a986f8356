/** Readers for the fields of news, pictures and videos, whose values come from JSON of any shape. */
import { isWebUrl, webUrl } from "../core/util/urls.js";
import { collapseSpaces } from "./dom.js";

export type JsonObject = Record<string, unknown>;

/** `fields` without those that are undefined, empty, zero or false. */
export function definedOnly<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value)) as Partial<Fields>;
}

export function objectOf(value: unknown): JsonObject {
  return typeof value === "object" && value !== null ? (value as JsonObject) : {};
}

/** The object that `json` holds, or else an empty one. */
export function parseObject(json = ""): JsonObject {
  try {
    return objectOf(JSON.parse(json));
  } catch {
    return {};
  }
}

/** A text on one line, without the private-use characters with which Bing marks the query's words. */
export function textOf(value: unknown): string {
  return typeof value === "string" ? collapseSpaces(value.replace(/[\ue000\ue001]/g, "")) : "";
}

export function pixelsOf(value: unknown): number | undefined {
  const pixels = typeof value === "string" ? Number(value) : value;
  return typeof pixels === "number" && Number.isSafeInteger(pixels) && pixels > 0 ? pixels : undefined;
}

/** The seconds of a length such as `9:20` or `4:01:40`. */
export function secondsOf(value: unknown): number | undefined {
  const clock = textOf(value);
  if (!/^\d{1,4}(?::\d\d){1,2}$/.test(clock)) return undefined;
  return clock.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0);
}

/** A picture's absolute http(s) URL, as written if that is safe to show. Inline data gives nothing. */
export function pictureUrl(value: unknown, page: URL): string | undefined {
  if (typeof value !== "string" || value.trim() === "") return undefined;
  return isWebUrl(value) && !/[\s\p{C}\\"<>]/u.test(value) ? value : webUrl(value, page)?.href;
}
