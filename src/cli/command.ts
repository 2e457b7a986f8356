import type { ErrorCode } from "../core/errors.js";
import { usageError } from "./errors.js";
import type { Flag, FlagValues, SettingGroup } from "./flags.js";
import type { Settings } from "./settings/load.js";
import type { SettingName } from "./settings/table.js";
import type { Output } from "./terminal/output.js";

/** What a command is run with. */
export interface Invocation {
  /** The words that are not flags. */
  args: string[];
  flags: FlagValues;
  settings: Settings;
  /** Only for a command that `diagnoses`: why the settings could not be read. It has the defaults instead. */
  settingsProblem?: string;
  output: Output;
  /** Aborts at Ctrl-C, SIGTERM and SIGHUP. The command then frees what it holds and settles. */
  signal: AbortSignal;
}

/** A command, as data. Its module exports it as `command`. */
export interface Command {
  name: string;
  summary: string;
  /** Its words as the help shows them, such as `URL`. Without this it takes none. */
  args?: string;
  /** Its name is a common word, so a line that has no URL after it is a search. */
  needsUrl?: boolean;
  /** With `JSON_FLAG` among them, a failure is also written to stdout as JSON. */
  flags: Record<string, Flag>;
  /** The shared settings that it takes, as flags and as variables. */
  settings: SettingGroup[];
  /** Those of them that affect it, which its help lists. Default: all. */
  relevantSettings?: SettingName[];
  /** Run it even with settings that cannot be read. */
  diagnoses?: boolean;
  /** Whole command lines for the help. */
  examples?: string[];
  /** Resolves to the exit code, once all is done: the process then ends. What it throws is reported. */
  run(invocation: Invocation): Promise<number>;
}

export const EXIT = { ok: 0, unavailable: 1, failed: 2 } as const;

export const JSON_FLAG = {
  json: { help: "Print JSON, which is the default when the output is piped" },
  "no-json": { help: "Print text even when the output is piped" },
};

/** The one word that a command takes. */
export function onlyArgument({ name, args: wanted }: Command, { args }: Invocation): string {
  if (args.length === 1 && args[0]?.trim()) return args[0];
  const hint = args.length > 1 ? ` To search for these words, run: searchwright search ${name} …` : "";
  throw usageError(`${name} takes one argument, as in: searchwright ${name} ${wanted}.${hint}`);
}

/** The failures that mean "could not start or connect". */
const UNAVAILABLE: ErrorCode[] = [
  "browser_unavailable",
  "profile_in_use",
  "store_unavailable",
  "network_error",
];

export function exitCodeOf(failure: ErrorCode): number {
  return UNAVAILABLE.includes(failure) ? EXIT.unavailable : EXIT.failed;
}
