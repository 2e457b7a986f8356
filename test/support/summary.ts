import type { Reporter } from "vitest/node";

/** Ends a run with one plain line. A file or hook that fails outside any test counts as a failure too. */
export const summary: Reporter = {
  onTestRunEnd(modules, unhandledErrors) {
    const states = modules.flatMap((file) =>
      [...file.children.allTests()].map((test) => test.result().state),
    );
    const count = (state: string) => states.filter((found) => found === state).length;
    const broken = modules
      .flatMap((file) => [file, ...file.children.allSuites()])
      .filter((suite) => suite.errors().length > 0);
    const failed = count("failed") + broken.length + unhandledErrors.length;
    const skipped = count("skipped") + count("pending");
    const line = `${count("passed")} passed, ${failed} failed${skipped ? `, ${skipped} skipped` : ""}\n`;
    process.once("exit", () => process.stdout.write(line));
  },
};
