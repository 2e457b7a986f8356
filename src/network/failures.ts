import { type Advice, createError } from "../core/advice.js";
import { isSearchwrightError, messageOf, type SearchwrightError } from "../core/errors.js";

const CHECK_NETWORK = ["check the network connection", "set {network.proxy}"];

const REASONS: Record<string, [string, ...Advice[]]> = {
  ENOTFOUND: ["its name was not found", "check the spelling and the network connection"],
  EAI_AGAIN: ["its name could not be looked up", ...CHECK_NETWORK],
  ECONNREFUSED: ["the connection was refused", "check the port, and that the server is running"],
  ECONNRESET: ["the connection was closed before the whole reply came", { retry: true }],
  EPROTO: ["the TLS handshake failed", "check whether that port speaks https or plain http"],
  Z_DATA_ERROR: ["its compressed reply is damaged", { retry: true }],
  ETIMEDOUT: ["the connection timed out", ...CHECK_NETWORK],
  ENETUNREACH: ["there is no route to it", ...CHECK_NETWORK],
  EHOSTUNREACH: ["there is no route to it", "check the URL and the network connection"],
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
  const unlisted: [string, ...Advice[]] = code.startsWith("HPE_")
    ? [`its reply is not valid HTTP. ${text}`, "use a driver with a browser"]
    : [text];
  const [reason, ...advice] = isCertificate
    ? [
        `its certificate is not trusted: ${text}`,
        "for a private certificate authority, set NODE_EXTRA_CA_CERTS",
      ]
    : (REASONS[code] ?? unlisted);
  const fact = `Could not reach ${what}: ${reason}${code && ` (${code})`}.`;
  return createError("network_error", fact, advice, { cause, retryable: !isCertificate });
}
