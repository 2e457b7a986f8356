import { createRequire } from "node:module";

/** Whether two host names share a registrable domain, by the Public Suffix List. */
export function isSameSite(host: string, other: string): boolean {
  if (host === other) return true;
  // Loaded on first use, and with `require`: Node takes four times as long to `import` this package.
  const { getDomain }: typeof import("tldts") = createRequire(import.meta.url)("tldts");
  const [domain, otherDomain] = [host, other].map((name) => getDomain(name, { allowPrivateDomains: true }));
  return domain !== null && domain === otherDomain;
}
