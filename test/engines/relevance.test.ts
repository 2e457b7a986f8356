import { describe, expect, test } from "vitest";
import { offTopicReason } from "../../src/engines/relevance.js";

/** Ten results that take `titles` in turn. */
function page(...titles: string[]) {
  const results = Array.from({ length: 10 }, (_, index) => ({
    title: titles[index % titles.length] ?? "",
    url: `https://site${index}.example/`,
    snippet: "",
  }));
  return { results };
}

const RAFTS = page("Raft on Steam", "Raft survival game", "Build a raft");

describe("flags", () => {
  test.each([
    ["raft consensus algorithm", RAFTS, /first word, "raft"/],
    ["raft vs paxos site:a.com", RAFTS, /first word/],
    ["best pizza dough", page("Best Buy", "BEST definition"), /first word/],
    ["react hooks", page("React books", "React looks"), /first word/],
    ["consistent hashing", RAFTS, /do not match/],
    ["kubernetes", RAFTS, /do not match/],
    ["北京天气预报", page("北京旅游景点", "北京市人民政府"), /first word/],
    ["机器学习 入门 教程", page("机器学习 - 百科"), /first word/],
    ["手术直播间 目录", page("永劫无间官网"), /do not match/],
    ["рецепт борща", page("Рецепт счастья"), /first word/],
  ])("%s", (query, results, reason) => {
    expect(offTopicReason(query, results)).toMatch(reason);
  });

  test("a page where one snippet has the second word by chance", () => {
    const results = RAFTS.results.map((row, index) => ({
      ...row,
      snippet: index ? "" : "By consensus, fun.",
    }));
    expect(offTopicReason("raft consensus", { results })).toBeDefined();
  });

  test("a query that was cut in silence, however few its results", () => {
    expect(offTopicReason("raft vs paxos", { results: [], linkedQuery: "raft" })).toMatch(
      /cut the query to "raft"/,
    );
  });

  test("results whose unresolved links happen to spell the query", () => {
    const results = RAFTS.results.map((row) => ({
      ...row,
      url: "https://www.google.com/goto?url=a",
      unresolved: true as const,
    }));
    expect(offTopicReason("raft google", { results })).toBeDefined();
  });

  test("another script's results that come from one site", () => {
    const results = page("知乎问答").results.map((row, index) => ({
      ...row,
      url: `https://a.example/${index}`,
    }));
    expect(offTopicReason("consistent hashing", { results })).toBeDefined();
    expect(offTopicReason("consistent hashing site:a.example", { results })).toBeUndefined();
  });
});

describe("passes", () => {
  test.each([
    ["one word", "raft", RAFTS],
    ["an abbreviation", "nyt", page("Breaking news")],
    ["initials", "hotels nyc", page("Hotels in New York City")],
    ["inflections", "dogs vaccinations", page("Vaccinate your dog")],
    ["accents", "hotel zurich", page("Hôtel à Zürich")],
    ["a slip", "python tutorail", page("Python tutorial")],
    ["joined words", "buy smartphone", page("Buy a smart phone")],
    ["stop words", "what is the raft", RAFTS],
    ["a URL", "https://www.raft.org", RAFTS],
    ["an intent in other words", "raft login", page("Sign in to Raft")],
    ["numbers", "raft 2026", RAFTS],
    ["operators", 'raft -paxos -"two words" filetype:pdf site:steam.com', RAFTS],
    ["only operators", "site:steam.com", RAFTS],
    ["alternatives", "raft OR paxos", RAFTS],
    ["Japanese", "東京の天気", page("東京都 今日の天気")],
    ["Korean particles", "서울에서 맛집을", page("서울 맛집 추천")],
    ["another script", "tokyo weather", page("東京の天気")],
    ["a translated word", "raft цена", RAFTS],
    ["a corrected query", "rft gmae", { ...RAFTS, correctedQuery: "raft game" }],
    ["a linked query with filters", "raft game", { ...RAFTS, linkedQuery: "Raft game site:a.com" }],
    [
      "a linked query that was corrected",
      "raft raftt",
      { ...RAFTS, correctedQuery: "raft", linkedQuery: "raft" },
    ],
    ["very few results", "consistent hashing", { results: RAFTS.results.slice(0, 2) }],
    ["one real answer", "raft consensus", page("Raft consensus", ...Array(9).fill("Raft game"))],
  ])("%s", (_, query, results) => {
    expect(offTopicReason(query, results)).toBeUndefined();
  });

  test("results in the language that was asked for", () => {
    expect(offTopicReason("berlin weather", page("Wetter Berlin"), { language: "de" })).toBeUndefined();
  });
});
