import { setTimeout as sleep } from "node:timers/promises";
import type { Store, Warning } from "searchwright";
import { expect, test } from "vitest";

export const HOUR = 3_600_000;

/** A store context that keeps its warnings. */
export function listening() {
  const warnings: Warning[] = [];
  return { warnings, warn: (warning: Warning) => void warnings.push(warning) };
}

export const read = (store: Store, key: string, context = listening()) =>
  store.update(key, (value) => ({ result: value }), context);

export const write = (store: Store, key: string, value: string, ttlMs = HOUR) =>
  store.update(key, () => ({ write: { value, ttlMs }, result: undefined }), listening());

export const increment = (store: Store, key: string) =>
  store.update(
    key,
    (value = "0") => ({ write: { value: `${Number(value) + 1}`, ttlMs: HOUR }, result: Number(value) }),
    listening(),
  );

/** What every store must do. `share` gives a way to open stores that share one fresh state. */
export function storeContract(share: () => (options?: { maxCacheEntries: number }) => Store) {
  const context = listening();

  test("a record is missing until written, and is then shared", async () => {
    const open = share();
    expect(await read(open(), "a")).toBeUndefined();
    await write(open(), "a", "one");
    expect(await read(open(), "a")).toBe("one");
    expect(await read(open(), "a")).toBe("one");
  });

  test("the clock is in ms since 1970", async () => {
    const before = Date.now();
    const now = await share()().update("a", (_, time) => ({ result: time }), context);
    expect(now).toBeGreaterThanOrEqual(before - 1);
    expect(now).toBeLessThanOrEqual(Date.now() + 1);
  });

  test("no update is lost or repeated under contention", async () => {
    const open = share();
    const stores = [open(), open(), open()];
    const seen = await Promise.all(
      stores.flatMap((store) => Array.from({ length: 20 }, () => increment(store, "n"))),
    );
    expect(seen.sort((a, b) => a - b)).toEqual(Array.from({ length: 60 }, (_, index) => index));
  });

  test("a change that throws passes its error on and leaves the record usable", async () => {
    const store = share()();
    await write(store, "a", "kept");
    const broken = () => {
      throw new RangeError("mine");
    };
    await expect(store.update("a", broken, context)).rejects.toThrow(RangeError);
    expect(await read(store, "a")).toBe("kept");
  });

  test("records and entries expire", async () => {
    const store = share()();
    await write(store, "a", "soon gone", 20.5);
    await store.set("a", "soon gone", 20.5, context);
    await store.set("b", "never there", 0, context);
    await store.set("c", "for ever", Number.POSITIVE_INFINITY, context);
    await sleep(60);
    expect(await read(store, "a")).toBeUndefined();
    const entries = await Promise.all(["a", "b", "c"].map((key) => store.get(key, context)));
    expect(entries).toEqual([undefined, undefined, "for ever"]);
  });

  test("any key and any text come back apart, records from entries too", async () => {
    const open = share();
    const keys = ["", "a", "A", "../../up", "CON", "a/b", "a\\b", "nul\0", "{x}", "検索", "k".repeat(5000)];
    for (const key of keys) {
      await write(open(), key, key);
      await open().set(key, `${key}\r\n"🙂`, HOUR, context);
    }
    for (const key of keys) {
      expect(await read(open(), key)).toBe(key);
      expect(await open().get(key, context)).toBe(`${key}\r\n"🙂`);
    }
    expect(context.warnings).toEqual([]);
  });

  test("an entry that another client replaced is read anew", async () => {
    const open = share();
    const store = open();
    await store.set("a", "old", HOUR, context);
    expect(await store.get("a", context)).toBe("old");
    await open().set("a", "", HOUR, context);
    expect(await store.get("a", context)).toBe("");
  });

  test("a full cache drops its oldest entries, and no record", async () => {
    const store = share()({ maxCacheEntries: 10 });
    await write(store, "0", "record");
    const keys = Array.from({ length: 25 }, (_, index) => `${index}`);
    for (const key of keys) {
      await store.set(key, key, HOUR, context);
      await sleep(12);
    }
    const kept = (await Promise.all(keys.map((key) => store.get(key, context)))).filter(Boolean);
    expect([9, 10]).toContain(kept.length);
    expect(kept).toEqual(keys.slice(-kept.length));
    expect(await read(store, "0")).toBe("record");
  });
}
