import { randomUUID } from "node:crypto";
import { closeSync, readdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { createFile, remove } from "./file-system.js";

/** A lock is held for about a millisecond, so one this old has lost its holder. */
const STALE_MS = 2000;

/**
 * Runs `work` under the lock of `path` and replaces the file with the text that it returns, if any.
 * Does nothing if another process has the lock.
 *
 * Each contender creates a claim file of its own, and has the lock if it then sees no other. The claim
 * also takes the new text, so that one rename both commits and unlocks. A holder that was only slow, and
 * whose claim was removed as stale, therefore cannot commit: its rename fails with ENOENT.
 */
export function replaceLocked(path: string, work: () => string | undefined): void {
  const claim = `${path}.${randomUUID()}.lock`;
  const descriptor = createFile(claim);
  try {
    let text: string | undefined;
    try {
      if (hasOtherClaim(path, claim)) return;
      text = work();
      if (text !== undefined) writeFileSync(descriptor, text);
    } finally {
      closeSync(descriptor);
    }
    if (text !== undefined) renameSync(claim, path);
  } finally {
    remove(claim);
  }
}

function hasOtherClaim(path: string, claim: string): boolean {
  const dir = dirname(path);
  return readdirSync(dir).some((name) => {
    if (!name.startsWith(basename(path)) || !name.endsWith(".lock") || name === basename(claim)) return false;
    const other = join(dir, name);
    const stats = statSync(other, { throwIfNoEntry: false });
    if (stats && Math.abs(Date.now() - stats.mtimeMs) < STALE_MS) return true;
    remove(other);
    return false;
  });
}
