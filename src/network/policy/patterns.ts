import { isIP } from "node:net";
import { inRange, normalizeHost, parseRange } from "./address.js";

/** Tests a normalised host and a port. */
export type Pattern = (host: string, port: number) => boolean;

/** A host, or with `isWildcard` those under it, on one port or on all. `name` is normalised. */
export interface NamePattern {
  name: string;
  isWildcard: boolean;
  port?: number;
}

/** Reads `host`, `host:port`, `[v6]:port`, `*.domain`, `*.domain:port` or a CIDR range. */
export function parsePattern(written: string): Pattern | undefined {
  const text = written.trim();
  if (text.includes("/")) {
    const range = parseRange(text);
    return range && ((host) => inRange(range, host));
  }
  const parsed = parseName(text);
  if (!parsed) return undefined;
  const { name, isWildcard, port: onlyPort } = parsed;
  return (host, port) =>
    (onlyPort ?? port) === port && (isWildcard ? host.endsWith(`.${name}`) : host === name);
}

/** Parses any pattern except a CIDR range. */
export function parseName(written: string): NamePattern | undefined {
  const text = written.trim();
  const parts = isIP(text) ? ["", "", text] : /^(\*\.)?(\[.+\]|[^:]+)(?::(\d{1,5}))?$/.exec(text);
  const [, wildcard, hostText = "", portText] = parts ?? [];
  const name = normalizeHost(hostText);
  const port = portText === undefined ? undefined : Number(portText);
  if (name === undefined || port === 0 || (port ?? 0) > 65_535) return undefined;
  if (isIP(name) ? wildcard : !/^[\w-]+(\.[\w-]+)*$/.test(name)) return undefined;
  return { name, isWildcard: Boolean(wildcard), port };
}

/** A pattern that matches when any of `list` does. */
export function anyOf(list: readonly string[]): Pattern {
  const patterns = list.flatMap((text) => parsePattern(text) ?? []);
  return (host, port) => patterns.some((matches) => matches(host, port));
}

/**
 * Reads `NO_PROXY` syntax, in which a name stands for its subdomains too and `*` for every host. Other
 * programs share that variable and have forms of their own, so an entry that means nothing here is skipped.
 */
export function parseBypass(bypass: string | readonly string[] = []): Pattern {
  const entries = [bypass].flat().flatMap((text) => text.split(/[\s,;]+/));
  if (entries.includes("*")) return () => true;
  const names = entries.map((entry) => entry.replace(/^\*?\./, ""));
  return anyOf(names.flatMap((name) => [name, `*.${name}`]));
}
