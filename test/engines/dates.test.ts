import { bing, google } from "searchwright";
import { expect, test } from "vitest";
import { bingPage, bingRow, googlePage, googleRow, NOW } from "./fixtures.js";

function marked(label: string, lang = "en") {
  const html = googlePage(googleRow({ snippet: `<span><span>${label}</span> — </span><span>Text.</span>` }), {
    lang,
  });
  return google().parse({ url: "https://www.google.com/search", html, now: NOW }).results[0];
}

function plain(snippet: string) {
  const html = bingPage(bingRow({ snippet }));
  return bing().parse({ url: "https://www.bing.com/search", html, now: new Date(NOW) }).results[0];
}

test.each([
  ["Dec 8, 2025", "2025-12-08"],
  ["28 Sept 2025", "2025-09-28"],
  ["9. März 2024", "2024-03-09"],
  ["12 févr. 2024", "2024-02-12"],
  ["7 de mar. de 2025", "2025-03-07"],
  ["30 lis 2007", "2007-11-30"],
  ["5 мар. 2024 г.", "2024-03-05"],
  ["28 thg 1, 2013", "2013-01-28"],
  ["5 มี.ค. 2567", "2024-03-05"],
  ["2024年3月5日", "2024-03-05"],
  ["2024. 3. 5.", "2024-03-05"],
  ["05.03.2024", "2024-03-05"],
  ["2024-03-05", "2024-03-05"],
  ["٢٥/٠٣/٢٠٢٤", "2024-03-25"],
  ["3/25/2024", "2024-03-25"],
  ["3/4/2024", "2024"],
  ["5 mins ago", "2026-03-15"],
  ["14 hours ago", "2026-03-14"],
  ["1 day ago", "2026-03-14"],
  ["vor 3 Tagen", "2026-03-12"],
  ["il y a 3 jours", "2026-03-12"],
  ["hace 3 días", "2026-03-12"],
  ["3 дня назад", "2026-03-12"],
  ["3 天之前", "2026-03-12"],
  ["3 日前", "2026-03-12"],
  ["3 weeks ago", "2026-02"],
  ["4 months ago", "2025-11"],
  ["5 years ago", "2021"],
])("%s leaves the snippet as %s", (dateText, date) => {
  const expected = { snippet: "Text.", date, dateText };
  expect(marked(dateText)).toMatchObject(expected);
  expect(plain(`${dateText} · Text.`)).toMatchObject(expected);
});

test("the page's language settles what would be ambiguous", () => {
  expect(marked("3/4/2024", "en-US")?.date).toBe("2024-03-04");
  expect(marked("3/4/2024", "fr")?.date).toBe("2024-04-03");
  expect(marked("30. lis 2007.", "hr")?.date).toBe("2007-10-30");
});

test("a marked label leaves the snippet whether or not it is understood", () => {
  expect(marked("by A Author · 2019 · Cited by 12")).toMatchObject({ snippet: "Text.", date: "2019" });
  expect(marked("Yesterday")).toMatchObject({ snippet: "Text.", date: "2026-03-14" });
  expect(marked("5 Blorp 2024")).toEqual({
    title: "Title",
    url: "https://a.example/",
    snippet: "Text.",
    dateText: "5 Blorp 2024",
  });
});

test.each([
  "1984 — a novel by George Orwell.",
  "March 2020 · the month that all changed.",
  "July 4, 1776 was a Thursday — or so they say.",
  "3 days ago I wrote · nothing.",
  "Today · Tomorrow · Weekend",
  "43M followers · 47 following",
  "Feb 30, 2024 · No such day.",
  "1.2.3 — Release notes",
  "10 days · Itinerary",
])("%s stays whole", (snippet) => {
  expect(plain(snippet)).toEqual({ title: "Title", url: "https://a.example/", snippet });
});
