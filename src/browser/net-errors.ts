import { type Advice, createError } from "../core/advice.js";
import { SearchwrightError } from "../core/errors.js";
import { describeValue } from "../core/util/describe-value.js";
import { tooManyRedirects } from "../network/http/redirects.js";

const CAUSES: [RegExp, string, ...Advice[]][] = [
  [
    /CERT_AUTHORITY_INVALID/,
    "its certificate comes from an authority that the browser does not trust",
    'if that is your company\'s, see "Private certificate authorities" in docs/network.md',
  ],
  [/CERT_/, "its certificate is not valid", "check the URL, and this machine's clock"],
  [/SSL_/, "no secure connection could be made", "check that the site supports https"],
  [/NAME_NOT_RESOLVED/, "its name was not found", "check the URL"],
  [/CONNECTION_REFUSED/, "the connection was refused", "check the URL, and that the server is running"],
  [/TIMED_OUT/, "the server did not answer", { retry: "later" }],
  [
    /EMPTY_RESPONSE|CONNECTION_(RESET|CLOSED|ABORTED)|INCOMPLETE_CHUNKED|CONTENT_LENGTH_MISMATCH/,
    "the connection ended before the answer was complete",
    { retry: true },
  ],
  [/CONTENT_DECODING|INVALID_(HTTP_)?RESPONSE|RESPONSE_HEADERS/, "the server's answer was malformed"],
  [/INTERNET_DISCONNECTED|NETWORK_CHANGED/, "the network is down or has changed", { retry: true }],
];

/** The error for a page that Chromium could not load, from its `net::ERR_…` text. */
export function loadFailure(url: string, errorText: string): SearchwrightError {
  const code = errorText.replace(/^net::/, "");
  if (code === "ERR_TOO_MANY_REDIRECTS") return tooManyRedirects(url);
  if (code === "ERR_UNSAFE_PORT") {
    return new SearchwrightError(
      "address_refused",
      `Refused ${describeValue(url)}: browsers do not connect to that port, which belongs to another protocol.`,
    );
  }
  const [, cause = "the browser stopped loading it", ...advice] =
    CAUSES.find(([pattern]) => pattern.test(code)) ?? [];
  const fact = `${describeValue(url)} could not be loaded (${code}): ${cause}.`;
  return createError("network_error", fact, advice, { retryable: !/CERT_/.test(code) });
}
