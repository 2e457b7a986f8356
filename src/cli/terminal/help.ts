import type { Command } from "../command.js";
import type { Flag, SettingGroup } from "../flags.js";
import { flagOf, type SettingName, settingsIn } from "../settings/table.js";
import type { Layout } from "./layout.js";

export const HELP_FLAGS: Record<string, Flag> = {
  help: { short: "h", help: "Show this help" },
  version: { short: "v", help: "Show the version" },
};

const MAIN_SETTINGS: SettingName[] = ["demo", "config", "dotenv", "driver", "host", "port", "tools"];

/** The help of the whole program. */
export function programHelp(commands: Command[], layout: Layout): string[] {
  const summaries = commands.map(({ name, summary }): [string, string] => [name, summary]);
  const mainSettings = settingsNamed(["client", "address", "tools"], MAIN_SETTINGS);
  return [
    layout.paragraph("Web search, page reading and crawling through a real browser. No API key."),
    ...section("Usage", ['  searchwright "query" [flags]', "  searchwright COMMAND [flags]"], layout),
    ...section("Commands", table(summaries, layout), layout),
    ...section("Flags of a search", flagTable({ ...commands[0]?.flags, ...HELP_FLAGS }, layout), layout),
    ...section("Main settings", flagTable(mainSettings, layout), layout),
    "",
    layout.paragraph("searchwright COMMAND --help lists all of a command's flags and settings."),
    layout.paragraph("Exit codes: 0 ok, 1 could not start or connect, 2 failed or bad usage."),
  ];
}

/** The help of one command. */
export function commandHelp(command: Command, layout: Layout): string[] {
  const usage = ["  searchwright", command.name, command.args, "[flags]"].filter(Boolean).join(" ");
  const settings = flagTable(settingsNamed(command.settings, command.relevantSettings), layout);
  const variables = "Each setting is also a variable: --state-dir is SEARCHWRIGHT_STATE_DIR.";
  return [
    layout.paragraph(`${command.summary}.`),
    ...section("Usage", [usage], layout),
    ...section("Examples", command.examples?.map((example) => `  ${example}`) ?? [], layout),
    ...section("Flags", flagTable({ ...command.flags, ...HELP_FLAGS }, layout), layout),
    ...section("Settings", settings, layout),
    ...(settings.length > 0 ? ["", layout.paragraph(variables)] : []),
  ];
}

function settingsNamed(groups: SettingGroup[], names: SettingName[] | undefined): Record<string, Flag> {
  const settings = settingsIn(groups).filter(([name]) => names?.includes(name) ?? true);
  return Object.fromEntries(settings.map(([name, flag]) => [flagOf(name), flag]));
}

function section(title: string, lines: string[], layout: Layout): string[] {
  return lines.length > 0 ? ["", layout.paint(title, "bold"), ...lines] : [];
}

function flagTable(flags: Record<string, Flag>, layout: Layout): string[] {
  const rows = Object.entries(flags).map(([name, { short, value, optional, help }]): [string, string] => {
    const placeholder = value ? ` ${optional ? `[${value}]` : value}` : "";
    return [`${short ? `-${short}, ` : ""}--${name}${placeholder}`, help];
  });
  return table(rows, layout);
}

/** Two columns, or one above the other where the terminal is too narrow for that. */
function table(rows: [string, string][], layout: Layout): string[] {
  const left = Math.max(0, ...rows.map(([term]) => term.length)) + 4;
  return rows.map(([term, help]) =>
    layout.width - left >= 36
      ? layout.paragraph(help, { label: `  ${term}`.padEnd(left), labelStyle: "cyan" })
      : `  ${layout.paint(term, "cyan")}\n${layout.paragraph(help, { label: "      " })}`,
  );
}
