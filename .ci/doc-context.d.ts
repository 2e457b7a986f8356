// What the samples in docs/ use without declaring it, for doc-examples.mjs.

declare const SearchClient: typeof import("searchwright").SearchClient;
declare const isSearchwrightError: typeof import("searchwright").isSearchwrightError;
declare const stealth: typeof import("searchwright").stealth;
declare const tavily: typeof import("searchwright").tavily;
declare const redisStore: typeof import("searchwright/redis").redisStore;
declare const startMockEngine: typeof import("searchwright/testing").startMockEngine;
declare const createTools: typeof import("searchwright/tools").createTools;
type PageEngine = import("searchwright").PageEngine;

declare const web: import("searchwright").SearchClient;
declare const client: typeof web;
declare const mock: Awaited<ReturnType<typeof startMockEngine>>;
declare const network: import("searchwright").NetworkOptions;
declare const server: import("@modelcontextprotocol/sdk/server/mcp.js").McpServer;
declare const store: import("@langchain/core/vectorstores").VectorStore;
/** A model of whichever framework the sample is for. */
declare const model: never;
declare const apiKey: string, html: string, password: string, query: string, url: string;
declare const abortSignal: AbortSignal, signal: AbortSignal;
declare const error: unknown;

declare function index(row: unknown): Promise<void>;
declare function random(): number;
declare function readHits(html: string, url: string): { title: string; url: string; snippet: string }[];
declare function sleep(ms?: number): Promise<void>;

declare module "@langchain/textsplitters";
declare module "*/lib/web" {
  export const web: import("searchwright").SearchClient;
}
