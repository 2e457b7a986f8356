import type { CallOptions, ClientEvent } from "../../client/types.js";
import { describeDuration } from "../../core/util/time.js";
import type { ToolCall } from "../tool.js";
import { askThePerson } from "./wording.js";

/** The client is asked to finish this much sooner than the tool must, so that it returns what it has. */
const MARGIN_SHARE = 0.06;

/** What every tool gives the client: the signal, the time limit, and a listener that reports progress. */
export function callOptions(call: ToolCall): Pick<CallOptions, "signal" | "onEvent" | "withinMs"> {
  return {
    signal: call.signal,
    withinMs: Math.floor(call.timeoutMs * (1 - MARGIN_SHARE)),
    onEvent: (event) => call.progress(describe(event, call)),
  };
}

function describe(event: ClientEvent, call: ToolCall): string {
  switch (event.type) {
    case "attempt":
      return `${event.engine}: ${event.outcome}`;
    case "wait":
      return `Waiting ${describeDuration(event.waitMs)} for the rate limit of ${event.engine}`;
    case "cooldown":
      return `${event.engine} is in a cooldown for ${describeDuration(event.durationMs)}`;
    case "challenge":
      return askThePerson(event, call);
    case "solved":
      return "The challenge is cleared";
  }
}
