import { expect, test } from "vitest";
import { canonicalUrl, inDomains } from "../../src/engines/urls.js";

test.each([
  ["https://www.A.example/b/", "http://a.example/b"],
  ["https://a.example/?y=2&x=1&utm_source=z&srsltid=1", "https://a.example?x=1&y=2#part"],
  ["https://a.example/gr%C3%B6%C3%9Fe_%28a%29", "https://a.example:443/größe_(a)"],
])("%s is %s", (a, b) => {
  expect(canonicalUrl(a)).toBe(canonicalUrl(b));
});

test.each([
  ["https://a.example/b", "https://a.example/B"],
  ["https://a.example/?id=1", "https://a.example/?id=2"],
  ["https://a.example/a%2Fb", "https://a.example/a/b"],
  ["https://a.example/#/one", "https://a.example/#/two"],
  ["http://a.example:81/", "http://a.example:82/"],
  ["not a URL", "nor this"],
])("%s is not %s", (a, b) => {
  expect(canonicalUrl(a)).not.toBe(canonicalUrl(b));
});

test.each([
  ["https://a.example/", "a.example", true],
  ["https://docs.A.example.:8/", "A.example", true],
  ["https://xn--mnchen-3ya.example/", "münchen.example", true],
  ["https://nota.example/", "a.example", false],
  ["https://a.example.b.example/a.example", "a.example", false],
  ["https://a.example@b.example/", "a.example", false],
  ["not a URL", "a.example", false],
])("%s in %s: %s", (url, domain, expected) => {
  expect(inDomains(url, [domain])).toBe(expected);
});
