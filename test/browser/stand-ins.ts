import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findBrowser } from "../../src/browser/find.js";
import { tempDir } from "../support/resources.js";

/** A shell script that stands in for a browser. */
export function script(body: string, path = join(tempDir(), "chromium")) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

/** A script that starts the real browser. */
export async function workingWrapper(path?: string) {
  return script(`exec "${await findBrowser()}" "$@"`, path);
}

/** Whether `managedBrowser` works here. */
export function canMountPolicies() {
  return spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/etc/chromium"]).status === 0;
}

/** The system's Chromium under a real policy, in a mount namespace of its own so that no other browser sees it. */
export function managedBrowser(policy: object, path?: string) {
  const file = join(tempDir(), "policy.json");
  writeFileSync(file, JSON.stringify(policy));
  const steps = [
    "mount -t tmpfs none /etc/chromium",
    "mkdir -p /etc/chromium/policies/managed",
    `cp "${file}" /etc/chromium/policies/managed/`,
  ];
  return script(
    `exec unshare -rm sh -c '${steps.join(" && ")} && exec /usr/bin/chromium --no-sandbox "$@"' sh "$@"`,
    path,
  );
}
