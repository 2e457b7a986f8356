import { stripVTControlCharacters } from "node:util";
import { createError } from "../core/advice.js";
import { isSearchwrightError, messageOf, type SearchwrightError } from "../core/errors.js";
import { onSpawn } from "./child.js";
import { isSnap } from "./find.js";
import { profileInUse } from "./profiles.js";

/** A browser that was found and could not be used. */
export interface LaunchFailure {
  executablePath: string;
  /** Says which browser it was and why, without a final full stop. */
  description: string;
  retryable: boolean;
  cause: unknown;
}

/** What a managed browser prints when it will not be driven, and the policy that causes it. */
const POLICY_MESSAGES: [RegExp, string][] = [
  [/remote debugging is disallowed/, "a company policy forbids automating it (RemoteDebuggingAllowed)"],
  [/Headless mode is disallowed/, "a company policy forbids running it hidden (HeadlessMode)"],
  [/requires a non-default data directory/, "it cannot be automated on its everyday profile (UserDataDir)"],
];

/**
 * Reports and ends a starting browser that prints a policy refusal, until the result is called. Such a browser
 * keeps running and never answers, so the backend would wait for its whole timeout.
 */
export function watchForPolicyRefusal(executablePath: string, onRefusal: (error: Error) => void): () => void {
  let isWatching = true;
  const stop = onSpawn((child) => {
    if (child.spawnfile !== executablePath) return;
    child.stderr?.on("data", (chunk: Buffer) => {
      const reason = isWatching && policyReason(String(chunk));
      if (!reason) return;
      onRefusal(new Error(reason));
      child.kill();
    });
  });
  return () => {
    isWatching = false;
    stop();
  };
}

/** Reads why a launch failed from the backend's log. Throws `profile_in_use`, which no other browser would fix. */
export function readLaunchFailure(cause: unknown, executablePath: string, dir?: string): LaunchFailure {
  if (isSearchwrightError(cause, "profile_in_use")) throw cause;
  const log = isSearchwrightError(cause)
    ? "it closed or crashed"
    : stripVTControlCharacters(messageOf(cause));
  // A browser that may not write its lock file, as a snap, exits with the same code as one that finds it taken.
  const isDenied = /SingletonLock: (Permission denied|Read-only|Operation not permitted)/.test(log);
  if (
    dir &&
    !isDenied &&
    /already in use|ProcessSingleton|existing browser session|exitCode=21\b/i.test(log)
  ) {
    throw profileInUse(dir);
  }
  const reason =
    isDenied && isSnap(executablePath)
      ? `it is a snap, and may not write to the profile ${dir}`
      : (policyReason(log) ?? loggedReason(log));
  return {
    executablePath,
    description: `${executablePath} did not start: ${reason}`,
    // A browser that was killed from outside may well start the next time.
    retryable: isSearchwrightError(cause) ? cause.retryable : /signal=SIG(KILL|TERM)/.test(log),
    cause,
  };
}

/** The error for when every browser has failed. */
export function noUsableBrowser(failures: LaunchFailure[]): SearchwrightError {
  return createError(
    "browser_unavailable",
    failures.map(({ description }) => `${description}.`).join(" "),
    ["run `npx searchwright install` for a browser that works", "name one with {executablePath}"],
    { cause: failures[0]?.cause, retryable: failures.some(({ retryable }) => retryable) },
  );
}

function policyReason(output: string): string | undefined {
  return POLICY_MESSAGES.find(([message]) => message.test(output))?.[1];
}

function loggedReason(log: string): string {
  const stderr = [...log.matchAll(/\[err\] (?:\[[^\]]*\] )?(.+)/g)].map((match) => match[1] ?? "");
  const exit = /<process did exit: (.+?)>/.exec(log)?.[1];
  const reason =
    stderr.find((line) => /shared libraries|X server|not found|No such file|denied|snap/i.test(line)) ??
    stderr.at(-1) ??
    (exit ? `it ended at once (${exit})` : log.replace(/^browserType\.\w+: |\n.*/gs, ""));
  return reason.slice(0, 300).replace(/\.$/, "");
}
