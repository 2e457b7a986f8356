import type { IncomingMessage, ServerResponse } from "node:http";
import { SolveServer } from "../../captcha/solve-server.js";
import type { ActionRequest, CaptchaStrategy, SolvePageOptions } from "../../core/captcha.js";
import type { Driver } from "../../core/driver.js";
import { SearchwrightError } from "../../core/errors.js";
import { MAX_TIMER_MS } from "../../core/util/time.js";
import type { ResolvedOptions } from "../resolved-options.js";
import type { ClientEvent } from "../types.js";
import { type ChallengeSite, HeldTab, type Keeper } from "./held-tab.js";

/** Keeps a client's held tabs: one for each obstacle, and no more than the cap. */
export class HeldTabs implements Keeper {
  readonly parkMs: number;
  readonly emit: (event: ClientEvent) => void;
  readonly #maxHeldTabs: number;
  readonly #solvePage: SolvePageOptions;
  readonly #held = new Set<HeldTab>();
  readonly #servers = new Map<string, SolveServer>();

  constructor(setup: ResolvedOptions, emit: (event: ClientEvent) => void) {
    this.parkMs = setup.strategy.solvePage === false ? 0 : Math.min(setup.tokenTtlMs, MAX_TIMER_MS);
    this.#maxHeldTabs = setup.maxHeldTabs;
    this.#solvePage = setup.strategy.solvePage || {};
    this.emit = emit;
  }

  /**
   * Takes charge of the obstacle's tab. If a call already waits on the same obstacle, its tab is the one
   * returned. When no person can be asked, the tab is closed and `blocked` says why.
   */
  hold(obstacle: ChallengeSite, driver: Driver): HeldTab | SearchwrightError {
    const twin = this.find(obstacle.key);
    if (twin && !twin.isClaimed) twin.end();
    const outcome = twin?.isWaiting ? twin : this.#refusal(obstacle, driver);
    if (outcome) {
      obstacle.tab.close().catch(() => {});
      return outcome;
    }
    const held = new HeldTab(obstacle, this);
    this.#held.add(held);
    return held;
  }

  /** The tab that still waits at the obstacle with this key. */
  find(key: string): HeldTab | undefined {
    return [...this.#held].find((held) => held.isWaiting && held.obstacle.key === key);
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

  #refusal({ kind, engine, url, tab }: ChallengeSite, driver: Driver): SearchwrightError | undefined {
    const refuse = (reason: string): SearchwrightError =>
      new SearchwrightError(
        "blocked",
        `${engine ?? new URL(url).host} asks for a ${kind === "login" ? "sign-in" : "CAPTCHA"}, ${reason}`,
        { action: kind === "login" ? "login" : "solve_captcha" },
      );
    if (!driver.scripts && !tab.view && !tab.show) {
      return refuse(`which the ${driver.name} driver cannot show to a person. Use a driver with a browser.`);
    }
    if (this.#held.size < this.#maxHeldTabs) return undefined;
    const spare = [...this.#held].find((held) => !held.isClaimed || !held.isWaiting);
    if (!spare) {
      return refuse(
        `but no more tabs can be held for a person (maxHeldTabs is ${this.#maxHeldTabs}). Resume or cancel a paused call first.`,
      );
    }
    if (spare.isWaiting) spare.end();
    else spare.dropTab();
    return undefined;
  }
}
