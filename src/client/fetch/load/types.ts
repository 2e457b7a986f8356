import type { ReadDocument } from "../../../content/document.js";
import type { Warning } from "../../../core/answers.js";
import type { Driver, Tab } from "../../../core/driver.js";
import type { SearchEngine } from "../../../core/engine.js";
import type { Call } from "../../call.js";
import type { ChallengeSite } from "../../challenges/site.js";

/** One page to load. */
export interface PageRequest {
  url: string;
  driver: Driver;
  fullPage?: boolean;
  includeHtml?: boolean;
  /** Set when `url` is a redirect link of this engine. */
  linkOf?: SearchEngine;
  /** Gives the tab in which a person has just got past this page's wall, if it is still open. */
  takeClearedTab?(): Tab | undefined;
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
export type PageLoader = (request: PageRequest, call: Call) => Promise<LoadOutcome>;
