import fc from "fast-check";
import { BrowserSessions } from "searchwright/sessions";
import { expect, test } from "vitest";
import { readSecretsFile } from "../../src/cli/settings/secrets-file.js";
import { Secrets } from "../../src/sessions/secrets/secrets.js";
import { tempFile } from "../support/cli.js";
import { failure } from "../support/resources.js";

const RUNS = { seed: 7, numRuns: 60 };
const redactor = (...passwords: string[]) =>
  new BrowserSessions({
    secrets: Object.fromEntries(passwords.map((each, index) => [`h${index}.test`, each])),
  });
const password = fc
  .string({ unit: fc.constantFrom(..."abXY019 \"'\\/%&<>+=#;*_é€😀\t"), minLength: 6, maxLength: 24 })
  .map((text) => `k${text}`);

const json = (text: string) => JSON.stringify(text).slice(1, -1);
const hex = (unit: string) => unit.charCodeAt(0).toString(16).padStart(4, "0");
const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#039;",
};
const html = (text: string) => text.replace(/[&<>"']/g, (char) => ENTITIES[char] ?? char);
const form = (text: string) => new URLSearchParams({ a: text }).toString().slice(2);

const SPELLINGS: Record<string, (text: string) => string> = {
  raw: (text) => text,
  json,
  "json twice": (text) => json(json(text)),
  "json with escaped slashes": (text) => json(text).replaceAll("/", "\\/"),
  "\\u escapes": (text) => text.replace(/./gs, (unit) => `\\u${hex(unit).toUpperCase()}`),
  "\\u escapes in json": (text) => json(text.replace(/[^\w ]/g, (unit) => `\\u${hex(unit)}`)),
  percent: encodeURIComponent,
  "percent in lower case": (text) => encodeURIComponent(text).replace(/%../g, (each) => each.toLowerCase()),
  "percent in part": (text) => text.replace(/[ "é]/g, encodeURIComponent),
  "percent twice": (text) => encodeURIComponent(encodeURIComponent(text)),
  form,
  "json in a form": (text) => form(json(text)),
  html,
  "html by number": (text) => text.replace(/./gsu, (char) => `&#x${char.codePointAt(0)?.toString(16)};`),
  "json in html": (text) => html(json(text)),
  "html in json": (text) => json(html(text)),
  markdown: (text) => text.replace(/[\\*_<#]/g, "\\$&"),
};

test.each(Object.entries(SPELLINGS))("a password is redacted as %s", (_, spell) => {
  fc.assert(
    fc.property(password, (secret) => {
      expect(redactor(secret).redact(`(${spell(secret)})`)).toBe("([REDACTED])");
    }),
    RUNS,
  );
});

test("a password is redacted in base64 and base64url, wherever it begins", () => {
  const around = fc.stringMatching(/^[a-j]{0,5}$/);
  const encoding = fc.constantFrom("base64" as const, "base64url" as const);
  fc.assert(
    fc.property(password, around, around, encoding, fc.boolean(), (secret, before, after, kind, isInUrl) => {
      const encoded = Buffer.from(before + secret + after).toString(kind);
      const redacted = redactor(secret).redact(isInUrl ? encodeURIComponent(encoded) : encoded);
      const [head = "", tail] = decodeURIComponent(redacted).split("[REDACTED]");
      expect(head.length).toBeLessThanOrEqual(Math.ceil((before.length * 4) / 3));
      expect(tail?.replaceAll("=", "").length).toBeLessThanOrEqual(Math.ceil((after.length * 4) / 3));
    }),
    { ...RUNS, numRuns: 200 },
  );
});

test("no cut leaves a part of a password", () => {
  const spelling = fc.constantFrom(...Object.values(SPELLINGS));
  fc.assert(
    fc.property(password, spelling, fc.nat(200), (secret, spell, limit) => {
      const cut = new Secrets({ "a.test": secret }).redact(`(${spell(secret)})`.repeat(3), limit);
      expect(cut).toMatch(/^([()]|\[REDACTED\])*(… \(\d+ more characters\))?$/);
    }),
    RUNS,
  );
});

test("overlapping passwords go together, and other text stays", () => {
  const sessions = redactor("abcdefgh", "efghijkl", "cdefgh", "xyxyxy");
  expect(sessions.redact("1 abcdefghijkl 2 xyxyxyxy 3 abcde")).toBe("1 [REDACTED] 2 [REDACTED] 3 abcde");
  expect(new Secrets({ "a.test": "123456" }).redactData({ pin: 123456, n: 5 })).toEqual({
    pin: "[REDACTED]",
    n: 5,
  });
});

test("the longest and the most repetitive passwords still match", () => {
  for (const secret of ["😀&".repeat(128), `${"\\".repeat(30)}"`, `${"%".repeat(40)}a`, '\\"'.repeat(20)]) {
    const nearMiss = json(json(secret.slice(0, -1)));
    expect(redactor(secret).redact(`${nearMiss} ${json(secret)}`)).toMatch(/ \[REDACTED\]$/);
  }
});

test("unusable secrets are told without their values", () => {
  const { warnings } = new BrowserSessions({
    secrets: { "a.test": "five5", "https://b.test": "long enough", c: undefined },
  });
  expect(warnings).toEqual([
    expect.stringMatching(/a\.test.*under 6/),
    expect.stringMatching(/b\.test.*no hostname/),
  ]);
  expect(() => new BrowserSessions({ secrets: "hunter22" as never })).toThrow(
    /^(?!.*hunter).*object of strings/,
  );
});

test.each([
  ["PWD_a.test=p#ss'w\"o=rd$HOME\\n", "p#ss'w\"o=rd$HOME\\n"],
  ["\uFEFF# mine\r\n\r\nexport PWD_A.test = ' pa #ss ' # note\r\n", " pa #ss "],
  ['a.test: "say \\"hi\\" \\\\"', 'say "hi" \\'],
  ["PWD_a.test=#leading", "#leading"],
  ['// mine\n{ "PWD_a.test": "from json", }', "from json"],
])("the secrets file %j is read whole", async (text, expected) => {
  expect(await readSecretsFile(tempFile("secrets", text))).toEqual({
    secrets: { "a.test": expected },
    notices: [],
  });
});

test.each([
  "PWD_a.test=hunter #2",
  'PWD_a.test="hunter"2',
  "hunter22",
  "a.test=hunter1\na.test=hunter2",
  '{ "a": hunter }',
])("the secrets file %j is refused without being quoted", async (text) => {
  const error = await failure(readSecretsFile(tempFile("secrets", text)));
  expect([error.code, error.message.includes("hunter")]).toEqual(["invalid_input", false]);
});
