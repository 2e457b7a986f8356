import type { IncomingMessage, ServerResponse } from "node:http";
import PQueue from "p-queue";
import * as z from "zod/mini";
import type { RemoteView, ViewFrame, ViewInput } from "../core/driver.js";
import { messageOf } from "../core/errors.js";
import { waitUpTo, withTimeout } from "../core/util/time.js";
import { PRIVATE_HEADERS, readLimitedBody, reply } from "./solve-page-http.js";
import { PAGE_HTML, PAGE_POLICY } from "./solve-page-markup.js";
import type { SolveEvent, SolveOutcome } from "./solve-page-script.js";

/** What a solve page shows. */
export interface SolvePageContent {
  view: RemoteView;
  /** What the person is asked to do. */
  message: string;
  /** The URL of the held tab. */
  url: string;
  /** Adds an "I have finished" button that calls it. */
  onDone?: () => void;
}

const LIMITS = { viewers: 16, bodyBytes: 512 * 1024, batch: 200, waitingBatches: 32, text: 10_000 };
/** Proxies end a stream that is silent for long. */
const HEARTBEAT_MS = 15_000;
const INPUT_TIMEOUT_MS = 15_000;
const END_EVENT_TIMEOUT_MS = 500;

const pixels = z.number().check(z.gte(-100_000), z.lte(100_000));
const point = { x: pixels, y: pixels };
const inputsSchema: z.ZodMiniType<ViewInput[]> = z
  .array(
    z.union([
      z.object({ type: z.literal("move"), ...point }),
      z.object({
        type: z.enum(["down", "up"]),
        ...point,
        button: z.enum(["left", "middle", "right"]),
        clicks: z.int().check(z.gte(1), z.lte(3)),
      }),
      z.object({ type: z.literal("wheel"), ...point, deltaX: pixels, deltaY: pixels }),
      z.object({
        type: z.enum(["keydown", "keyup"]),
        key: z.string().check(z.minLength(1), z.maxLength(32)),
      }),
      z.object({ type: z.literal("text"), text: z.string().check(z.maxLength(LIMITS.text)) }),
    ]),
  )
  .check(z.maxLength(LIMITS.batch));

/** One held tab's page: it streams screenshots as server-sent events, and takes input by POST. */
export class SolvePage {
  readonly #viewers = new Set<ServerResponse>();
  /** The frame that each viewer got last. */
  readonly #shown = new WeakMap<ServerResponse, string>();
  readonly #inputs = new PQueue({ concurrency: 1 });
  readonly #ended = new AbortController();
  #watching: AbortController | undefined;
  /** The newest frame, as an event. */
  #frame: string | undefined;

  constructor(private readonly content: SolvePageContent) {}

