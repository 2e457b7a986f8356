import { isSearchwrightError, messageOf, SearchwrightError } from "../core/errors.js";

const REASONS: Record<string, string> = {
  ENOTFOUND: "its name was not found. Check the spelling and the network connection",
  EAI_AGAIN: "its name could not be looked up. Check the network connection, or set network.proxy",
  ECONNREFUSED: "the connection was refused. Check the port, and that the server is running",
  ECONNRESET: "the connection was closed before the whole reply came. Try again",
  EPROTO: "the TLS handshake failed. Check whether that port speaks https or plain http",
  Z_DATA_ERROR: "its compressed reply is damaged. Try again",
  ETIMEDOUT: "the connection timed out. Check the network connection, or set network.proxy",
  ENETUNREACH: "there is no route to it. Check the network connection, or set network.proxy",
  EHOSTUNREACH: "there is no route to it. Check the address and the network connection",
};

/** Turns a DNS, socket or TLS error into `network_error`. `what` names the other end. */
export function networkError(what: string, cause: unknown): SearchwrightError {
  if (isSearchwrightError(cause)) return cause;
  const code = String((cause as NodeJS.ErrnoException | undefined)?.code ?? "");
  // The text of a TLS error can quote the other end's certificate.
  const text = messageOf(cause)
    .replace(/\p{C}+/gu, " ")
    .trim()
    .slice(0, 200);
  const isCertificate = /CERT|UNABLE_TO_VERIFY/.test(code);
  const reason = isCertificate
    ? `its certificate is not trusted: ${text}. For a private certificate authority, set NODE_EXTRA_CA_CERTS`
    : (REASONS[code] ?? text);
  return new SearchwrightError(
    "network_error",
    `Could not reach ${what}: ${reason}${code && ` (${code})`}.`,
    {
      cause,
      retryable: !isCertificate,
    },
  );
}
