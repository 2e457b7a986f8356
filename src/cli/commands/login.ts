import { once } from "node:events";
import { isSearchwrightError, SearchwrightError } from "../../core/errors.js";
import { hasDisplay } from "../../core/util/platform.js";
import { completeUrl } from "../../core/util/urls.js";
import { askedWaitMs, CALL_FLAGS, directPerson } from "../attend.js";
import { type Command, EXIT, JSON_FLAG, onlyArgument } from "../command.js";
import { withNamedEngines } from "../settings/load.js";

export const command: Command = {
  name: "login",
  summary: "Sign in to a site, or clear an engine's challenge, once",
  args: "ENGINE|URL",
  flags: {
    "no-window": { help: "Show the tab through a local web page, even if there is a display" },
    wait: { ...CALL_FLAGS.wait, help: "How long you have (600)" },
    ...JSON_FLAG,
  },
  settings: ["client"],
  examples: ["searchwright login google", "searchwright login https://github.com/login"],
  async run(invocation) {
    const { flags, settings, output, signal } = invocation;
    const target = completeUrl(onlyArgument(command, invocation));
    const waitMs = askedWaitMs(invocation, 600_000);
    const window = hasDisplay() && !flags["no-window"];
    const { withClient } = await import("../open-client.js");
    await withClient(withNamedEngines(settings, [target]), async (client) => {
      let finish = (): void => {};
      const done = new Promise<void>((resolve) => {
        finish = resolve;
      });
      output.progress("Opening…");
      const login = client.login(target, {
        waitMs,
        signal,
        done,
        window,
        onAction(request) {
          directPerson(output, `${target} is ready for you.`, request.solveUrl, window);
          if (!process.stdin.isTTY) return;
          output.note("Press Enter when you have finished.");
          once(process.stdin, "data").then(finish, () => {});
        },
      });
      await login.catch(withoutToken);
    });
    output.answer({ target, done: true }, (layout) => [layout.paragraph("Done. The cookies are saved.")]);
    return EXIT.ok;
  },
};

/** A paused login cannot outlive this process, so its token and solve URL are left out. */
function withoutToken(error: unknown): never {
  if (!isSearchwrightError(error, "action_required")) throw error;
  const message = "The login was not finished in time. Run this again, if need be with a longer --wait.";
  throw new SearchwrightError("action_required", message, { action: error.action });
}
