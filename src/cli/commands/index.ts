import type { Command } from "../command.js";

/** In the order of the help. A module is loaded only to be run, so no command waits for another's imports. */
export const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  install: () => import("./install.js"),
};
