import { expect, test } from "vitest";
import { completeUrl } from "../../src/core/util/urls.js";

test.each([
  ["localhost:3000", "http://localhost:3000"],
  ["127.0.0.1/a", "http://127.0.0.1/a"],
  ["[::1]:80", "http://[::1]:80"],
  [" example.com/a ", "https://example.com/a"],
  ["bücher.de", "https://bücher.de"],
  ["my_app.example.com", "https://my_app.example.com"],
  ["localhost.example.com", "https://localhost.example.com"],
  ["about:blank", "about:blank"],
  ["two words", "two words"],
])("%j is completed to %s", (typed, url) => {
  expect(completeUrl(typed)).toBe(url);
});
