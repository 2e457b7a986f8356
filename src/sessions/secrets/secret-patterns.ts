const PERCENT = "%(?:25){0,2}";
const AMPERSAND = "(?:&(?:amp;)?|u0026|%26)";
const SEMICOLON = "(?:;|%3[Bb])";
const ESCAPING = String.raw`(?:\\|%(?:25)?5[Cc]){0,7}`;
const BASE64_DIGIT = String.raw`[\w+/-]`;

/** No encoding of one character is longer than this. */
export const LONGEST_CHARACTER = 48;

/**
 * Patterns that together find `secret` raw, JSON-escaped, percent-encoded, form-encoded, HTML-escaped and in
 * base64. Each character may be encoded in its own way, since encoders differ in what they escape.
 */
export function patternsFor(secret: string): RegExp[] {
  // `btoa` encodes text as Latin-1, where other encoders use UTF-8.
  const encodings = /^[\0-\xff]*$/.test(secret) ? (["utf8", "latin1"] as const) : (["utf8"] as const);
  const encoded = encodings.flatMap((encoding) =>
    [0, 1, 2].map((shift) => base64(Buffer.from(secret, encoding), shift)),
  );
  // Pages and snapshots trim text.
  const plain = [secret, secret.trim()].filter((text) => text.length >= secret.length / 2).map(spelled);
  return [...new Set([...plain, ...encoded])].map((source) => new RegExp(source, "g"));
}

/**
 * JSON, scripts and Markdown put backslashes before a character, and each layer doubles them. They are counted
 * in one run with the secret's own, since two runs side by side would make a near miss take exponential time.
 */
function spelled(text: string): string {
  const backslash = `(?:\\\\|${escapes("\\", "bsol")})`;
  return text.replace(/(\\*)(?:(\s+)|([^\\])|$)/gu, (_, own: string, spaces?: string, char?: string) => {
    const before = (escaping: number): string => `${backslash}{${own.length},${own.length * 4 + escaping}}`;
    if (char) return `${own ? before(7) : ESCAPING}(?:${escapes(char)}|${literal(char)})`;
    if (!spaces) return own && before(0);
    const kinds = [...new Set(`${spaces} `)].map((space) => `${escapes(space)}|${space}`);
    const space = `(?:${kinds.join("|")}|(?<=\\\\|5[Cc])[fnrtv]|\\+|%2[Bb])`;
    return `${own ? before(7) : ESCAPING}${space}(?:${ESCAPING}${space}){0,${spaces.length - 1}}`;
  });
}

/** The ways to write `char` by its number or name, after any backslash, and what a wrong charset makes of it. */
function escapes(char: string, entity = /[a-z\d]/i.test(char) ? "" : "[A-Za-z][A-Za-z\\d]{1,15}"): string {
  const point = char.codePointAt(0) ?? 0;
  const number = `(?:#|%23)(?:0{0,4}${point}|[xX]0{0,4}${hex(point, 1)})`;
  return [
    char
      .split("")
      .map((unit) => `u${hex(unit.charCodeAt(0), 4)}`)
      .join(ESCAPING),
    [...Buffer.from(char)].map((byte) => PERCENT + hex(byte, 2)).join(""),
    `${AMPERSAND}(?:${number}${entity && `|${entity}`})${SEMICOLON}`,
    point < 0x100 && `(?<=\\\\)x${hex(point, 2)}`,
    point >= 0x80 && point < 0x100 && `${PERCENT}${hex(point, 2)}|\ufffd`,
    point >= 0x80 && misread(char),
  ]
    .filter(Boolean)
    .join("|");
}

/** Mojibake: UTF-8 decoded as Windows-1252, the browser's default. Bytes up to 0xA0 match any symbol or space. */
function misread(char: string): string {
  return [...Buffer.from(char)].map((byte) => (byte > 0xa0 ? String.fromCharCode(byte) : "[^!-~]")).join("");
}

/** The base64 of `bytes` when `shift` bytes precede them. The characters at each end also depend on neighbours. */
function base64(bytes: Buffer, shift: number): string {
  const bits = (shift + bytes.length) * 8;
  const digits = Buffer.concat([Buffer.alloc(shift), bytes])
    .toString("base64")
    .slice(Math.ceil((shift * 8) / 6), Math.floor(bits / 6))
    .replace(/[+/]/g, (digit) => `(?:${spelled(digit)}|${digit === "+" ? "[- ]" : "_"})`);
  const end = bits % 6 ? `${BASE64_DIGIT}?(?:=|%3[Dd]){0,2}` : "";
  return `${shift ? `${BASE64_DIGIT}?` : ""}${digits}${end}`;
}

function literal(char: string): string {
  return char.replace(/[$()*+.?[\\\]^{|}]/, "\\$&");
}

/** Hexadecimal digits in either case. */
function hex(value: number, width: number): string {
  const digits = value.toString(16).padStart(width, "0");
  return digits.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
}
