import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { renderCsv } from "../../src/content/csv.js";
import { codesOf } from "../support/client.js";
import { fileFetcher } from "./fetch-file.js";

const fetchFile = fileFetcher();

describe("CSV", () => {
  const CSV = "Port,Dues\nCork,1.5\nOslo,";
  const TABLE = "| Port | Dues |\n| --- | --- |\n| Cork | 1.5 |\n| Oslo |  |";

  test.each([
    [{ type: "text/csv" }, CSV],
    [{ type: "text/csv", convert: true }, TABLE],
    [{ type: "text/csv", query: "Cork" }, TABLE],
    [{ type: "text/csv", query: "Cork", convert: false }, CSV],
    [{ type: "text/plain", name: "dues.csv", convert: true }, TABLE],
    [{ type: "text/plain", convert: true }, CSV],
    [{ type: "application/vnd.ms-excel", convert: true }, TABLE],
    [{ type: "application/octet-stream", convert: true }, TABLE],
  ])("with %j", async (served, content) => {
    expect(await fetchFile(CSV, served)).toMatchObject({ content, contentType: served.type, warnings: [] });
  });

  test.each([
    ["semicolons and decimal commas", "Port;Dues\r\nCork;1,5\r\nOslo;\r\n", TABLE.replace("1.5", "1,5")],
    ["a declared delimiter", "sep=;\nPort;Dues\nCork;1.5\nOslo;", TABLE],
    ["UTF-16 and tabs", Buffer.from(`\ufeff${CSV.replaceAll(",", "\t")}`, "utf16le"), TABLE],
    [
      "a title, and empty rows and columns",
      ",Dues 2024,,\n,,,\n,Port,Dues,\n,Cork,1.5,\n\n,Oslo,,",
      `Dues 2024\n\n${TABLE}`,
    ],
    ["an empty corner", ",Dues\nCork,1.5\nOslo,", TABLE.replace("Port", "")],
    [
      "quotes and Markdown",
      'a,b\n"x, ""y""\nz", "<i>|*"',
      '| a | b |\n| --- | --- |\n| x, "y" z | \\<i>\\|\\* |',
    ],
  ])("with %s", async (_name, body, content) => {
    expect((await fetchFile(body, { type: "text/csv", convert: true })).content).toBe(content);
  });

  test("keeps its own text, with a warning, if a quote is never closed", async () => {
    const page = await fetchFile('a,b\n"1,2\n3,4', { type: "text/csv", convert: true });
    expect(page.content).toBe('a,b\n"1,2\n3,4');
    expect(page.warnings).toMatchObject([{ message: expect.stringContaining("Quote Not Closed") }]);
  });

  test("every value stays in its cell", () => {
    const value = fc.stringMatching(/^[a-z0-9,;"|.-]{1,6}$/);
    const rows = fc.array(fc.tuple(value, value, value), { minLength: 1, maxLength: 6 });
    const property = fc.property(rows, fc.constantFrom(",", ";", "\t"), (values, delimiter) => {
      const grid = [["a", "b", "c"], ...values];
      const csv = grid.map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(delimiter));
      expect(renderCsv(csv.join("\n")).text).toBe(grid.map((row) => row.join("\t")).join("\n"));
    });
    fc.assert(property, { seed: 14, numRuns: 300 });
  });
});

describe("feeds", () => {
  const RSS = `<?xml version="1.0"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
<title>Port &amp; tide</title><description>News of the harbour</description><language>en-ie</language>
<item><title>Dues &lt;b&gt; rise</title><link>https://port.example/dues</link>
<pubDate>Tue, 05 Mar 2024 23:00:00 -0500</pubDate><description>Short</description>
<content:encoded><![CDATA[<p>By <b>10<sup>2</sup> euros]]></content:encoded></item>
<item><title>Ice</title><guid>https://port.example/ice</guid></item>
</channel></rss>`;

  test("RSS is its own text, or a list of dated links", async () => {
    const type = "application/rss+xml";
    expect((await fetchFile(RSS, { type })).content).toBe(RSS);
    expect(await fetchFile(RSS, { type, convert: true })).toMatchObject({
      title: "Port & tide",
      language: "en-ie",
      warnings: [],
      content: `# Port & tide

News of the harbour

- [Dues \\<b> rise](https://port.example/dues) (2024-03-05)

  By **10^2 euros**

- [Ice](https://port.example/ice)`,
    });
  });

  test("Atom gives the page's link, and the date of publication", async () => {
    const atom = `<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://port.example/news/"><title>Port</title>
      <entry><title type="html">Dues &amp;amp; fees</title><link rel="edit" href="/edit"/><link href="dues"/>
      <updated>2024-06-01T00:00:00Z</updated><published>2024-03-05T10:00:00Z</published>
      <content type="xhtml"><div><p>See <a href="more">more</a></p></div></content></entry></feed>`;
    expect((await fetchFile(atom, { type: "text/xml", query: "dues" })).content).toBe(
      "# Port\n\n- [Dues & fees](https://port.example/news/dues) (2024-03-05)\n\n  See [more](https://port.example/news/more)",
    );
  });

  test("an attachment's title and description stand in only for those that the entry lacks", async () => {
    const atom = `<feed><title>Port</title><entry><media:title>Photo</media:title><title>Ice</title>
      <media:group><media:description>At the lock</media:description></media:group></entry></feed>`;
    expect((await fetchFile(atom, { type: "text/xml", convert: true })).content).toBe(
      "# Port\n\n- Ice\n\n  At the lock",
    );
  });

  test("one that is cut short says so", async () => {
    const page = await fetchFile(RSS.slice(0, RSS.indexOf("<item><title>Ice")), { convert: true });
    expect(page.content).toContain("[Dues");
    expect(codesOf(page)).toEqual(["incomplete_content"]);
  });

  test("other XML stays as it is", async () => {
    expect((await fetchFile("<a>1</a>", { type: "text/xml", convert: true })).content).toBe("<a>1</a>");
  });
});
