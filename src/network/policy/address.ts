import { isIP } from "node:net";

/** An IP address as a number, and how many bits its family has. */
interface Address {
  value: bigint;
  width: 32 | 128;
}

/** The addresses that share the first `prefix` bits of `value`. */
interface Range extends Address {
  prefix: number;
}

/** IANA's special-purpose ranges that no public site can have, with multicast and the reserved block. */
const NON_PUBLIC = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  // Azure's platform address looks public, but leads to the host of the virtual machine.
  "168.63.129.16/32",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.0.2.0/24",
  "192.88.99.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "198.51.100.0/24",
  "203.0.113.0/24",
  "224.0.0.0/3",
  // All of IPv6 outside 2000::/3, then the special ranges inside it.
  "::/3",
  "4000::/2",
  "8000::/1",
  "2001::/23",
  "2001:db8::/32",
  "3fff::/20",
];

let nonPublic: Range[] | undefined;

/**
 * The one spelling of a host that the policy compares: lower case, punycode, no brackets or final dot,
 * and IPv4 in dotted decimal however it was written, also inside IPv6. Undefined if it is not a host.
 */
export function normalizeHost(text: string): string | undefined {
  const bare = text.replace(/^\[(.*)\]$/, "$1");
  if (text.length > 1024 || /[\s/\\?#@]/.test(bare)) return undefined;
  if (bare.includes(":")) return isIP(bare) === 6 ? normalizeIPv6(bare) : undefined;
  if (!URL.canParse(`http://${bare}`)) return undefined;
  const { hostname } = new URL(`http://${bare}`);
  return hostname.endsWith(".") ? normalizeHost(hostname.replace(/\.+$/, "")) : hostname;
}

function normalizeIPv6(text: string): string {
  const host = new URL(`http://[${text.replace(/%.*/, "")}]`).hostname.slice(1, -1);
  const { value } = toAddress(host);
  return value >> 32n === 0xffffn ? dotted(value) : host;
}

/** The IPv4 address to which a NAT64 or 6to4 address leads; any other host as it is. */
export function unwrapped(host: string): string {
  if (isIP(host) !== 6) return host;
  const { value } = toAddress(host);
  if (value >> 32n === 0x64ff9bn << 64n) return dotted(value);
  return value >> 112n === 0x2002n ? dotted(value >> 80n) : host;
}

/** Whether a normalised IP address can belong to a site on the internet. */
export function isPublicAddress(address: string): boolean {
  nonPublic ??= NON_PUBLIC.flatMap((range) => parseRange(range) ?? []);
  const real = toAddress(unwrapped(address));
  return !nonPublic.some((range) => contains(range, real));
}

/**
 * The IPv4 addresses of a DNS answer that a VPN in fake-IP mode made up, or none if it is an ordinary answer. The
 * IPv6 range differs between such VPNs. Names that exist only on private networks never count.
 */
export function fakeIpAddresses(host: string, addresses: readonly string[]): string[] {
  if (isIP(host) || /^[^.]*$|\.(local|localdomain|lan|internal|home\.arpa)$/.test(host)) return [];
  const ipv4 = addresses.filter((address) => isIP(address) === 4);
  return ipv4.every((address) => /^198\.1[89]\./.test(address)) ? ipv4 : [];
}

/** Drops what DNS64 derived from the answer's public IPv4 addresses with a network's own, private prefix. */
export function withoutLocalNat64(addresses: readonly string[]): string[] {
  const isDerived = (address: string): boolean => {
    const ipv4 = dotted(toAddress(address).value);
    return !isPublicAddress(address) && isPublicAddress(ipv4) && addresses.includes(ipv4);
  };
  return addresses.filter((address) => !isDerived(address));
}

/** The addresses of a normalised host where they are known without DNS. */
export function fixedAddresses(host: string): string[] | undefined {
  if (isIP(host)) return [host];
  return host === "localhost" || host.endsWith(".localhost") ? ["127.0.0.1", "::1"] : undefined;
}

/** Reads CIDR notation. */
export function parseRange(text: string): Range | undefined {
  const [, base = "", bits] = /^\[?([^\]/]+)\]?\/(\d{1,3})$/.exec(text) ?? [];
  const host = isIP(base) ? normalizeHost(base) : undefined;
  if (host === undefined) return undefined;
  const address = toAddress(host);
  const prefix = Number(bits) - (isIP(base) === isIP(host) ? 0 : 96);
  return prefix >= 0 && prefix <= address.width ? { ...address, prefix } : undefined;
}

/** Whether a normalised host is an address in `range`. */
export function inRange(range: Range, host: string): boolean {
  return isIP(host) !== 0 && contains(range, toAddress(host));
}

/** `host:port`, with brackets round an IPv6 address. */
export function authority(host: string, port: number): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

function contains(range: Range, address: Address): boolean {
  const rest = BigInt(range.width - range.prefix);
  return range.width === address.width && range.value >> rest === address.value >> rest;
}

function toAddress(host: string): Address {
  if (!host.includes(":")) {
    return { width: 32, value: host.split(".").reduce((sum, part) => (sum << 8n) + BigInt(part), 0n) };
  }
  const [head = [], tail = []] = host.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return { width: 128, value: BigInt(`0x${groups.map((group) => group.padStart(4, "0")).join("")}`) };
}

function dotted(value: bigint): string {
  return [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 255n).join(".");
}
