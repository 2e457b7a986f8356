import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { failFast } from "../../captcha/fail-fast.js";
import { type Reason, reasonsOf, wordReasons } from "../../core/advice.js";
import type { SearchAnswer } from "../../core/answers.js";
import type { PageEngine } from "../../core/engine.js";
import { isSearchwrightError } from "../../core/errors.js";
import type { PageSnapshot } from "../../core/page.js";
import { describeDuration } from "../../core/util/time.js";
import type { Invocation } from "../command.js";
import { withClient } from "../open-client.js";
import { countOf } from "../terminal/render.js";
import { scrubPage } from "./scrub.js";
import type { Check } from "./types.js";

/** Plain words that every engine has results for, and that say nothing of the user. */
const QUERY = "raft consensus algorithm";

const FIXES: Record<string, (engine: string) => string> = {
  blocked: (engine) => `If it shows a challenge, clear it: searchwright login ${engine}. Otherwise wait.`,
  rate_limited: () => "Wait, then try again.",
  network_error: () => "Check the connection. Behind a proxy, set HTTPS_PROXY.",
  timeout: () => "Check the connection, then try again.",
};

/** Searches once on each engine. With `saveDir`, a page that was not understood is kept there, scrubbed. */
export async function liveChecks(invocation: Invocation, saveDir?: string): Promise<Check[]> {
  const { settings, output, signal } = invocation;
  let lastPage: PageSnapshot | undefined;
  const wrapEngine = (engine: PageEngine): PageEngine => ({
    ...engine,
    parse(page) {
      const parsed = engine.parse(page);
      lastPage = parsed.kind === "unknown" || parsed.kind === "pending" ? page : undefined;
      return parsed;
    },
  });

  return withClient(
    settings,
    async (client) => {
      const checks: Check[] = [];
      for (const name of client.engines) {
        output.progress(`Trying ${name}…`);
        lastPage = undefined;
        try {
          const options = { engine: name, cache: false, captcha: failFast(), timeoutMs: 60_000, signal };
          checks.push({ name, ...checkOf(await client.search(QUERY, options)) });
        } catch (error) {
          if (!isSearchwrightError(error)) throw error;
          const saved = saveDir && lastPage ? await save(lastPage, saveDir, name) : undefined;
          const fix = saved
            ? `Read ${saved}, which is scrubbed by rule and may still hold something personal. Then attach it to a bug report.`
            : lastPage && error.code === "unrecognized_page"
              ? "Run again with --save DIR, and attach the saved page to a bug report."
              : (FIXES[error.code]?.(name) ?? "Do as that says, then try again.");
          const { code } = error;
          const message = wordReasons(reasonsOf(error).map(withoutDoctorAdvice));
          checks.push({ name, status: "fail", code, detail: `${code}: ${message}`, fix, saved });
        }
      }
      return checks;
    },
    { wrapEngine },
  );
}

function withoutDoctorAdvice({ fact, advice }: Reason): Reason {
  return { fact, advice: advice.filter((clause) => !String(clause).includes("searchwright doctor")) };
}

function checkOf({ results, attempts, warnings }: SearchAnswer): Omit<Check, "name"> {
  const took = describeDuration(attempts.reduce((sum, { durationMs }) => sum + durationMs, 0));
  const problems = warnings.filter(({ code }) => code !== "demo");
  const detail = [
    `${countOf(results.length, "result")} in ${took}.`,
    ...problems.map(({ message }) => message),
  ];
  const isHealthy = results.length > 0 && problems.length === 0;
  const fix = "If this lasts, prefer another engine with --engines.";
  return { detail: detail.join(" "), ...(isHealthy ? { status: "ok" } : { status: "warn", fix }) };
}

async function save(page: PageSnapshot, dir: string, engine: string): Promise<string> {
  const file = join(dir, `${engine}-${new Date().toISOString().replace(/:|\.\d+/g, "")}.html`);
  await mkdir(dir, { recursive: true });
  await writeFile(file, scrubPage(page), { mode: 0o600 });
  return file;
}
