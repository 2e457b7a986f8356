import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeText } from "../../src/content/charset.js";
import { mediaKind } from "../../src/content/media.js";

const bytes = (text: string) => Buffer.from(text, "latin1");

test.each([
  ["TEXT/HTML; charset=utf-8", undefined, "html"],
  ["application/xhtml+xml", undefined, "html"],
  ["application/ld+json", undefined, "json"],
  ["text/markdown", "<div>", "markdown"],
  ["application/atom+xml", undefined, "text"],
  ["text/csv", undefined, "text"],
  ["text/plain", "<html>", "text"],
  ["image/svg+xml", undefined, "unsupported"],
  ["text/event-stream", undefined, "unsupported"],
  ["application/zip", "PK\x03\x04", "unsupported"],
  ["application/zip", `PK\x03\x04${"\0".repeat(26)}setup.exe`, "unsupported"],
  ["application/zip", `PK\x03\x04${"\0".repeat(26)}[Content_Types].xml`, "office"],
  [undefined, `PK\x03\x04${"\0".repeat(26)}mimetypeapplication/epub+zip`, "office"],
  ["application/octet-stream", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", "office"],
  ["application/vnd.ms-excel.sheet.macroEnabled.12", undefined, "office"],
  ["application/msword", "{\\rtf1", "office"],
  ["application/msword", "<!DOCTYPE html><title>Sign in", "html"],
  ["application/vnd.ms-excel", "PK,Port\n1,Cork", "text"],
  [undefined, undefined, "unknown"],
  ["application/octet-stream", undefined, "unknown"],
  ["binary/octet-stream", "%PDF-1.7", "pdf"],
  ["text/html", "\r\n%PDF-1.4", "pdf"],
  ["image/png", "%PDF-1.4", "pdf"],
  ["text/plain", "Files begin with %PDF-1.4", "text"],
  ["application/pdf", "<!DOCTYPE html><title>Sign in", "html"],
  ["application/octet-stream", "\x7fELF\x02\x01\0", "unsupported"],
  [undefined, "\xef\xbb\xbf <!doctype html>", "html"],
  [undefined, '{ "a": 1 }', "json"],
  [undefined, "[a link](x)", "text"],
  [undefined, "\xff\xfeh\0i\0", "text"],
  [undefined, "", "text"],
])("%s beginning %j is %s", (type, start, kind) => {
  expect(mediaKind(type, start === undefined ? undefined : bytes(start))).toBe(kind);
});

test.each([
  ["text/html; charset=Shift_JIS", "\x93\xfa\x96\x7b", "日本"],
  ['text/plain;charset="gb2312"', "\xd6\xd0\xce\xc4", "中文"],
  ["text/html; charset=euc-kr", "\xc7\xd1\x8c\x63", "한똠"],
  ["text/html; charset=iso-8859-1", "\x93\x80\x94", "“€”"],
  ["text/html; charset=iso-2022-jp", "\x1b$BF|K\\\x1b(B", "日本"],
  ["text/html", "<meta charset=koi8-r>\xcd\xc9\xd2", "мир"],
  ["text/html", '<meta http-equiv="Content-Type" content="text/html; charset=big5">\xa4\xa4', "中"],
  ["text/html", `<head>${" ".repeat(5000)}<meta charset="windows-1251">\xec\xe8\xf0`, "мир"],
  ["text/html; charset=nonsense", "<meta charset=koi8-r>\xcd\xc9\xd2", "мир"],
  ["text/html; charset=windows-1251", "<meta charset=koi8-r>\xec\xe8\xf0", "мир"],
  ["application/rss+xml", '<?xml version="1.0" encoding="ISO-8859-2"?>\xb3', "ł"],
  ["text/html; charset=koi8-r", "\xef\xbb\xbf\xc3\xa9", "é"],
  ["text/plain; charset=utf-8", "\xff\xfe\xe9\0", "é"],
  ["text/html", "<!-- <meta charset=koi8-r> -->\xc3\xa9", "é"],
  ["text/markdown", "<meta charset=koi8-r>\xc3\xa9", "é"],
  ["text/html", "<meta charset=windows-1252>\xc3\xa9", "é"],
  ["text/html", "<meta charset=iso-2022-jp>\x1b$BF|K\\\x1b(B", "日本"],
  ["text/plain", "h\0\xe9\0", "hé"],
  [undefined, "caf\xe9 \x80", "café €"],
])("decodes case %#, of type %s", async (type, body, ending) => {
  const text = await decodeText(bytes(body), type);
  expect(text.slice(-ending.length)).toBe(ending);
  expect(text).not.toContain("\ufeff");
});

test("any bytes under any label give text", async () => {
  const label = fc.oneof(
    fc.string(),
    fc.constantFrom("utf-16", "hz-gb-2312", "x-user-defined", "gb18030", "utf-7"),
  );
  const property = fc.asyncProperty(fc.uint8Array(), label, async (body, charset) => {
    expect(await decodeText(body, `text/html; charset=${charset}`)).toBeTypeOf("string");
  });
  await fc.assert(property, { seed: 4, numRuns: 500 });
});
