import { appendFile, mkdir, readFile, rm, truncate } from "node:fs/promises";
import { dirname } from "node:path";
import * as z from "zod/mini";
import { createError } from "../../core/advice.js";
import { messageOf } from "../../core/errors.js";
import { isWebUrl } from "../../core/util/urls.js";
import { parseObject } from "../../engines/fields.js";
import { codeOf } from "../../stores/file-system.js";
import type { Entry } from "./frontier.js";
import type { SignInState } from "./sign-in.js";
import type { SiteCall } from "./site-call.js";
import { keyOf } from "./urls.js";

const FORMAT = "searchwright-crawl";
const VERSION = 1;
const FIRST_BYTES = `{"format":"${FORMAT}"`;

const url = z.string().check(z.refine(isWebUrl));
const headerSchema = z.object({ version: z.literal(VERSION), crawl: z.unknown(), root: url });
const stepSchema = z.object({
  /** The entry that is finished. Left out for a failure that may pass, which the next run tries again. */
  done: z.optional(url),
  isRow: z.optional(z.boolean()),
  keys: z.array(z.string()),
  queued: z.array(
    z.object({
      url,
      depth: z.int(),
      score: z.optional(z.number()),
      mayAct: z.optional(z.literal(true)),
      sameAs: z.optional(z.array(z.string())),
    }),
  ),
  signIn: z.optional(z.object({ url, offersSignOut: z.boolean(), isPublic: z.boolean() })),
  /** The messages of `partial` warnings that are new. */
  warnings: z.optional(z.array(z.string())),
});

/** One line of the file. */
export type SavedStep = z.output<typeof stepSchema>;

/** Where an earlier run stopped. */
export interface SavedCrawl {
  root: string;
  rows: number;
  read: string[];
  known: string[];
  pending: Entry[];
  signIn?: SignInState;
}

/**
 * A crawl's progress as JSON lines: a header, then one line for each page. Lines are only appended, so a killed
 * process can lose no more than the line that it was writing.
 */
export class StateFile {
  #hasHeader = false;

  constructor(
    private readonly path: string,
    private readonly call: SiteCall,
  ) {}

  /** What the file holds of this crawl. A file of another crawl is replaced; any other file is left alone. */
  async open(): Promise<SavedCrawl | undefined> {
    const text = await this.#use(async () => {
      await mkdir(dirname(this.path), { recursive: true });
      await appendFile(this.path, "", { mode: 0o600 });
      return readFile(this.path, "utf8");
    });
    if (!text.startsWith(FIRST_BYTES) && !FIRST_BYTES.startsWith(text))
      this.#refuse("is not the state of a crawl");
    const [first = "", ...lines] = text.split("\n").slice(0, -1);
    const written = parseObject(first);
    if (Number(written.version) > VERSION) this.#refuse("was written by a newer searchwright");
    const header = headerSchema.safeParse(written).data;
    const isSame = JSON.stringify(header?.crawl) === JSON.stringify(this.#crawl());
    if (header && !isSame) {
      this.call.report.warn(
        "The saved crawl had another URL or scope, so this one began anew.",
        "state_reset",
      );
    }
    const steps: SavedStep[] = [];
    for (const line of isSame ? lines : []) {
      const step = stepSchema.safeParse(parseObject(line)).data;
      if (!step) break;
      steps.push(step);
    }
    if (header ? isSame && steps.length < lines.length : first !== "")
      this.call.report.warn(
        "The saved crawl was damaged, so some of its pages are read again.",
        "state_reset",
      );
    this.#hasHeader = steps.length > 0;
    const kept = this.#hasHeader ? `${[first, ...lines.slice(0, steps.length)].join("\n")}\n` : "";
    await this.#use(() => truncate(this.path, Buffer.byteLength(kept)));
    return header && this.#hasHeader ? this.#replay(header.root, steps) : undefined;
  }

  async append(root: string, step: SavedStep): Promise<void> {
    const header = this.#hasHeader ? [] : [{ format: FORMAT, version: VERSION, crawl: this.#crawl(), root }];
    this.#hasHeader = true;
    const text = [...header, step].map((line) => `${JSON.stringify(line)}\n`).join("");
    await this.#use(() => appendFile(this.path, text, { mode: 0o600 }));
  }

  async remove(): Promise<void> {
    await this.#use(() => rm(this.path, { force: true }));
  }

  #replay(root: string, steps: SavedStep[]): SavedCrawl {
    const pending = new Map<string, Entry>();
    const known = [keyOf(this.call.url)];
    for (const { done, queued, warnings = [] } of steps) {
      if (done) pending.delete(done);
      for (const entry of queued) {
        pending.set(entry.url, entry);
        known.push(keyOf(new URL(entry.url)));
      }
      for (const message of warnings) this.call.report.warn(message);
    }
    return {
      root,
      rows: steps.filter(({ isRow }) => isRow).length,
      read: steps.flatMap(({ keys }) => keys),
      known,
      pending: [...pending.values()],
      signIn: steps.at(-1)?.signIn,
    };
  }

  /** The options that decide which pages belong to the crawl. `limit` is not one, so a run can raise it. */
  #crawl(): object {
    const { url, query, readsSitemaps, options } = this.call;
    return {
      url: url.href,
      maxDepth: options.maxDepth,
      includePaths: options.includePaths?.map(String) ?? [],
      excludePaths: options.excludePaths?.map(String) ?? [],
      includeSubdomains: options.includeSubdomains ?? false,
      robots: options.robots ?? true,
      sitemaps: readsSitemaps,
      followActionLinks: options.followActionLinks ?? false,
      query,
    };
  }

  #refuse(why: string): never {
    throw createError("invalid_input", `The file ${this.path} ${why}.`, [
      "move it away to start a new crawl",
    ]);
  }

  async #use<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!codeOf(error)) throw error;
      const fact = `The crawl's state cannot be kept in ${this.path} (${messageOf(error)}).`;
      throw createError("store_unavailable", fact, ["choose a writable folder with free space"], {
        cause: error,
      });
    }
  }
}
