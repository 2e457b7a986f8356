import type { ReadDocument } from "../../../content/document.js";
import type { RenderingHints } from "../../../content/rendering.js";
import type { Warning } from "../../../core/answers.js";
import type { Driver, Tab, Validators } from "../../../core/driver.js";
import type { SearchEngine } from "../../../core/engine.js";
import type { HostPolicy } from "../../../pacing/host-pacer.js";
import type { Call } from "../../call.js";
import type { ChallengeSite } from "../../challenges/site.js";

/** A request to a host, and how it takes its turn there. */
export interface HostRequest extends HostPolicy {
  url: string;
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
  /** Those of a stale cached copy. If it is still current, the outcome is `not-modified`. */
  validators?: Validators & { driver: string };
  /** See `NavigateOptions`. */
  beforeRedirect?: (url: string) => Promise<void>;
  /** Set when a person has just got past this page's wall. Gives their tab, if it is still open. */
  takeClearedTab?(): Tab | undefined;
}

/** A request whose driver has been chosen. */
export interface DriverRequest extends PageRequest {
  driver: Driver;
  /** Adds `hints` to the outcome of an HTML page. */
  withHints?: boolean;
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
  cached?: true;
}

/** A page, with what the loaders need to know about it. */
export interface PageOutcome {
  kind: "page";
  url: string;
  page: LoadedPage;
  hints?: RenderingHints;
  /** Set, for a request with `maxAgeMs`, if the site lets the page be cached. */
  mayStore?: boolean;
  validators?: PageRequest["validators"];
}

/** An answer of the site that is not the page. `url` is where the request led. */
export interface Refusal {
  url: string;
  status: number;
  retryAfterMs?: number;
}

/** What a site answered. Only a failure to get any answer, such as a timeout, is thrown. */
export type LoadOutcome =
  | PageOutcome
  /** A CAPTCHA or login wall. Its tab is still open, and the receiver must hold or close it. */
  | { kind: "challenge"; url: string; site: ChallengeSite }
  | ({ kind: "blocked" | "not-modified" | "http-error" } & Refusal);

/** Loads one page. A loader can wrap another, as the per-host limit wraps the driver. */
export type PageLoader<Request = PageRequest> = (request: Request, call: Call) => Promise<LoadOutcome>;
