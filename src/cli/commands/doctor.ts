import { VERSION } from "../../core/version.js";
import { type Command, EXIT, exitCodeOf, JSON_FLAG } from "../command.js";
import type { Check } from "../doctor/types.js";
import { usageError } from "../errors.js";
import { flagValue, path } from "../settings/values.js";
import { type Layout, printableLine } from "../terminal/layout.js";
import { countOf } from "../terminal/render.js";

const STYLES = { ok: "green", warn: "yellow", fail: "red" } as const;

export const command: Command = {
  name: "doctor",
  summary: "Check the config, browser, display, profile and state",
  flags: {
    live: { help: "Also search once on each engine" },
    save: { value: "DIR", help: "With --live: keep each page that is not understood, scrubbed" },
    ...JSON_FLAG,
  },
  settings: ["client"],
  diagnoses: true,
  examples: ["searchwright doctor", "searchwright doctor --live --save report"],
  async run(invocation) {
    const { flags, output } = invocation;
    if (flags.save && !flags.live)
      throw usageError("--save keeps the pages of --live, so it needs that too.");
    output.progress("Checking…");
    const checks = await (await import("../doctor/checks.js")).localChecks(invocation);
    const unmet = checks.find(({ status }) => status === "fail");
    if (flags.live && !unmet) {
      const { liveChecks } = await import("../doctor/live.js");
      checks.push(...(await liveChecks(invocation, flagValue(flags, "save", path))));
    }
    const failures = checks.filter(({ status }) => status === "fail");
    const about = {
      version: VERSION,
      node: process.version,
      platform: `${process.platform} ${process.arch}`,
    };
    const untried = flags.live && unmet ? " The engines were not tried." : "";
    output.answer(
      { ok: failures.length === 0, ...about, demo: invocation.settings.demo, checks },
      (layout) => [
        layout.paragraph(`searchwright ${VERSION}, Node ${about.node}, ${about.platform}`, { style: "dim" }),
        ...checks.flatMap((check) => renderCheck(check, layout)),
        "",
        layout.paragraph(`${countOf(failures.length, "problem")} found.${untried}`),
      ],
    );
    if (flags.live && invocation.settings.demo)
      output.warn("This is a demo: the engines' answers were made up.");
    if (unmet) return unmet.name === "config" ? EXIT.failed : EXIT.unavailable;
    return Math.max(EXIT.ok, ...failures.map(({ code }) => (code ? exitCodeOf(code) : EXIT.failed)));
  },
};

function renderCheck({ name, status, detail, fix }: Check, layout: Layout): string[] {
  const label = `${status.padEnd(5)}${name.padEnd(11)}`;
  return [
    layout.paragraph(printableLine(detail), { label, labelStyle: STYLES[status] }),
    ...(fix ? [layout.paragraph(fix, { label: "fix: ".padStart(label.length), labelStyle: "bold" })] : []),
  ];
}
