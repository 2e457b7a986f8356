/** A value for a message: short, on one line, and without the password of a URL. */
export function describeValue(value: unknown): string {
  if (value === undefined) return "nothing";
  if (typeof value === "function") return "a function";
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (typeof value === "object" && value !== null) return "an object";
  if (typeof value !== "string") return String(value);
  const text = value.slice(0, 2000).replace(/(^|\/\/)[^/@\s:]*:[^/\s]*@/, "$1…@");
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}
