import fc from "fast-check";
import { bing, duckduckgo, google, type PageEngine, type RequestOptions } from "searchwright";
import { describe, expect, test } from "vitest";

function ask(engine: PageEngine, options: Partial<RequestOptions> = {}, query = "a b") {
  const { url, warnings = [] } = engine.request(query, { scripts: true, ...options });
  const { origin, pathname, searchParams } = new URL(url);
  return { endpoint: origin + pathname, parameters: Object.fromEntries(searchParams), warnings };
}

const invalidInput = expect.objectContaining({ code: "invalid_input" });
const unsupported = (word: string) => [
  { code: "unsupported_option", message: expect.stringContaining(word) },
];
const range = { from: "2024-01-05", to: "2024-11-30" };

describe.each([google, bing, duckduckgo].map((create) => [create.name, create] as const))(
  "%s",
  (_, create) => {
    test("passes operators through and adds domain filters", () => {
      const options = { includeDomains: ["a.com", "b.org"], excludeDomains: ["c.a.com"] };
      expect(ask(create(), options, 'c++ & "x y" -z filetype:pdf').parameters.q).toBe(
        'c++ & "x y" -z filetype:pdf (site:a.com OR site:b.org) -site:c.a.com',
      );
      expect(ask(create(), { includeDomains: ["a.com"] }, '"open').parameters.q).toBe('"open" site:a.com');
    });

    test.each([true, false])("stays under baseUrl when scripts is %s", (scripts) => {
      const { endpoint } = ask(create({ baseUrl: "http://127.0.0.1:9/prefix/" }), { scripts });
      expect(endpoint).toMatch(/^http:\/\/127\.0\.0\.1:9\/prefix\/(search|html\/)?$/);
    });

    test("checks its options", () => {
      for (const baseUrl of [
        "localhost:9",
        "ftp://a.example",
        "https://a.example/?q=1",
        "https://u:p@a.example",
      ]) {
        expect(() => create({ baseUrl })).toThrow(invalidInput);
      }
      expect(() => create({ baseURL: "" } as object)).toThrow('Did you mean "baseUrl"?');
      expect(create({ baseUrl: undefined, fallbackOnly: true }).fallbackOnly).toBe(true);
    });
  },
);

describe("Google", () => {
  test.each<[Partial<RequestOptions>, object]>([
    [{}, {}],
    [
      { language: "de", region: "AT", safeSearch: "strict" },
      { hl: "de", lr: "lang_de", gl: "at", safe: "active" },
    ],
    [{ language: "zh-Hant" }, { hl: "zh-TW", lr: "lang_zh-TW" }],
    [{ language: "pt-BR" }, { hl: "pt-BR", lr: "lang_pt" }],
    [{ freshness: "week" }, { tbs: "qdr:w" }],
    [{ freshness: range }, { tbs: "cdr:1,cd_min:1/5/2024,cd_max:11/30/2024" }],
    [{ freshness: { to: range.to } }, { tbs: "cdr:1,cd_max:11/30/2024" }],
  ])("%j", (options, expected) => {
    expect(ask(google(), options)).toEqual({
      endpoint: "https://www.google.com/search",
      parameters: { q: "a b", ...expected },
      warnings: [],
    });
  });

  test("warns past 32 words", () => {
    expect(ask(google(), {}, "w ".repeat(32)).warnings).toEqual([]);
    expect(ask(google(), {}, "w ".repeat(33)).warnings).toEqual(unsupported("32"));
  });
});

describe("Bing", () => {
  test.each<[Partial<RequestOptions>, object]>([
    [{}, {}],
    [
      { language: "fr", region: "CA", safeSearch: "off" },
      { setlang: "fr", mkt: "fr-CA", adlt: "off" },
    ],
    [{ region: "JP" }, { mkt: "ja-JP" }],
    [{ freshness: "month" }, { filters: 'ex1:"ez3"' }],
    [{ freshness: range }, { filters: 'ex1:"ez5_19727_20057"' }],
    [{ freshness: { from: range.from } }, { filters: expect.stringMatching(/^ex1:"ez5_19727_\d{5}"$/) }],
    [{ freshness: "year" }, { filters: expect.stringMatching(/^ex1:"ez5_\d{5}_\d{5}"$/) }],
  ])("%j", (options, expected) => {
    expect(ask(bing(), options)).toEqual({
      endpoint: "https://www.bing.com/search",
      parameters: { q: "a b", ...expected },
      warnings: [],
    });
  });

  test("warns that freshness needs scripts", () => {
    expect(ask(bing(), { freshness: "day", scripts: false }).warnings).toEqual(unsupported("freshness"));
  });
});

describe("DuckDuckGo", () => {
  test("picks the site for the driver, and overrides the filters in its cookies", () => {
    const parameters = { q: "a b", kl: "wt-wt", df: "" };
    expect(ask(duckduckgo())).toEqual({
      endpoint: "https://duckduckgo.com/",
      parameters: { ...parameters, ia: "web" },
      warnings: [],
    });
    expect(ask(duckduckgo(), { scripts: false })).toEqual({
      endpoint: "https://html.duckduckgo.com/html/",
      parameters,
      warnings: [],
    });
  });

  test.each<[Partial<RequestOptions>, object, string?]>([
    [
      { region: "GB", safeSearch: "strict", freshness: "day" },
      { kl: "uk-en", kp: "1", df: "d" },
    ],
    [{ freshness: range }, { df: "2024-01-05..2024-11-30" }],
    [{ region: "CA", language: "fr" }, { kl: "ca-fr" }, "language"],
    [{ region: "SL" }, { kl: "wt-wt" }, "region"],
    [{ freshness: range, scripts: false }, { df: "" }, "freshness"],
    [{ includeDomains: [`${"x".repeat(500)}.com`] }, { q: "a b" }, "domain"],
  ])("%#", (options, parameters, warning) => {
    expect(ask(duckduckgo(), options)).toMatchObject({
      parameters,
      warnings: warning ? unsupported(warning) : [],
    });
  });

  test.each([
    ["!w raft", '"!w" raft'],
    ["raft !g paxos", 'raft "!g" paxos'],
    ["raft w!", "raft w"],
    ["! raft", "raft"],
    ["\\raft", "raft"],
    ["\\!w raft", '"!w" raft'],
    ['"raft !w paxos"', '"raft w paxos"'],
    ["a!b c\\d", "a!b c\\d"],
  ])("%s cannot leave the site", (query, q) => {
    expect(ask(duckduckgo(), {}, query).parameters.q).toBe(q);
  });

  test("no query can leave the site", () => {
    const queries = fc.string({ unit: fc.constantFrom("!", "\\", '"', " ", "\t", "w"), minLength: 1 });
    fc.assert(
      fc.property(queries, (query) => {
        expect(ask(duckduckgo(), {}, query).parameters.q).not.toMatch(/^\s*\\|(^|\s)!|!(\s|$)|^$/);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });

  test("refuses a query past 499 characters", () => {
    expect(ask(duckduckgo(), {}, "x".repeat(499)).warnings).toEqual([]);
    expect(() => ask(duckduckgo(), {}, "x".repeat(500))).toThrow(invalidInput);
  });
});
