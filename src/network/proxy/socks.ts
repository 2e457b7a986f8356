import type { Socket } from "node:net";

/** The replies of RFC 1928 that are used here. */
export const SOCKS_REPLY = { ok: 0, failed: 1, notAllowed: 2, unsupported: 7 } as const;

/** Answers a client's request. The address in a reply means nothing to Chromium, so it is all zeros. */
export function socksReply(code: number): Buffer {
  return Buffer.from([5, code, 0, 1, 0, 0, 0, 0, 0, 0]);
}

/** Reads a SOCKS5 greeting and CONNECT request, in whatever pieces they come. Rejects on anything else. */
export async function readSocksRequest(socket: Socket): Promise<{ host: string; port: number }> {
  const [version, methodCount = 0] = await take(socket, 2);
  if (version !== 5) throw new Error("Not SOCKS5");
  const isOpen = (await take(socket, methodCount)).includes(0);
  socket.write(Buffer.from([5, isOpen ? 0 : 255]));
  if (!isOpen) throw new Error("The client insists on authentication");

  const [again, command, , addressType] = await take(socket, 4);
  const host = again === 5 ? await readHost(socket, addressType) : undefined;
  if (host === undefined || command !== 1) {
    socket.write(socksReply(SOCKS_REPLY.unsupported));
    throw new Error("Not a CONNECT request");
  }
  return { host, port: (await take(socket, 2)).readUInt16BE() };
}

async function readHost(socket: Socket, addressType: number | undefined): Promise<string | undefined> {
  if (addressType === 1) return (await take(socket, 4)).join(".");
  if (addressType === 4) return (await take(socket, 16)).toString("hex").replace(/.{4}(?!$)/g, "$&:");
  if (addressType === 3) return (await take(socket, (await take(socket, 1)).readUInt8())).toString();
  return undefined;
}

/** Reads exactly `count` bytes, or with no count whatever comes next, and leaves the rest in the socket. */
export async function take(socket: Socket, count?: number): Promise<Buffer> {
  if (count === 0) return Buffer.alloc(0);
  return new Promise((resolve, reject) => {
    const attempt = (): void => {
      const bytes: Buffer | null = socket.read(count);
      if (!bytes && !socket.destroyed && !socket.readableEnded) return;
      socket.off("readable", attempt).off("end", attempt).off("close", attempt);
      if (bytes && bytes.length >= (count ?? 1)) resolve(bytes);
      else reject(new Error("The client left"));
    };
    socket.on("readable", attempt).on("end", attempt).on("close", attempt);
    attempt();
  });
}
