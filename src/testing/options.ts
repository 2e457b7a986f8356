import * as z from "zod/mini";
import { callback, timerDuration, whole } from "../core/util/schemas.js";
import type { MockEngineOptions, MockMode } from "./types.js";

export const ENGINE_NAMES = ["google", "duckduckgo", "bing"] as const;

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
  "sign_in",
  "captcha_dialog",
  "empty_no_notice",
  "provisional",
  "provisional_empty",
] satisfies MockMode[]);

export const setModeSchema = z.strictObject({
  engine: z.enum([...ENGINE_NAMES, "all"]),
  mode: modeSchema,
  options: z.strictObject({
    page: z.optional(whole(1)),
    times: z.optional(whole(0)),
    delayMs: z.optional(timerDuration),
  }),
});

export const solveSchema = z.enum([...ENGINE_NAMES, "site"]);

export const optionsSchema = z.strictObject({
  results: z.optional(
    z.custom<MockEngineOptions["results"]>(
      (value) => typeof value === "function" || whole(0, 10_000).safeParse(value).success,
      { error: "must be a whole number from 0 to 10000, or a function" },
    ),
  ),
  decide: z.optional(callback<MockEngineOptions["decide"]>()),
  google: z.optional(
    z.strictObject({
      layout: z.optional(z.enum(["desktop", "basic"])),
      links: z.optional(z.enum(["goto", "inline", "url", "direct"])),
      holdAfter: z.optional(whole(0)),
      holdMs: z.optional(timerDuration),
      holdStepMs: z.optional(timerDuration),
      pushbackAfter: z.optional(whole(0)),
    }),
  ),
  duckduckgo: z.optional(z.strictObject({ lateMs: z.optional(timerDuration) })),
  challenge: z.optional(
    z.strictObject({
      task: z.optional(z.enum(["click", "type", "drag"])),
      cookie: z.optional(z.enum(["persistent", "session"])),
    }),
  ),
});
