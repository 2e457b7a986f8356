import { isIPv6 } from "node:net";
import type { NetworkOptions } from "../../core/guard.js";
import { type NamePattern, parseName } from "./patterns.js";

/** A rule of Chromium's `Network.setBlockedURLs`, in URLPattern syntax. The first that matches counts. */
export interface BlockRule {
  urlPattern: string;
  block: boolean;
}

/** Chromium tries every rule on every request. */
const MAX_HOSTS = 200;
/** Never blocked here, because the policy normalises them first: hosts with a final dot, and IPv6 addresses. */
const RESPELLED = ["*.", "[*]"];

/**
 * Rules that let Chromium itself fail the requests that `allowHosts` or `denyHosts` would refuse. They only
 * save the round trip to the guard, so they may block less than it does, and never more.
 */
export function blockRules({ allowHosts, denyHosts = [] }: NetworkOptions): BlockRule[] {
  const denied = denyHosts.slice(0, MAX_HOSTS).map(parseName).filter(isPlain);
  const rules = denied.flatMap((host) => rulesFor(hostOf(host), host.port, true));
  const allowed = allowHosts?.map(parseName);
  if (!allowed?.every(isPlain) || allowed.length > MAX_HOSTS) return rules;
  const spared = [...RESPELLED, ...allowed.map(hostOf)].flatMap((host) => rulesFor(host, undefined, false));
  return [...rules, ...spared, ...rulesFor("*", undefined, true)];
}

function isPlain(host: NamePattern | undefined): host is NamePattern {
  return host !== undefined && !isIPv6(host.name);
}

function hostOf({ name, isWildcard }: NamePattern): string {
  return isWildcard ? `*.${name}` : name;
}

function rulesFor(host: string, port: number | undefined, block: boolean): BlockRule[] {
  return ["http", "https"].map((scheme) => ({ urlPattern: `${scheme}://${host}:${port ?? "*"}/*`, block }));
}
