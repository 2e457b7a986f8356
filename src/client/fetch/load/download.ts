import type { NetworkOptions } from "../../../core/guard.js";
import { navigationHeaders } from "../../../core/util/headers.js";
import { retryAfterMs } from "../../../core/util/retry-after.js";
import { DEFAULT_USER_AGENT } from "../../../drivers/http/http.js";
import { guardForFetch } from "../../../network/guard.js";
import { downloadStart } from "../../../network/http/download.js";
import type { Call } from "../../call.js";
import type { HostRequest, Refusal } from "./types.js";

/** A file that is wanted as bytes, such as robots.txt or a gzipped sitemap. */
export interface DownloadRequest extends HostRequest {
  /** Reading stops here. No body may pass `PAGE_LIMITS.pdfBytes`. */
  maxBytes: number;
}

/** `url` is where redirects led. Only a failure to get any answer is thrown. */
export type DownloadOutcome =
  | { kind: "file"; url: string; contentType?: string; bytes: Uint8Array; truncated: boolean }
  | ({ kind: "http-error" } & Refusal);

export type Downloader = (request: DownloadRequest, call: Call) => Promise<DownloadOutcome>;

/** Gets a body over plain HTTP, without cookies, and with the address guard on every redirect. */
export function downloader(network: NetworkOptions): Downloader {
  return (request, call) =>
    call.budget.run(`Fetching ${request.url}`, call.signal, async ({ signal }) => {
      const guard = await guardForFetch(network, request.url, signal);
      const response = await guard.fetch(request.url, {
        signal,
        headers: { "user-agent": DEFAULT_USER_AGENT },
      });
      const { url, status } = response;
      const { contentType, retryAfter } = navigationHeaders(response.headers);
      if (!response.ok) {
        await response.body?.cancel();
        return { kind: "http-error", url, status, retryAfterMs: retryAfterMs(retryAfter) };
      }
      const bytes = await downloadStart(response, request.maxBytes + 1);
      return {
        kind: "file",
        url,
        contentType,
        bytes: bytes.subarray(0, request.maxBytes),
        truncated: bytes.length > request.maxBytes,
      };
    });
}
