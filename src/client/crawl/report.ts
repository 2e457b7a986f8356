import { SITE_LIMITS } from "./limits.js";
import type { SiteOptions, SiteReport, SkipReason } from "./types.js";

/** Collects what a call leaves out. */
export class Report implements SiteReport {
  readonly skipped: SiteReport["skipped"] = [];
  readonly skippedCounts: SiteReport["skippedCounts"] = {};
  readonly warnings: SiteReport["warnings"] = [];

  constructor(private readonly onSkip: SiteOptions["onSkip"]) {}

  skip(url: string, reason: SkipReason): void {
    this.skippedCounts[reason] = (this.skippedCounts[reason] ?? 0) + 1;
    if (this.skipped.length < SITE_LIMITS.skippedListed) this.skipped.push({ url, reason });
    this.onSkip?.({ url, reason });
  }

  /** Adds a warning, once. */
  warn(message: string, code = "partial"): void {
    if (!this.warnings.some((known) => known.message === message)) this.warnings.push({ code, message });
  }

  snapshot(): SiteReport {
    return {
      skipped: [...this.skipped],
      skippedCounts: { ...this.skippedCounts },
      warnings: [...this.warnings],
    };
  }
}
