/** A backslash, as it is or inside a URL. JSON within JSON doubles it, so escapes begin with several. */
const BACKSLASH = String.raw`(?:\\|%(?:25)?5[Cc])`;
const PERCENT = "%(?:25){0,2}";
const AMPERSAND = String.raw`(?:&(?:amp;)?|\\{1,2}u0026|%26)`;
const SEMICOLON = "(?:;|%3[Bb])";
const SHORT_ESCAPES: Record<string, string> = { "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t" };
const BASE64_DIGIT = String.raw`[\w+/-]`;

/** No spelling of one character is longer than this. */
export const LONGEST_CHARACTER = 48;

/**
 * Patterns that together find `secret` raw, JSON-escaped, percent-encoded, form-encoded, HTML-escaped and in
 * base64. Each character may be spelled in its own way, since encoders differ in what they escape.
 */
export function patternsFor(secret: string): RegExp[] {
  // `btoa` takes a character for one byte, where everything else takes UTF-8.
  const encodings = /^[\0-\xff]*$/.test(secret) ? (["utf8", "latin1"] as const) : (["utf8"] as const);
  const encoded = encodings.flatMap((encoding) =>
    [0, 1, 2].map((shift) => base64(Buffer.from(secret, encoding), shift)),
  );
  // Pages and snapshots trim text.
  const plain = [secret, secret.trim()].filter((text) => text.length >= secret.length / 2).map(spelled);
  return [...new Set([...plain, ...encoded])].map((source) => new RegExp(source, "g"));
}

/** Runs are matched as a whole: one by one, their ways to match would multiply. */
function spelled(text: string): string {
  return text.replace(/(\\+)|(\s+)|./gsu, (match, backslashes, spaces) => {
    if (backslashes) return `(?:${escapes("\\")}|\\\\){${match.length},${match.length * 4}}`;
    if (!spaces) return character(match);
    const kinds = [...new Set(`${match} `)].map((space) => `${escapes(space)}|${literal(space)}`);
    return `(?:${kinds.join("|")}|\\+|%2[Bb]){1,${match.length}}`;
  });
}

function character(char: string): string {
  const either = `(?:${escapes(char)}|${literal(char)})`;
  // JSON, scripts and Markdown put a backslash before punctuation.
  return /[!-/:-@[-`{-~]/.test(char) ? `${BACKSLASH}{0,7}${either}` : either;
}

function escapes(char: string): string {
  const point = char.codePointAt(0) ?? 0;
  const units = char.split("").map((unit) => `${BACKSLASH}{1,4}u${hex(unit.charCodeAt(0), 4)}`);
  const name = /[a-z\d]/i.test(char) ? "" : "|[A-Za-z][A-Za-z\\d]{1,15}";
  return [
    units.join(""),
    [...Buffer.from(char)].map((byte) => PERCENT + hex(byte, 2)).join(""),
    `${AMPERSAND}(?:(?:#|%23)(?:0{0,4}${point}|[xX]0{0,4}${hex(point, 1)})${name})${SEMICOLON}`,
    point < 0x100 && `${BACKSLASH}{1,4}x${hex(point, 2)}`,
    point >= 0x80 && point < 0x100 && PERCENT + hex(point, 2),
    SHORT_ESCAPES[char] && `${BACKSLASH}{1,4}${SHORT_ESCAPES[char]}`,
  ]
    .filter(Boolean)
    .join("|");
}

/** The digits that `bytes` alone decide when `shift` other bytes come first, and those shared at each end. */
function base64(bytes: Buffer, shift: number): string {
  const bits = (shift + bytes.length) * 8;
  const digits = Buffer.concat([Buffer.alloc(shift), bytes])
    .toString("base64")
    .slice(Math.ceil((shift * 8) / 6), Math.floor(bits / 6))
    .replace(/[+/]/g, (digit) => `(?:${character(digit)}|${digit === "+" ? "[- ]" : "_"})`);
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
