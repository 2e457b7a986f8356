import type { BrowserContext } from "patchright";
import { within } from "../../browser/lifetime.js";
import { reasonsOf } from "../../core/advice.js";
import { isSearchwrightError } from "../../core/errors.js";
import type { StealthOptions } from "../../drivers/stealth/options.js";
import type { Invocation } from "../command.js";
import { tryBrowser } from "../try-browser.js";
import type { Check } from "./types.js";

const WEBGL_TIMEOUT_MS = 10_000;

const WEBGL_RENDERER = `(() => {
  const gl = document.createElement("canvas").getContext("webgl");
  return gl?.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
})()`;

/** Starts the browser, and reports which one works and whether it has WebGL. */
export async function browserChecks(
  stealth: StealthOptions,
  profileDir: string,
  { flags, signal }: Invocation,
): Promise<Check[]> {
  const name = "browser";
  if (stealth.cdpUrl) {
    const detail = `The browser runs elsewhere, at ${new URL(stealth.cdpUrl).host}, and was not tried.`;
    const fix = flags.live ? "Go by the engines' checks." : "Run searchwright doctor --live to try it.";
    return [{ name, status: "warn", detail, fix }];
  }
  try {
    const { executablePath, skipped, version, renderer } = await tryBrowser(
      stealth,
      profileDir,
      signal,
      inspect,
    );
    const works = `${executablePath} starts (version ${version})`;
    const detail = [works, ...skipped.map(({ description }) => description)].join(". ");
    const fix =
      "Searches work. To skip the failed starts, name the browser that works with --executable-path.";
    return [
      skipped.length > 0 ? { name, status: "warn", detail, fix } : { name, status: "ok", detail },
      webglCheck(renderer),
    ];
  } catch (error) {
    signal.throwIfAborted();
    const facts = isSearchwrightError(error) ? reasonsOf(error).map(({ fact }) => fact) : [String(error)];
    const fix = "Run npx searchwright install, or name a Chrome, Edge or Chromium with --executable-path.";
    return [{ name, status: "fail", detail: facts.join(" "), fix }];
  }
}

async function inspect(context: BrowserContext): Promise<{ version: string; renderer?: string }> {
  const page = context.pages()[0] ?? (await context.newPage());
  const { product } = await (await context.newCDPSession(page)).send("Browser.getVersion");
  const renderer = await within(WEBGL_TIMEOUT_MS, page.evaluate<string | undefined>(WEBGL_RENDERER));
  return { version: product.replace(/^.*\//, ""), renderer };
}

function webglCheck(renderer: string | undefined): Check {
  if (renderer) return { name: "webgl", status: "ok", detail: renderer };
  return {
    name: "webgl",
    status: "warn",
    detail:
      "The browser has no WebGL. Nearly every desktop has it, so bot detection may challenge more often.",
    fix: 'If Google keeps challenging, use the relay, or see "WebGL" in docs/deployment.md.',
  };
}
