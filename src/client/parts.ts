import type { HeldTabs } from "./challenges/held-tabs.js";
import type { Events } from "./events.js";
import type { ResolvedOptions } from "./resolved-options.js";
import type { ContentWorkers } from "./workers/content-workers.js";

/** What the flows of one client share. */
export interface ClientParts {
  options: ResolvedOptions;
  events: Events;
  heldTabs: HeldTabs;
  workers: ContentWorkers;
}
