import type { HandOffOptions } from "../captcha/hand-off.js";
import { SearchClient } from "../client/search-client.js";
import type { Logger } from "../client/types.js";
import type { CaptchaStrategy } from "../core/captcha.js";
import type { PageEngine } from "../core/engine.js";
import { isPageEngine } from "../core/engine-kind.js";
import { clientOptionsOf } from "./parts.js";
import type { Settings } from "./settings/load.js";

/** What a command adds to the user's settings. */
export interface ClientExtras {
  logger?: Logger;
  /** Defaults for `handOff`, if that is the strategy. */
  handOff?: HandOffOptions;
  wrapEngine?: (engine: PageEngine) => PageEngine;
  wrapStrategy?: (strategy: CaptchaStrategy) => CaptchaStrategy;
}

export interface OpenClient {
  client: SearchClient;
  /** Closes the client and all that was started for it. */
  close(): Promise<void>;
}

/** The client that the settings describe, with the demo's mock or the Redis connection behind it. */
export async function openClient(settings: Settings, extras: ClientExtras = {}): Promise<OpenClient> {
  const { logger, handOff, wrapEngine = (engine) => engine, wrapStrategy = (strategy) => strategy } = extras;
  const { redisUrl } = settings.server;
  const demo = settings.demo ? await (await import("./demo.js")).startDemo(settings) : undefined;
  const redis = redisUrl && !demo ? await (await import("./redis.js")).connectRedis(redisUrl) : undefined;
  const release = async (): Promise<void> => (demo ?? redis)?.close();
  try {
    const options = clientOptionsOf(demo?.settings ?? settings, handOff);
    const engines = options.engines.map((engine) => (isPageEngine(engine) ? wrapEngine(engine) : engine));
    const captcha = wrapStrategy(options.captcha);
    const client = new (demo?.Client ?? SearchClient)({
      ...options,
      engines,
      captcha,
      store: redis?.store,
      logger,
    });
    return { client, close: () => client.close().finally(release) };
  } catch (error) {
    await release();
    throw error;
  }
}

/** Runs `work` with a client, and closes it however that ends, so that its cookies are saved. */
export async function withClient<T>(
  settings: Settings,
  work: (client: SearchClient) => Promise<T>,
  extras?: ClientExtras,
): Promise<T> {
  const { client, close } = await openClient(settings, extras);
  return work(client).finally(close);
}
