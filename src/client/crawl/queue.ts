import { type Entry, Frontier, isDeferred } from "./frontier.js";

interface Load<Result> {
  entry: Entry;
  result: Promise<Result>;
}

/**
 * Loads entries a little ahead of their reader. Each host's results come in the order in which their loads began,
 * so a site gives the same crawl every time. A slow host does not hold up the others.
 */
export class LoadQueue<Result> {
  /** Entries that are waiting or loading. */
  size = 0;
  readonly #hosts = new Map<string, { frontier: Frontier; loads: Load<Result>[] }>();
  #loading = 0;

  constructor(
    private readonly load: (entry: Entry) => Promise<Result>,
    private readonly ahead: { perHost: number; inAll: number },
  ) {}

  add(entry: Entry): void {
    const { host } = new URL(entry.url);
    const own = this.#hosts.get(host) ?? { frontier: new Frontier(), loads: [] };
    this.#hosts.set(host, own);
    own.frontier.add(entry);
    this.size++;
  }

  /** The next result, or undefined when no entry is left. At most `wanted` loads are under way. */
  async next(wanted: number): Promise<Result | undefined> {
    this.#startLoads(wanted);
    const busy = [...this.#hosts.values()].filter(({ loads }) => loads.length > 0);
    if (busy.length === 0) return undefined;
    const loads = await Promise.race(busy.map(({ loads }) => loads[0]?.result.then(() => loads)));
    this.size--;
    this.#loading--;
    return loads?.shift()?.result;
  }

  /** Hosts take turns, and each may always have one load, so that hosts in a backoff cannot use up `ahead.inAll`. */
  #startLoads(wanted: number): void {
    const hosts = [...this.#hosts.values()];
    const isReady = (entry: Entry): boolean =>
      !isDeferred(entry) || hosts.every(({ loads }) => loads.every((load) => isDeferred(load.entry)));
    for (let turn = 0; turn < this.ahead.perHost; turn++) {
      const most = turn === 0 ? wanted : Math.min(wanted, this.ahead.inAll);
      for (const { frontier, loads } of hosts) {
        const entry = loads.length <= turn && this.#loading < most && frontier.take(isReady);
        if (!entry) continue;
        const result = this.load(entry);
        // A load that is aborted after the reader has left has nobody to report to.
        result.catch(() => {});
        loads.push({ entry, result });
        this.#loading++;
      }
    }
  }
}
