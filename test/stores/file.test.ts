import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { fileStore } from "searchwright";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { replaceLocked } from "../../src/stores/file-lock.js";
import { failure, tempDir } from "../support/resources.js";
import { HOUR, increment, listening, read, storeContract, write } from "./contract.js";

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const filesIn = (dir: string) => fs.readdirSync(dir).map((name) => join(dir, name));

/** A store with one record and one cache entry, both under the key "a". */
async function filled() {
  const dir = join(tempDir(), "state");
  const store = fileStore({ dir });
  await write(store, "a", "1");
  await store.set("a", "entry", HOUR, listening());
  const [record = "", entry = ""] = ["records", "cache"].flatMap((name) => filesIn(join(dir, name)));
  return { dir, store, record, entry };
}

describe("the store contract", () =>
  storeContract(() => {
    const dir = tempDir();
    return (options) => fileStore({ dir, ...options });
  }));

test("bad options are named", () => {
  expect(() => fileStore({ dir: "" })).toThrow(/fileStore\(\): dir must/);
  expect(() => fileStore({ dir: "x", maxCacheEntries: 0 })).toThrow(/maxCacheEntries must be at least 1/);
});

test("nothing is made until something is written", async () => {
  const dir = join(tempDir(), "state");
  await read(fileStore({ dir }), "a");
  await fileStore({ dir }).get("a", listening());
  expect(fs.existsSync(dir)).toBe(false);
});

test("only the owner has access", async ({ skip }) => {
  skip(process.platform === "win32", "Windows has no file modes");
  const { dir, record, entry } = await filled();
  const modes = [dir, join(dir, "cache"), record, entry].map((path) => fs.statSync(path).mode & 0o777);
  expect(modes).toEqual([0o700, 0o700, 0o600, 0o600]);
});

test("processes lose no update and leave no lock", async () => {
  const dir = tempDir();
  await Promise.all(
    [1, 2, 3].map(() => promisify(execFile)(process.execPath, [here("counter.mjs"), dir, "300"])),
  );
  expect(await read(fileStore({ dir }), "n")).toBe("900");
  expect(filesIn(join(dir, "records"))).toHaveLength(1);
});

test("the lock of a killed holder is taken over", async () => {
  const { dir, store, record } = await filled();
  fs.writeFileSync(`${record}.${crypto.randomUUID()}.lock`, '{"half":');
  expect(await increment(store, "a")).toBe(1);
  expect(filesIn(join(dir, "records"))).toEqual([record]);
});

test("a holder that was taken for dead cannot overwrite its successor", () => {
  const dir = tempDir();
  const path = join(dir, "record.json");
  const slowly = () => {
    fs.utimesSync(filesIn(dir)[0] ?? "", 0, 0);
    replaceLocked(path, () => "successor");
    return "slow";
  };
  expect(() => replaceLocked(path, slowly)).toThrow();
  expect(fs.readFileSync(path, "utf8")).toBe("successor");
});

test.for(["", "\0\0garbage", '{"version":1,"wri', "null", "[]", '{"version":1,"value":7}', "a folder"])(
  "a damaged file is set aside with a warning: %j",
  async (damage) => {
    const { store, record, entry } = await filled();
    for (const path of [record, entry]) {
      fs.rmSync(path);
      if (damage === "a folder") fs.mkdirSync(join(path, "inner"), { recursive: true });
      else fs.writeFileSync(path, damage);
    }
    const context = listening();
    expect([await read(store, "a", context), await store.get("a", context)]).toEqual([undefined, undefined]);
    await write(store, "a", "new");
    await store.set("a", "new", HOUR, context);
    expect([await read(store, "a", context), await store.get("a", context)]).toEqual(["new", "new"]);
    expect(context.warnings.map(({ code }) => code)).toEqual(["state_reset", "state_reset"]);
    expect([record, entry].every((path) => fs.existsSync(`${path}.damaged`))).toBe(true);
  },
);

test("a newer format's record is refused and left alone", async () => {
  const { store, record } = await filled();
  fs.writeFileSync(record, '{"version":2}');
  expect(await failure(write(store, "a", "x"))).toMatchObject({
    code: "store_unavailable",
    retryable: false,
  });
  expect(fs.readFileSync(record, "utf8")).toBe('{"version":2}');
});

test("a folder that cannot be written is named, with what to do", async () => {
  const dir = join((await filled()).record, "below a file");
  const store = fileStore({ dir });
  for (const error of [
    await failure(write(store, "a", "x")),
    await failure(store.set("a", "x", 1, listening())),
  ]) {
    expect(error.code).toBe("store_unavailable");
    expect(error.message).toContain(dir);
    expect(error.message).toContain("stateDir");
  }
});

test("a folder that is deleted while in use comes back", async () => {
  const { dir, store } = await filled();
  fs.rmSync(dir, { recursive: true });
  expect(await store.get("a", listening())).toBeUndefined();
  expect([await increment(store, "a"), await increment(store, "a")]).toEqual([0, 1]);
});

test("the cache keeps within its bytes, and removes only its own files", async () => {
  const { dir } = await filled();
  const foreign = join(dir, "cache", "notes.json");
  fs.writeFileSync(foreign, "");
  const store = fileStore({ dir, maxCacheBytes: 10_000 });
  for (let index = 0; index < 30; index++) await store.set(`${index}`, "x".repeat(1000), HOUR, listening());
  await store.set("huge", "x".repeat(20_000), HOUR, listening());
  expect(filesIn(join(dir, "cache")).reduce((sum, path) => sum + fs.statSync(path).size, 0)).toBeLessThan(
    10_001,
  );
  expect(await store.get("29", listening())).toHaveLength(1000);
  expect(fs.existsSync(foreign)).toBe(true);
});

test("an entry does not outlive its time when the clock is set back", async () => {
  const { store } = await filled();
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() - HOUR);
  onTestFinished(() => clock.mockRestore());
  expect(await store.get("a", listening())).toBeUndefined();
});

test("a state folder of format 1 opens", async () => {
  const dir = tempDir();
  fs.cpSync(here("fixtures/state-v1"), dir, { recursive: true });
  expect(await read(fileStore({ dir }), "pace:bing")).toBe("a record");
  expect(await fileStore({ dir }).get("query", listening())).toBe("an entry");
});
