import * as z from "zod/mini";
import { timerDuration, whole } from "../core/util/schemas.js";
import { MAX_TIMER_MS } from "../core/util/time.js";
import { stealthSchema } from "../drivers/stealth/options.js";
import { networkSchema } from "../network/options.js";

const span = z.number().check(z.gt(0), z.lte(MAX_TIMER_MS));
const flag = z.optional(z.boolean());
const words = z.string().check(z.minLength(1));
const signal = z.optional(z.instanceof(AbortSignal, { error: "must be an AbortSignal" }));

export const sessionsSchema = z.strictObject({
  network: z.optional(networkSchema),
  executablePath: stealthSchema.shape.executablePath,
  args: stealthSchema.shape.args,
  allowManagedProxy: flag,
  // Checked by `Secrets`, whose messages never quote a value.
  secrets: z.optional(z.unknown()),
  idleTimeoutMs: z.optional(z.number().check(z.gt(0))),
  maxSessions: z.optional(whole(1)),
  evaluate: flag,
});

export const BUTTONS = ["left", "right", "middle"] as const;
export const MODIFIERS = ["Alt", "Control", "ControlOrMeta", "Meta", "Shift"] as const;
/** The most severe first. */
export const CONSOLE_LEVELS = ["error", "warning", "info", "debug"] as const;

function call<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  return z.strictObject({ ...shape, timeoutMs: z.optional(span), signal });
}

/** Each method's arguments and options, as one object. */
export const CALLS = {
  start: call({}),
  navigate: call({ url: words }),
  back: call({}),
  snapshot: call({ offset: z.optional(whole(0)), maxChars: z.optional(whole(100)) }),
  find: call({
    pattern: z.union([words, z.instanceof(RegExp, { error: "must be a RegExp" })]),
    maxResults: z.optional(whole(1)),
  }),
  click: call({
    ref: words,
    doubleClick: flag,
    button: z.optional(z.enum(BUTTONS)),
    modifiers: z.optional(z.array(z.enum(MODIFIERS))),
  }),
  hover: call({ ref: words }),
  type: call({ ref: words, text: z.string(), submit: flag, slowly: flag }),
  fillForm: call({
    fields: z
      .array(z.strictObject({ ref: words, value: z.union([z.string(), z.boolean()]) }))
      .check(z.minLength(1), z.maxLength(100)),
  }),
  selectOption: call({ ref: words, values: z.array(z.string()) }),
  pressKey: call({ key: words }),
  login: call({}),
  handleDialog: call({ accept: z.boolean(), promptText: z.optional(z.string()) }),
  waitFor: z.strictObject({
    text: z.optional(words),
    textGone: z.optional(words),
    timeMs: z.optional(timerDuration),
    signal,
  }),
  screenshot: call({ ref: z.optional(words), fullPage: flag, type: z.optional(z.enum(["png", "jpeg"])) }),
  evaluate: call({ source: words, ref: z.optional(words) }),
  tabs: call({}),
  newTab: call({ url: z.optional(words) }),
  selectTab: call({ index: whole(0) }),
  closeTab: call({ index: z.optional(whole(0)) }),
  networkRequests: call({ urlPattern: z.optional(z.string()) }),
  clearNetworkRequests: call({}),
  consoleMessages: call({ level: z.optional(z.enum(CONSOLE_LEVELS)) }),
};
