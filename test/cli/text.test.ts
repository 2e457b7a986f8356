import fc from "fast-check";
import { expect, test } from "vitest";
import { parseArguments } from "../../src/cli/arguments.js";
import { scrubPage } from "../../src/cli/doctor/scrub.js";
import { printable, printableJson, wrap } from "../../src/cli/terminal/layout.js";

const SEED = { seed: 7, numRuns: 200 };
const CONTROLS = [..."\x00\x07\x08\r\x1b\x7f\x85\x9b\x9d\u061c\u200f\u202e\u2066\u2028"];
const texts = fc.string({ unit: fc.constantFrom(...CONTROLS, ...'ab [" \\\n語😀'), maxLength: 80 });

test("no control character reaches a terminal, and JSON keeps its value", () => {
  fc.assert(
    fc.property(texts, (text) => {
      const shown = printable(text) + printableJson({ [text]: text });
      expect(CONTROLS.filter((control) => shown.includes(control))).toEqual([]);
      expect(JSON.parse(printableJson(text))).toBe(text);
    }),
    SEED,
  );
});

test("wrapping loses nothing, counts wide characters twice and keeps URLs whole", () => {
  const ink = (text: string) => text.replace(/\s/g, "");
  fc.assert(
    fc.property(texts, (text) => ink(wrap(text, 10).join("")) === ink(text)),
    SEED,
  );
  expect(wrap("日本語の検索 see https://example.com/日本語 ok", 8)).toEqual([
    "日本語の",
    "検索 see",
    "https://example.com/日本語",
    "ok",
  ]);
});

const FLAGS = {
  limit: { help: "", value: "N", short: "n" },
  wait: { help: "", value: "S", optional: /^\d+$/ },
  hosts: { help: "", value: "LIST", list: true },
  json: { help: "" },
};

test.each([
  ["jaguar -car -n 3", ["jaguar", "-car"], { limit: "3" }],
  ["--wait raft --limit=3", ["raft"], { wait: "true", limit: "3" }],
  ["--wait 9 raft", ["raft"], { wait: "9" }],
  ["--hosts a --hosts b,c", [], { hosts: "a,b,c" }],
  ["--json -- git --force", ["git", "--force"], { json: "true" }],
])("the command line %j is split", (line, args, flags) => {
  const { firstWordAt: _, ...parsed } = parseArguments(line.split(" "), FLAGS);
  expect(parsed).toEqual({ args, flags });
});

test.each([
  ["--limt 3", 'Did you mean "--limit"'],
  ["--limit --json", "--limit needs a value"],
  ["--json=no", "--json takes no value"],
])("the command line %j is refused", (line, message) => {
  expect(parseArguments(line.split(" "), FLAGS).problem?.message).toContain(message);
});

test("a scrubbed page keeps its structure and results, and nothing personal", () => {
  const html = `<html><head><script>var s = "in-script"</script><meta name="geo" content="in-meta"></head><body>
    <!-- in-comment --><a aria-label="Google Account: Ada Byron (ada@mail.test)" href="/me?auth=k9"><img src="/photo-of-me"></a>
    <span id="id_n">Lovelace</span><div>Results for <b>Marylebone, London</b></div>
    <form><input name="q" value="raft"><input type="hidden" name="csrf" value="short1"></form>
    <div class="Xy12ab" data-ved="2ahUKEwi7k9PLq8aJAxVqg" onclick="track()"><a href="/url?q=https://raft.test/paper&amp;ei=abc123">
    <h3>The Raft consensus algorithm</h3></a><p>Ada Byron visited this from 203.0.113.9 and 2001:db8:85a3::7334 at 51.52234, in Marylebone.</p></div>
    <div><span>Westminster</span> - From your IP address</div><footer>NW1 5LR</footer></body></html>`;
  const scrubbed = scrubPage({ html, url: "https://engine.test/search?q=raft&sid=s3cr3t" });
  const secrets =
    "in-script in-meta in-comment Ada Byron ada@ k9 photo-of-me Lovelace Marylebone London short1 2ahUKE track abc123 203.0 85a3 51.52 Westminster 5LR s3cr3t";
  expect(secrets.split(" ").filter((secret) => scrubbed.includes(secret))).toEqual([]);
  expect(scrubbed).toMatch(
    /<div class="Xy12ab" data-ved="\w+"><a href="\/url\?q=https%3A%2F%2Fraft.test%2Fpaper&amp;ei=\w+">/,
  );
  expect(scrubbed).toContain("<h3>The Raft consensus algorithm</h3>");
});
