import { SearchwrightError } from "../core/errors.js";
import { describeValue } from "../core/util/describe-value.js";
import { tooManyRedirects } from "../network/http/redirects.js";

const CAUSES: [RegExp, string][] = [
  [
    /CERT_AUTHORITY_INVALID/,
    'its certificate comes from an authority that the browser does not trust. If that is your company\'s, see "Private certificate authorities" in docs/network.md',
  ],
  [/CERT_/, "its certificate is not valid. Check the address, and this machine's clock"],
  [/SSL_/, "no secure connection could be made. Check that the site speaks https"],
  [/NAME_NOT_RESOLVED/, "its name was not found. Check the address"],
  [/CONNECTION_REFUSED/, "the connection was refused. Check the address, and that the server is running"],
  [/TIMED_OUT/, "the server did not answer. Try again later"],
  [
    /EMPTY_RESPONSE|CONNECTION_(RESET|CLOSED|ABORTED)|INCOMPLETE_CHUNKED|CONTENT_LENGTH_MISMATCH/,
    "the connection ended before the answer was complete. Try again",
  ],
  [/CONTENT_DECODING|INVALID_(HTTP_)?RESPONSE|RESPONSE_HEADERS/, "the server's answer was malformed"],
  [/INTERNET_DISCONNECTED|NETWORK_CHANGED/, "the network is down or has changed. Try again"],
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
  const cause = CAUSES.find(([pattern]) => pattern.test(code))?.[1] ?? "the browser gave up on it";
  return new SearchwrightError(
    "network_error",
    `${describeValue(url)} could not be loaded (${code}): ${cause}.`,
    {
      retryable: !/CERT_/.test(code),
    },
  );
}
