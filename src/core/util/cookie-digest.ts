import { hash } from "node:crypto";

/** What `Driver.cookieDigest` gives for these `name=value` pairs. It reveals none of them. */
export function cookieDigest(cookies: string[]): string {
  const text = cookies.toSorted().join(";");
  return text && hash("sha256", text, "base64url");
}