  /** `resource` is the path below the page's own. */
  handle(resource: string, request: IncomingMessage, response: ServerResponse): void {
    this.#route(resource, request, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else reply(response, 502, messageOf(error));
    });
  }

  /** Sends the final event, and resolves when the viewers have disconnected or the timeout has passed. */
  async end(outcome: SolveOutcome): Promise<void> {
    this.#ended.abort(new Error("This page has ended."));
    const viewers = this.#dismiss({ type: "end", outcome });
    const closed = viewers.map((viewer) => new Promise((resolve) => viewer.once("close", resolve)));
    await waitUpTo(END_EVENT_TIMEOUT_MS, Promise.all(closed));
    for (const viewer of viewers) if (!viewer.closed) viewer.destroy();
  }

  async #route(resource: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { onDone } = this.content;
    const route = `${request.method} /${resource}`;
    if (route === "GET /" || route === "HEAD /") {
      reply(response, 200, PAGE_HTML, {
        "content-type": "text/html; charset=utf-8",
        "content-security-policy": PAGE_POLICY,
      });
    } else if (route === "GET /events") this.#addViewer(response);
    else if (route === "POST /input") await this.#takeInput(request, response);
    else if (route === "POST /done" && onDone) {
      onDone();
      reply(response, 204);
    } else reply(response, 404, "Not found.");
  }

  #addViewer(viewer: ServerResponse): void {
    if (this.#viewers.size >= LIMITS.viewers) {
      reply(viewer, 429, `At most ${LIMITS.viewers} windows can show this page at once.`);
      return;
    }
    const { message, url, onDone } = this.content;
    viewer.writeHead(200, {
      ...PRIVATE_HEADERS,
      "content-type": "text/event-stream",
      "x-accel-buffering": "no",
    });
    viewer.write(encode({ type: "hello", message, url, canFinish: Boolean(onDone) }));
    const heartbeat = setInterval(
      () => this.#viewers.has(viewer) && viewer.write(":\n\n"),
      HEARTBEAT_MS,
    ).unref();
    viewer.on("drain", () => this.#show(viewer));
    viewer.once("close", () => {
      clearInterval(heartbeat);
      if (this.#viewers.delete(viewer) && this.#viewers.size === 0) this.#stopWatching();
    });
    this.#viewers.add(viewer);
    this.#show(viewer);
    this.#watching ??= this.#watch();
  }

  #watch(): AbortController {
    const watching = new AbortController();
    const { signal } = watching;
    const onFrame = ({ jpeg, width, height }: ViewFrame): void => {
      if (signal.aborted) return;
      this.#frame = encode({ type: "frame", jpeg: Buffer.from(jpeg).toString("base64"), width, height });
      for (const viewer of this.#viewers) this.#show(viewer);
    };
    // A disconnected viewer reconnects by itself, which restarts the screencast.
    this.content.view.watch(onFrame, { signal }).catch((error) => {
      if (!signal.aborted) this.#dismiss({ type: "problem", message: messageOf(error) });
    });
    return watching;
  }

  /** A viewer that is behind skips frames, and gets the newest once it has caught up. */
  #show(viewer: ServerResponse): void {
    if (!this.#frame || !this.#viewers.has(viewer)) return;
    if (viewer.writableNeedDrain || this.#shown.get(viewer) === this.#frame) return;
    this.#shown.set(viewer, this.#frame);
    viewer.write(this.#frame);
  }

  #stopWatching(): void {
    this.#watching?.abort();
    this.#watching = undefined;
    this.#frame = undefined;
  }

  #dismiss(event: SolveEvent): ServerResponse[] {
    const viewers = [...this.#viewers];
    this.#viewers.clear();
    this.#stopWatching();
    for (const viewer of viewers) viewer.end(encode(event));
    return viewers;
  }

  async #takeInput(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await readLimitedBody(request, LIMITS.bodyBytes);
    const inputs = body === undefined ? undefined : parseInputs(body);
    if (body === undefined) {
      response.setHeader("connection", "close");
      reply(response, 413, `Input is limited to ${LIMITS.bodyBytes} bytes a request.`);
    } else if (!inputs) {
      reply(response, 400, `The body must be a JSON list of at most ${LIMITS.batch} input events.`);
    } else if (this.#inputs.size >= LIMITS.waitingBatches) {
      reply(response, 429, "The tab has not caught up with earlier input.");
    } else {
      const onTimeout = (): Error => new Error("The tab does not respond.");
      const limit = { ms: INPUT_TIMEOUT_MS, signal: this.#ended.signal, onTimeout };
      await this.#inputs.add(() => withTimeout(limit, (signal) => this.#send(inputs, signal)));
      reply(response, 204);
    }
  }

  /** Goes on past a failure, so that a refused key does not leave a button or modifier held down. */
  async #send(inputs: ViewInput[], signal: AbortSignal): Promise<void> {
    const failures: unknown[] = [];
    for (const input of inputs) {
      signal.throwIfAborted();
      await this.content.view.send(input, { signal }).catch((error) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }
}

function encode(event: SolveEvent): string {
  return `data: ${JSON.stringify(event)}\n\n`;
}

function parseInputs(body: string): ViewInput[] | undefined {
  try {
    return inputsSchema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}
