import * as z from "zod/mini";
import { callback, timerDuration, whole } from "../core/util/schemas.js";
import { BUILT_IN_ENGINES } from "../engines/index.js";
import type { MockEngineName, MockEngineOptions, MockMode } from "./types.js";

export const ENGINE_NAMES = Object.keys(BUILT_IN_ENGINES) as MockEngineName[];

/** What one of the mock's cookies says about a browser. */
export type CookieKind = "solved" | "consent" | "scripts" | "login" | "known";

/** Every mode, with the cookie that gets a browser past it. */
export const MODE_COOKIES: Record<MockMode, CookieKind | null> = {
  ok: null,
  empty: null,
  consent: "consent",
  consent_overlay: "consent",
  challenge: "solved",
  blocked: null,
  off_topic: null,
  shortened: null,
  js_gate: "scripts",
  wait_page: "scripts",
  slow: null,
  stall: null,
  drop: null,
  changed_markup: null,
  sign_in: "login",
  captcha_dialog: null,
  empty_no_notice: null,
  provisional: "known",
  provisional_empty: "known",
};

export const modeSchema = z.enum(Object.keys(MODE_COOKIES) as MockMode[]);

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
