import { describeValue } from "../core/util/describe-value.js";
import { didYouMean } from "../core/util/did-you-mean.js";
import { usageError } from "./errors.js";
import type { Flag, FlagValues } from "./flags.js";

interface ParsedArguments {
  args: string[];
  flags: FlagValues;
  /** Where the first word that is no flag stood, unless it came after `--`. */
  firstWordAt?: number;
  /** The first thing that is wrong. Parsing goes on past it, so that `--help` and `--json` still count. */
  problem?: Error;
}

/**
 * Splits a command line into words and flags. `util.parseArgs` would not do: it has no optional values,
 * and it takes the search operator in `jaguar -car` for three flags.
 */
export function parseArguments(argv: readonly string[], known: Record<string, Flag>): ParsedArguments {
  const flags: Record<string, string> = {};
  const parsed: ParsedArguments = { args: [], flags };
  for (let index = 0; index < argv.length; index++) {
    const word = argv[index] ?? "";
    if (word === "--") {
      parsed.args.push(...argv.slice(index + 1));
      break;
    }
    const [, written, inline] = /^(--?[^=\s]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (written === undefined || !/^(--|-[a-z]$)/i.test(written)) {
      parsed.firstWordAt ??= index;
      parsed.args.push(word);
      continue;
    }
    const [name, flag] =
      Object.entries(known).find(([long, { short }]) => written === `--${long}` || written === `-${short}`) ??
      [];
    if (!name || !flag) {
      const longNames = Object.keys(known).map((long) => `--${long}`);
      const hint = didYouMean(written, longNames) || " Run with --help for the list.";
      parsed.problem ??= usageError(`Unknown flag ${describeValue(written)}.${hint}`);
      continue;
    }
    const given = inline ?? (takes(flag, argv[index + 1]) ? argv[++index] : undefined);
    if (flag.value ? !flag.optional && !given?.trim() : given !== undefined) {
      const rule = flag.value ? `needs a value, as in --${name} ${flag.value}` : "takes no value";
      parsed.problem ??= usageError(`--${name} ${rule}.`);
    }
    flags[name] = flag.list && flags[name] ? `${flags[name]},${given}` : (given ?? "true");
  }
  return parsed;
}

function takes(flag: Flag, next: string | undefined): boolean {
  if (!flag.value || next === undefined) return false;
  return flag.optional ? flag.optional.test(next) : !next.startsWith("--");
}
