import { type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import type { SearchAndFetchOptions } from "../../client/types.js";
import { messageOf, SearchwrightError } from "../../core/errors.js";
import { describeDuration, sleep, withTimeout } from "../../core/util/time.js";
import { checkTokenForm } from "../../server/access.js";
import { originOf, SERVER_ADDRESS } from "../../server/listen.js";
import type { SearchBody } from "../../tools/search/answers.js";
import type { ErrorBody, PausedBody } from "../../tools/search/failures.js";
import { webSearchRow } from "../../tools/search/web-search.js";
import { directPerson } from "../attend.js";
import { EXIT, type Invocation } from "../command.js";
import { usageError } from "../errors.js";
import { countOf, renderResults } from "../terminal/render.js";

type ServerReply = SearchBody | ErrorBody | PausedBody;

const REPLY_TIMEOUT_MS = 180_000;
const RESUME_EVERY_MS = 2000;

/** Asks a running `serve`, and prints what plsearch printed: exit 1 if it cannot be asked, 2 if it fails. */
export async function remoteSearch(
  invocation: Invocation,
  query: string,
  options: SearchAndFetchOptions,
): Promise<number> {
  const { flags, output, signal } = invocation;
  const local = ["merge", "no-cache", "demo"].find((name) => flags[name]);
  if (local) throw usageError(`--${local} cannot be used with --host or --port.`);
  const ask = asker(invocation, options.timeoutMs ?? REPLY_TIMEOUT_MS);
  output.progress("Searching…");
  let reply = await ask(flags.read ? "search_and_fetch" : "search", argumentsOf(query, options, flags));
  if (reply.status === "action_required" && options.waitMs) {
    directPerson(output, `${reply.engine} asks for a person.`, reply.solve_url, false);
  }
  const waitUntil = Date.now() + (options.waitMs ?? 0);
  while (reply.status === "action_required" && Date.now() < waitUntil) {
    await sleep(RESUME_EVERY_MS, signal);
    reply = await ask("resume", { resume_token: reply.resume_token });
  }
  if (reply.status === "ok") return print(reply, invocation);
  const message =
    reply.status === "error" ? reply.error : `${reply.message.split("\n")[0]}\nThen run this command again.`;
  output.fail({ code: reply.status === "error" ? reply.code : reply.status, message });
  return EXIT.failed;
}

function argumentsOf(query: string, options: SearchAndFetchOptions, flags: Invocation["flags"]): object {
  const { limit, engine, language, region, safeSearch, includeDomains, excludeDomains, maxTokens } = options;
  const { category, driver, freshness, format } = flags;
  const { include, linkUrls } = options;
  const filters = { category, language, region, safeSearch, freshness, includeDomains, excludeDomains };
  return { query, k: limit, engine, driver, ...filters, maxTokens, format, include, linkUrls };
}

function asker(
  { settings, signal }: Invocation,
  timeoutMs: number,
): (tool: string, args: object) => Promise<ServerReply> {
  const { host = SERVER_ADDRESS.host, port = SERVER_ADDRESS.port, token } = settings.server;
  const origin = originOf(host, port);
  if (!URL.canParse(origin) || /[/@?#]/.test(host)) {
    throw usageError("--host must be a name or an address, with no scheme, port or path.");
  }
  checkTokenForm(token);
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const start = `Start it with: searchwright serve --port ${port}`;
  const cannotAsk = (reason: string): SearchwrightError =>
    new SearchwrightError("network_error", `Cannot use the server at ${origin}: ${reason}`);
  const onTimeout = (): Error => cannotAsk(`it did not answer within ${describeDuration(timeoutMs)}.`);
  return (tool, args) =>
    withTimeout({ ms: timeoutMs, signal, onTimeout }, async (signal) => {
      // fetch would refuse some ports that a server can listen on, such as 6000 and 10080.
      const sent = request(`${origin}/${tool}`, { method: "POST", headers, signal }).end(
        JSON.stringify(args),
      );
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        sent.on("response", resolve);
        sent.on("error", (error) => reject(cannotAsk(`${messageOf(error) || "no connection"}. ${start}`)));
      });
      const reply = (await json(response).catch(() => undefined)) as ServerReply | undefined;
      if (response.statusCode === 401) {
        throw cannotAsk(token ? "it refuses this token." : "it needs its token. Set SEARCHWRIGHT_TOKEN.");
      }
      // Only a tool's answer names a driver.
      if (reply?.driver && (reply.status !== "ok" || Array.isArray(reply.results))) return reply;
      throw cannotAsk(
        reply?.status === "error" ? reply.error : `what answers there is not searchwright. ${start}`,
      );
    });
}

function print({ results, engine, warnings }: SearchBody, { output }: Invocation): number {
  const rows = results.map((row) => ({
    ...row,
    dateText: row.date_text,
    imageUrl: row.image_url,
    durationSeconds: row.duration_seconds,
  }));
  const data = rows.map((row) => {
    const { source, image_url, thumbnail_url, width, height, duration_seconds, text, fetch_error } = row;
    const { passages, outline, links, data } = row;
    return {
      ...webSearchRow(row),
      source,
      image_url,
      thumbnail_url,
      width,
      height,
      duration_seconds,
      text,
      ...{ passages, outline, links, data },
      fetch_error,
    };
  });
  const shown = rows.map(({ text, fetch_error: problem, ...row }) => ({
    ...row,
    page: text || row.passages ? { ...row, content: text ?? "" } : undefined,
    error: problem ? { message: problem } : undefined,
  }));
  output.answer(
    data,
    (layout) => [
      ...renderResults(shown, layout),
      layout.paint(`${countOf(rows.length, "result")} from ${engine}`, "dim"),
    ],
    warnings,
  );
  return EXIT.ok;
}
