import * as z from "zod/mini";
import type { Health } from "../../client/types.js";
import { defineTool, type ToolCall } from "../tool.js";
import { snakeCased } from "./wording.js";

export const health = defineTool({
  name: "health",
  description: "Show the state of the engines, drivers and queues, and what waits for the user.",
  input: z.object({}),
  readOnly: true,
  async run(_, call) {
    return { value: healthBody(await (await call.client()).health(), call) };
  },
});

function healthBody({ version, engines, drivers, queues, ...state }: Health, call: ToolCall): object {
  const relay = drivers.find(({ name }) => name === "relay");
  const extension = {
    extension_connected: relay?.state === "connected",
    extension_status: relay?.state === "connected" || relay?.state === "stale" ? relay.state : "never_seen",
    last_poll_age_seconds: relay?.lastSeenMs === undefined ? null : Math.round(relay.lastSeenMs / 100) / 10,
  };
  const byName = Object.fromEntries(
    drivers.map(({ name, available, profileDir, problem }) => [
      name,
      { available, profile_path: profileDir, error: problem },
    ]),
  );
  const missing = { available: false, profile_path: null, error: "This driver is not configured." };
  return {
    status: "ok",
    healthy: state.storeProblem === undefined && drivers[0]?.available !== false,
    version,
    engine: engines[0]?.name,
    ...extension,
    ...snakeCased(queues),
    pending_actions: state.pendingActions.map(({ action, driver, engine, url, solveUrl, expiresAt }) =>
      snakeCased({ action, driver, engine, url, solveUrl: solveUrl && call.reachable(solveUrl), expiresAt }),
    ),
    drivers: { ...byName, relay: { ...byName.relay, ...extension }, cloak: byName.stealth ?? missing },
    engines: engines.map(({ name, state, waitMs, cooldownMs }) => ({
      name,
      state,
      wait_seconds: Math.ceil(waitMs / 1000),
      cooldown_seconds: Math.ceil(cooldownMs / 1000),
    })),
    store_error: state.storeProblem,
  };
}
