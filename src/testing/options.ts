import * as z from "zod/mini";
import { MAX_TIMER_MS } from "../core/time.js";
import type { MockEngineOptions, MockMode } from "./types.js";

export const ENGINE_NAMES = ["google", "duckduckgo", "bing"] as const;

const count = z.int().check(z.gte(0));
const delay = z.number().check(z.gte(0), z.lte(MAX_TIMER_MS));
const isFunction = (value: unknown): boolean => typeof value === "function";

export const modeSchema = z.enum([
  "ok",
  "empty",
  "consent",
  "consent_overlay",
  "challenge",
  "blocked",
  "off_topic",
  "shortened",
  "js_gate",
  "wait_page",
  "slow",
  "stall",
  "drop",
  "changed_markup",
] satisfies MockMode[]);

export const setModeSchema = z.strictObject({
  engine: z.enum([...ENGINE_NAMES, "all"]),
  mode: modeSchema,
  options: z.strictObject({
    page: z.optional(z.int().check(z.gte(1))),
    times: z.optional(count),
    delayMs: z.optional(delay),
  }),
});

export const solveSchema = z.enum([...ENGINE_NAMES, "site"]);

export const optionsSchema = z.strictObject({
  results: z.optional(
    z.custom<MockEngineOptions["results"]>(
      (value) => isFunction(value) || count.check(z.lte(10_000)).safeParse(value).success,
      { error: "must be a whole number from 0 to 10000, or a function" },
    ),
  ),
  decide: z.optional(z.custom<MockEngineOptions["decide"]>(isFunction, { error: "must be a function" })),
  google: z.optional(
    z.strictObject({
      layout: z.optional(z.enum(["desktop", "basic"])),
      links: z.optional(z.enum(["goto", "inline", "url", "direct"])),
      holdAfter: z.optional(count),
      pushbackAfter: z.optional(count),
    }),
  ),
  duckduckgo: z.optional(z.strictObject({ lateMs: z.optional(delay) })),
  challenge: z.optional(
    z.strictObject({
      task: z.optional(z.enum(["click", "type", "drag"])),
      cookie: z.optional(z.enum(["persistent", "session"])),
    }),
  ),
});
