import type { BrowserType } from "patchright";
import { createError } from "../core/advice.js";
import { catchClosedPageErrors } from "./patchright/catch-closed-page.js";

/** The library that starts and drives the browser. */
export type Backend = "patchright" | "rebrowser";

/** Imports a backend, which takes most of a second the first time. */
export async function loadBackend(backend: Backend = "patchright"): Promise<BrowserType> {
  if (backend === "patchright") {
    const { chromium } = await import("patchright");
    catchClosedPageErrors(chromium);
    return chromium;
  }
  // Bundlers fail on a literal import of a peer that is not installed.
  const name = ["rebrowser", "playwright"].join("-");
  try {
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)).chromium;
  } catch (cause) {
    const advice = [`run \`npm install ${name}\``, "leave {backend} out"];
    throw createError("browser_unavailable", "The rebrowser backend could not be loaded.", advice, { cause });
  }
}
