import type { BrowserType } from "patchright";
import { SearchwrightError } from "../core/errors.js";
import { mendPatchright } from "./patchright/catch-closed-page.js";

/** The library that starts and drives the browser. */
export type Backend = "patchright" | "rebrowser";

/** Imports a backend, which takes most of a second the first time. */
export async function loadBackend(backend: Backend): Promise<BrowserType> {
  if (backend === "patchright") {
    const { chromium } = await import("patchright");
    mendPatchright(chromium);
    return chromium;
  }
  // Bundlers fail on a literal import of a peer that is not installed.
  const name = ["rebrowser", "playwright"].join("-");
  try {
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)).chromium;
  } catch (cause) {
    throw new SearchwrightError(
      "browser_unavailable",
      `The rebrowser backend could not be loaded. Run \`npm install ${name}\`, or leave backend out.`,
      { cause },
    );
  }
}
