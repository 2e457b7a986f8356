import { hash } from "node:crypto";
import { readFileSync, renameSync, statSync } from "node:fs";
import type { StoreContext } from "../core/store.js";
import { codeOf, remove } from "./file-system.js";

/*
 * These files are small and local, so they are read and written synchronously: that is several times
 * faster, and a lock is never held while other work runs.
 */

const VERSION = 1;

/** What a file of the store holds, be it a record or a cache entry. */
interface Entry {
  writtenAt: number;
  expiresAt: number;
  value: string;
}

/** A name that is safe on every file system, and distinct even where case is not. */
export function hashOf(key: string): string {
  return hash("sha256", Buffer.from(key, "utf16le")).slice(0, 32);
}

export function formatEntry(value: string, now: number, ttlMs: number): string {
  const expiresAt = Math.min(now + ttlMs, Number.MAX_SAFE_INTEGER);
  return JSON.stringify({ version: VERSION, writtenAt: now, expiresAt, value });
}

export function readEntry(path: string): Entry | "missing" | "damaged" | "newer" {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return "missing";
    if (!stats.isFile()) return "damaged";
    const { version, writtenAt, expiresAt, value } = JSON.parse(readFileSync(path, "utf8")) ?? {};
    if (Number.isInteger(version) && version > VERSION) return "newer";
    const isValid = version === VERSION && typeof value === "string";
    return isValid && [writtenAt, expiresAt].every(Number.isFinite)
      ? { writtenAt, expiresAt, value }
      : "damaged";
  } catch (error) {
    if (error instanceof SyntaxError) return "damaged";
    if (codeOf(error) === "ENOENT") return "missing";
    throw error;
  }
}

export function setAside(path: string, context: StoreContext): void {
  const aside = `${path}.damaged`;
  remove(aside);
  try {
    renameSync(path, aside);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return;
    throw error;
  }
  context.warn({ code: "state_reset", message: `A state file was damaged. It was set aside as ${aside}.` });
}
