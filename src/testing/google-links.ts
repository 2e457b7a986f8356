import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { type LinkMaker, waitPage } from "./google-pages.js";
import { href } from "./html.js";
import type { MockCall, MockReply } from "./server.js";
import type { MockEngineOptions } from "./types.js";

/** Comes with every page of results. Opaque links answer only to a browser that has it. */
export const SESSION_COOKIE = "NID=mock";

const TOKEN_PREFIX = "CAES";
const IV_BYTES = 16;

/** What an opaque link holds. */
interface LinkToken {
  url: string;
  /** The page of results that it is from. */
  impression: number;
  ad?: boolean;
  /** For the link that a hold leads to: when it starts to work. */
  notBefore?: number;
}

/** Makes and answers Google's redirect links. */
export class GoogleLinks {
  readonly #key = randomBytes(16);
  /** How many links of each page of results were opened. */
  readonly #opened: number[] = [];

  constructor(private readonly options: NonNullable<MockEngineOptions["google"]>) {}

  /** The links of one page of results. */
  forPage(): LinkMaker {
    const impression = this.#opened.push(0) - 1;
    const { layout, links = layout === "basic" ? "url" : "goto" } = this.options;
    const isOpaque = links === "goto" || links === "inline";
    const result = (url: string): string => {
      if (isOpaque) return this.#encrypt({ url, impression });
      return links === "url" ? href("/url", { q: url, sa: "U" }) : url;
    };
    return {
      result,
      inline: (url) => (links === "goto" ? result(url) : url),
      ad: (url) => (isOpaque ? this.#encrypt({ url, impression, ad: true }) : "/aclk?sa=l&ai=mock"),
    };
  }

  follow({ request }: MockCall): MockReply {
    const token = this.#decrypt(request.params.url ?? "");
    request.kind = token?.ad ? "ad" : "link";
    if (!token || !request.headers.cookie?.includes(SESSION_COOKIE)) return { status: 400 };
    if (request.method === "HEAD") return {};
    if (token.notBefore) return Date.now() < token.notBefore ? { status: 400 } : { location: token.url };
    const earlier = this.#opened[token.impression] ?? 0;
    this.#opened[token.impression] = earlier + 1;
    const { holdAfter = Infinity, holdMs = 30_000, holdStepMs = 0, pushbackAfter = Infinity } = this.options;
    if (earlier >= pushbackAfter) return { status: 429 };
    if (earlier < holdAfter) return { location: token.url };
    const delayMs = holdMs + (earlier - holdAfter) * holdStepMs;
    return { body: waitPage(delayMs, this.#encrypt({ ...token, notBefore: Date.now() + delayMs })) };
  }

  #encrypt(token: LinkToken): string {
    const iv = randomBytes(IV_BYTES);
    const encrypted = createCipheriv("aes-128-ctr", this.#key, iv).update(JSON.stringify(token));
    return `/goto?url=${TOKEN_PREFIX}${Buffer.concat([iv, encrypted]).toString("base64url")}`;
  }

  #decrypt(text: string): LinkToken | undefined {
    const bytes = Buffer.from(text.slice(TOKEN_PREFIX.length), "base64url");
    try {
      const decipher = createDecipheriv("aes-128-ctr", this.#key, bytes.subarray(0, IV_BYTES));
      return JSON.parse(decipher.update(bytes.subarray(IV_BYTES)).toString());
    } catch {
      return undefined;
    }
  }
}
