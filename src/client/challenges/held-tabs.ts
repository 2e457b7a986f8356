import type { IncomingMessage, ServerResponse } from "node:http";
import { SolveServer } from "../../captcha/solve-server.js";
import { createError } from "../../core/advice.js";
import type { ActionRequest, CaptchaStrategy, SolvePageOptions } from "../../core/captcha.js";
import type { SearchwrightError } from "../../core/errors.js";
import { MAX_TIMER_MS } from "../../core/util/time.js";
import type { ResolvedOptions } from "../resolved-options.js";
import type { ClientEvent } from "../types.js";
import { HeldTab, type HeldTabOwner } from "./held-tab.js";
import { actionOf, type ChallengeSite, describeChallenge } from "./site.js";

/** Keeps a client's held tabs: one for each challenge, and at most `maxHeldTabs`. */
export class HeldTabs implements HeldTabOwner {
  readonly unclaimedTtlMs: number;
  readonly emit: (event: ClientEvent) => void;
  readonly #maxHeldTabs: number;
  readonly #solvePage: SolvePageOptions;
  readonly #held = new Set<HeldTab>();
  readonly #servers = new Map<string, SolveServer>();

  constructor(options: ResolvedOptions, emit: (event: ClientEvent) => void) {
    this.unclaimedTtlMs =
      options.strategy.solvePage === false ? 0 : Math.min(options.tokenTtlMs, MAX_TIMER_MS);
    this.#maxHeldTabs = options.maxHeldTabs;
    this.#solvePage = options.strategy.solvePage || {};
    this.emit = emit;
  }

  /**
   * Takes over the site's tab. If a call already waits on the same challenge, its tab is the one returned.
   * When no person can be asked, the tab is closed and `blocked` is thrown.
   */
  hold(site: ChallengeSite): HeldTab {
    const existing = this.find(site.key);
    if (existing && !existing.isClaimed) existing.end();
    const refusal = existing?.isWaiting ? undefined : this.#refusal(site);
    if (refusal || existing?.isWaiting) site.tab.close().catch(() => {});
    if (refusal) throw refusal;
    if (existing?.isWaiting) return existing;
    const held = new HeldTab(site, this);
    this.#held.add(held);
    return held;
  }

  /** The tab that still waits at the challenge with this key. */
  find(key: string): HeldTab | undefined {
    return [...this.#held].find((held) => held.isWaiting && held.site.key === key);
  }

  forget(held: HeldTab): void {
    this.#held.delete(held);
  }

  pending(): ActionRequest[] {
    return [...this.#held].filter((held) => held.isPending).map((held) => held.request);
  }

  solveServer({ solvePage = this.#solvePage }: CaptchaStrategy): SolveServer | undefined {
    if (solvePage === false) return undefined;
    const key = JSON.stringify([solvePage.host, solvePage.port, solvePage.publicUrl]);
    const server = this.#servers.get(key) ?? new SolveServer(solvePage);
    this.#servers.set(key, server);
    return server;
  }

  handleSolveRequest(request: IncomingMessage, response: ServerResponse): boolean {
    const servers = [...this.#servers.values()];
    const owner = servers.find((server) => server.has(request));
    return (owner ? [owner] : servers).some((server) => server.handle(request, response));
  }

  async close(reason: unknown): Promise<void> {
    for (const held of this.#held) held.end(reason);
    await Promise.all([...this.#servers.values()].map((server) => server.close()));
  }

  /** Why the site cannot be held, if so. At the limit, it first makes room by closing a tab that no call needs. */
  #refusal(site: ChallengeSite): SearchwrightError | undefined {
    const { tab, driver } = site;
    const refuse = (reason: string, advice: string): SearchwrightError =>
      createError("blocked", `${describeChallenge(site)}, ${reason}.`, [advice], { action: actionOf(site) });
    if (!driver.scripts && !tab.view && !tab.show) {
      return refuse(`which the ${driver.name} driver cannot show to a person`, "use a driver with a browser");
    }
    if (this.#held.size < this.#maxHeldTabs) return undefined;
    const spare = [...this.#held].find((held) => !held.isClaimed || !held.isWaiting);
    if (!spare) {
      const reason = `but no more tabs can be held for a person (maxHeldTabs is ${this.#maxHeldTabs})`;
      return refuse(reason, "resume or cancel a paused call first");
    }
    if (spare.isWaiting) spare.end();
    else spare.dropTab();
    return undefined;
  }
}
