import type { ReadDocument } from "../../../content/document.js";
import type { Warning } from "../../../core/answers.js";
import type { Driver, Tab } from "../../../core/driver.js";
import type { SearchEngine } from "../../../core/engine.js";
import type { Call } from "../../call.js";
import type { ChallengeSite } from "../../challenges/site.js";

/** A request to a host, and how it takes its turn there. */
export interface HostRequest {
  url: string;
  /** Keeps the client's gap between requests to the host, as calls that load many pages do. */
  paced?: boolean;
  /** A gap that the host asked for, by `Crawl-delay`. It holds even with `pacing: false`. */
  minGapMs?: number;
  /** Waits for the host's backoff even past `timeoutMs`, and repeats a request that got a 429 or 503. */
  waitOutBackoff?: boolean;
}

/** One page to load. */
export interface PageRequest extends HostRequest {
  driver: Driver | "auto";
  /** Accepts a cached copy up to this old, and caches the page. */
  maxAgeMs?: number;
  fullPage?: boolean;
  /** Of a PDF. */
  pages?: string;
  /** Whether CSV and feeds become Markdown. */
  convert?: boolean;
  includeHtml?: boolean;
  /** Set when `url` is a redirect link of this engine. */
  linkOf?: SearchEngine;
  /** Gives the tab in which a person has just got past this page's wall, if it is still open. */
  takeClearedTab?(): Tab | undefined;
}

/** A request whose driver has been chosen. */
export interface DriverRequest extends PageRequest {
  driver: Driver;
}

/** A whole page, before any redaction or token budget. */
export interface LoadedPage {
  /** The URL of the request; `url` is where it led. */
  askedUrl: string;
  url: string;
  status: number;
  contentType: string;
  document: ReadDocument;
  html?: string;
  driver: string;
  warnings: Warning[];
  fetchedAt: string;
}

/** An answer of the site that is not the page. `url` is where the request led. */
export interface Refusal {
  url: string;
  status: number;
  retryAfterMs?: number;
}

/** What a site answered. Only a failure to get any answer, such as a timeout, is thrown. */
export type LoadOutcome =
  | { kind: "page"; url: string; page: LoadedPage }
  /** A CAPTCHA or login wall. Its tab is still open, and the receiver must hold or close it. */
  | { kind: "challenge"; url: string; site: ChallengeSite }
  | ({ kind: "blocked" | "not-modified" | "http-error" } & Refusal);

/** Loads one page. A loader can wrap another, as the per-host limit wraps the driver. */
export type PageLoader<Request = PageRequest> = (request: Request, call: Call) => Promise<LoadOutcome>;
