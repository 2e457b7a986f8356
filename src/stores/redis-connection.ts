import { createError } from "../core/advice.js";
import { messageOf, SearchwrightError } from "../core/errors.js";
import { describeValue } from "../core/util/describe-value.js";
import { describeDuration, withTimeout } from "../core/util/time.js";

/** What the store needs of a client from `ioredis`. */
export interface IoRedisClient {
  /** Runs a Lua script. The store sends no other command. */
  eval(script: string, keyCount: number, ...keysAndArguments: string[]): Promise<unknown>;
  /** Tells this kind of client from the other. It is never called. */
  evalsha: unknown;
}

/** What the store needs of a client from `redis` (node-redis). */
export interface NodeRedisClient {
  /** Runs a Lua script. The store sends no other command. */
  eval(script: string, options: { keys: string[]; arguments: string[] }): Promise<unknown>;
  /** Tells this kind of client from the other. It is never called. */
  evalSha: unknown;
}

/** Runs a script that replies with a list. Every failure, a timeout included, is `store_unavailable`. */
export type RunScript = (script: string, keys: string[], ...values: (string | number)[]) => Promise<string[]>;

export function scriptRunner(client: IoRedisClient | NodeRedisClient, timeoutMs: number): RunScript {
  if (typeof client?.eval !== "function" || !("evalSha" in client || "evalsha" in client)) {
    const hint = client instanceof Promise ? " Await it first." : "";
    throw new SearchwrightError(
      "invalid_input",
      `redisStore(): the client must come from the ioredis or redis package; got ${describeValue(client)}.${hint}`,
    );
  }
  const onTimeout = (): Error => new Error(`no answer in ${describeDuration(timeoutMs)}`);
  return async (script, keys, ...values) => {
    const args = values.map(String);
    try {
      const reply = await withTimeout({ ms: timeoutMs, onTimeout }, () =>
        "evalSha" in client
          ? client.eval(script, { keys, arguments: args })
          : client.eval(script, keys.length, ...keys, ...args),
      );
      // Clients can be set to give numbers as strings, and strings as buffers.
      return (reply as unknown[]).map(String);
    } catch (error) {
      const reason = /enableOfflineQueue/.test(messageOf(error)) ? "not connected" : messageOf(error);
      const fact = `Redis cannot be used (${reason}), and no search is sent without its pacing.`;
      const advice = ["check that Redis is running, and that the client is connected and may run EVAL"];
      throw createError("store_unavailable", fact, advice, { cause: error });
    }
  };
}
