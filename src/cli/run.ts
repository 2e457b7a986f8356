import { reasonsOf, wordReasons } from "../core/advice.js";
import { isSearchwrightError, messageOf } from "../core/errors.js";
import { describeValue } from "../core/util/describe-value.js";
import { completeUrl, webUrl } from "../core/util/urls.js";
import { VERSION } from "../core/version.js";
import { parseArguments } from "./arguments.js";
import { type Command, EXIT, exitCodeOf } from "./command.js";
import { COMMANDS } from "./commands/index.js";
import { usageError } from "./errors.js";
import type { Flag, FlagValues } from "./flags.js";
import { resolveSettings } from "./settings/load.js";
import { flagOf, settingFlags } from "./settings/table.js";
import { commandHelp, HELP_FLAGS, programHelp } from "./terminal/help.js";
import { Output } from "./terminal/output.js";

/** Runs a command line, reports its failure if any, and resolves to the exit code. */
export async function runCommandLine(argv: string[], signal: AbortSignal): Promise<number> {
  const { command, rest, named } = await choose(
    argv[0] === "help" && isHelp(argv) ? [...argv.slice(1), "--help"] : argv,
  );
  const known = flagsOf(command);
  const { args, flags, problem } = parseArguments(rest, known);
  if (flags.help || flags.version || argv.length === 0) {
    if (flags.version) new Output(false).answer(VERSION, () => [VERSION]);
    else await printHelp(named ? command : undefined);
    return argv.length === 0 ? EXIT.failed : EXIT.ok;
  }
  const output = new Output(
    "json" in command.flags && Boolean(flags.json || !(process.stdout.isTTY || flags["no-json"])),
  );
  try {
    if (problem) throw problem;
    if (!command.args && args.length > 0) {
      const search = `searchwright search ${describeValue([command.name, ...args].join(" "))}`;
      throw usageError(
        `${command.name} takes only flags; got ${describeValue(args[0])}. To search, run: ${search}`,
      );
    }
    let settingsProblem: string | undefined;
    const settings = await resolveSettings(command.settings, flags, process.env).catch((error: unknown) => {
      if (!command.diagnoses) throw error;
      settingsProblem = messageOf(error);
      return resolveSettings([], {}, {});
    });
    for (const notice of settings.notices) output.warn(notice);
    return await command.run({ args, flags, settings, settingsProblem, output, signal });
  } catch (error) {
    output.progress("");
    if (signal.aborted) throw signal.reason;
    return report(error, output, known, flags);
  }
}

/** `help` is a command only before another's name, or alone: `help me choose` is a query. */
function isHelp([, ...words]: string[]): boolean {
  return words.length <= 1 && words.every((word) => Object.hasOwn(COMMANDS, word));
}

/** The command is the first word, even after flags. If that word names none, the line is a search. */
async function choose(argv: string[]): Promise<{ command: Command; rest: string[]; named: boolean }> {
  let at: number | undefined = 0;
  if (argv[0]?.startsWith("-")) {
    const flags = {
      ...settingFlags(["client", "address", "tools", "http"]),
      ...(await load("search")).flags,
    };
    at = parseArguments(argv, flags).firstWordAt;
  }
  const word = argv[at ?? -1] ?? "";
  const command = Object.hasOwn(COMMANDS, word) ? await load(word) : undefined;
  const rest = argv.filter((_, index) => index !== at);
  if (command && !(command.needsUrl && (await isQuery(command, rest)))) return { command, rest, named: true };
  return { command: await load("search"), rest: argv, named: false };
}

/** `map of europe` and `map node.js` are queries. `map example.com`, `map --help` and `crawl --out x` are not. */
async function isQuery(command: Command, rest: string[]): Promise<boolean> {
  const { args, flags } = parseArguments(rest, flagsOf(command));
  const search = flagsOf(await load("search"));
  if ((flags.help && args.length === 0) || Object.keys(flags).some((flag) => !(flag in search))) return false;
  const [word = ""] = args;
  const url = /\s/.test(word.split("/")[0] ?? "") ? undefined : webUrl(completeUrl(word));
  if (!url || (args.length > 1 && !word.includes("://"))) return true;
  const { isIcann } = (await import("tldts")).parse(url.hostname);
  return !(isIcann || /[:/]|^(localhost|\d+(\.\d+){3})$/.test(word));
}

function flagsOf({ settings, flags }: Command): Record<string, Flag> {
  return { ...HELP_FLAGS, ...settingFlags(settings), ...flags };
}

async function load(name: string): Promise<Command> {
  const module = await COMMANDS[name]?.();
  if (!module) throw usageError(`There is no command ${describeValue(name)}.`);
  return module.command;
}

async function printHelp(command: Command | undefined): Promise<void> {
  const all = command ? [] : await Promise.all(Object.keys(COMMANDS).map(load));
  new Output(false).answer(all, (layout) =>
    command ? commandHelp(command, layout) : programHelp(all, layout),
  );
}

/** The library refuses a flag's value as "fetch(): pages must…". This gives "--pages must…". */
function withFlagName(message: string, given: FlagValues): string {
  return message.replace(/^\w+\(\): (\w+)(?:\[\d+\])?(?= )/, (opening, option: string) =>
    flagOf(option) in given ? `--${flagOf(option)}` : opening,
  );
}

function report(error: unknown, output: Output, known: Record<string, Flag>, given: FlagValues): number {
  if (isSearchwrightError(error)) {
    const message = wordReasons(reasonsOf(error), (option) => {
      const flag = flagOf(option.split(".").at(-1) ?? option);
      if (`no-${flag}` in known && !(flag in known)) return `${option} with --no-${flag}`;
      return flag in known ? `--${flag}` : option;
    });
    output.fail({ ...error.toJSON(), message: withFlagName(message, given) });
    return exitCodeOf(error.code);
  }
  // Operating system errors, such as a port that is taken or a folder that cannot be written.
  const isSystem = error instanceof Error && "syscall" in error;
  const message = !isSystem && error instanceof Error && error.stack ? error.stack : messageOf(error);
  output.fail({ code: isSystem ? "system_error" : "internal_error", message });
  return isSystem ? EXIT.unavailable : EXIT.failed;
}
