export const DEFAULT_ADDRESS = "127.0.0.1:15552";

/**
 * The `host:port` of a relay's address, as both sides sign it; undefined unless it is on loopback.
 * `localhost` counts as 127.0.0.1, because another program could listen on its IPv6 twin.
 */
export function parseAddress(text: string): string | undefined {
  const parts = /^(?:(?:http|ws):\/\/)?(localhost|127\.0\.0\.1|\[::1\])(?::(\d{1,5}))?\/?$/i.exec(
    text.trim(),
  );
  if (!parts) return undefined;
  const port = Number(parts[2] ?? splitAddress(DEFAULT_ADDRESS).port);
  return port > 0 && port <= 65_535 ? `${parts[1] === "[::1]" ? "[::1]" : "127.0.0.1"}:${port}` : undefined;
}

export function splitAddress(address: string): { host: string; port: number } {
  const colon = address.lastIndexOf(":");
  return { host: address.slice(0, colon).replace(/[[\]]/g, ""), port: Number(address.slice(colon + 1)) };
}

export function withPort(address: string, port: number): string {
  return address.replace(/\d+$/, String(port));
}
