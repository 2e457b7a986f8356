import { randomUUID } from "node:crypto";
import { closeSync, futimesSync, readdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { StoreContext } from "../core/store.js";
import { MAX_TIMER_MS } from "../core/util/time.js";
import { formatEntry, hashOf, readEntry, setAside } from "./entry-file.js";
import { createFile, isContention, remove } from "./file-system.js";

/** Other processes write here too, so the folder is measured again after this many writes. */
const SWEEP_EVERY = 50;
/** A full cache is cut to this share of its limits, so that the next write needs no sweep. */
const SWEEP_TO = 0.9;
/** How long a damaged or half-written file is kept. */
const LEFTOVER_MS = 86_400_000;
/** Nothing else in the folder is ever removed. */
const OWN_FILE = /^[0-9a-f]{32}\.json(\.damaged|\.[0-9a-f-]{36}\.tmp)?$/;

/** One file for each entry. A file's modification time is its expiry, so a sweep opens none of them. */
export class FileCache {
  #entries = 0;
  #bytes = 0;
  #writesUntilSweep = 0;

  constructor(
    private readonly dir: string,
    private readonly limits: { entries: number; bytes: number },
  ) {}

  get(key: string, context: StoreContext): string | undefined {
    const path = this.#pathOf(key);
    const entry = readEntry(path);
    if (entry === "damaged") setAside(path, context);
    if (typeof entry === "string") return undefined;
    const now = Date.now();
    // An entry from the future is of unknown age: the clock was set back.
    return entry.writtenAt <= now && now < entry.expiresAt ? entry.value : undefined;
  }

  set(key: string, value: string, ttlMs: number, context: StoreContext): void {
    const path = this.#pathOf(key);
    const now = Date.now();
    const data = Buffer.from(formatEntry(value, now, ttlMs));
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) setAside(path, context);
    if (data.length > this.limits.bytes * SWEEP_TO) {
      remove(path);
      return;
    }
    try {
      write(path, data, new Date(now + Math.min(ttlMs, MAX_TIMER_MS)));
      this.#entries++;
      this.#bytes += data.length;
      if (--this.#writesUntilSweep < 0 || this.#exceeds(1)) this.#sweep(path);
    } catch (error) {
      if (!isContention(error)) throw error;
    }
  }

  #pathOf(key: string): string {
    return join(this.dir, `${hashOf(key)}.json`);
  }

  #exceeds(share: number): boolean {
    return this.#entries > this.limits.entries * share || this.#bytes > this.limits.bytes * share;
  }

  /** Removes what has expired and then, if the cache is over its limits, the oldest entries. */
  #sweep(newest: string): void {
    const now = Date.now();
    const kept: { path: string; size: number; ctimeMs: number }[] = [];
    for (const name of readdirSync(this.dir).filter((name) => OWN_FILE.test(name))) {
      const path = join(this.dir, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats) continue;
      const expiresAt = name.endsWith(".json") ? stats.mtimeMs : stats.ctimeMs + LEFTOVER_MS;
      if (expiresAt <= now) remove(path);
      else kept.push({ path, size: stats.size, ctimeMs: stats.ctimeMs });
    }
    this.#entries = kept.length;
    this.#bytes = kept.reduce((sum, file) => sum + file.size, 0);
    this.#writesUntilSweep = SWEEP_EVERY;
    if (!this.#exceeds(1)) return;
    for (const file of kept.sort((a, b) => a.ctimeMs - b.ctimeMs)) {
      if (file.path === newest || !this.#exceeds(SWEEP_TO)) continue;
      remove(file.path);
      this.#entries--;
      this.#bytes -= file.size;
    }
  }
}

function write(path: string, data: Buffer, expiry: Date): void {
  const temporary = `${path}.${randomUUID()}.tmp`;
  const descriptor = createFile(temporary);
  try {
    try {
      writeFileSync(descriptor, data);
      futimesSync(descriptor, expiry, expiry);
    } finally {
      closeSync(descriptor);
    }
    renameSync(temporary, path);
  } catch (error) {
    remove(temporary);
    throw error;
  }
}
