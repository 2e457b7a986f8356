// Compiled against the built types by `npm run check-package`, and never run.
import type * as main from "searchwright";
import type * as ai from "searchwright/ai";
import type * as langchain from "searchwright/langchain";
import type * as mcp from "searchwright/mcp";
import type * as redis from "searchwright/redis";
import type * as server from "searchwright/server";
import type * as sessions from "searchwright/sessions";
import type * as testing from "searchwright/testing";
import type * as tools from "searchwright/tools";

/** Members that hold a contract which users implement, or another library's type. */
type Foreign =
  "captcha" | "store" | "sessions" | "signal" | "done" | "callbacks" | "tags" | "metadata" | "verbose";

/** The optional members of `T`, at any depth, that may be left out but may not be `undefined`. */
type Strict<T> = T extends readonly unknown[] | URL | RegExp | ((...args: never) => unknown)
  ? never
  : T extends object
    ? {
        [Key in keyof T]-?:
          | (undefined extends T[Key] ? (Record<Key, undefined> extends Pick<T, Key> ? never : Key) : never)
          | (Key extends Foreign ? never : Strict<T[Key]>);
      }[keyof T]
    : never;

type StrictIn<F> = F extends (...args: infer Args) => unknown
  ? Strict<Args[number]>
  : F extends new (
        ...args: infer Args
      ) => unknown
    ? Strict<Args[number]>
    : never;

/** The same, for the arguments of every function, constructor and method in `Holder`. */
type StrictInAll<Holder> = { [Key in keyof Holder]: StrictIn<Holder[Key]> }[keyof Holder];

type None<Names extends never> = Names;

export type Inputs = [
  None<StrictInAll<typeof main>>,
  None<StrictInAll<Omit<main.SearchClient, "handleSolveRequest">>>,
  None<StrictInAll<typeof ai>>,
  None<StrictInAll<typeof langchain>>,
  None<StrictInAll<typeof mcp>>,
  None<StrictInAll<typeof redis>>,
  None<StrictInAll<typeof server>>,
  None<StrictInAll<typeof sessions>>,
  None<StrictInAll<sessions.BrowserSessions>>,
  None<StrictInAll<sessions.BrowserSession>>,
  None<StrictInAll<typeof testing>>,
  None<StrictInAll<testing.MockEngine>>,
  None<StrictInAll<typeof tools>>,
];

/** What users receive stays exact, so that they can pass it on. */
type Has<Names, Name extends Names> = Name;

export type Outputs = [
  Has<Strict<main.FetchAnswer>, "nextCursor">,
  Has<Strict<main.ApiSearchOptions>, "language" | "from">,
  Has<Strict<main.RequestOptions>, "language" | "from">,
  Has<Strict<main.ParseInput>, "status">,
  Has<Strict<ReturnType<main.SearchwrightError["toJSON"]>>, "status">,
];

declare const web: main.SearchClient;
declare const page: main.FetchAnswer;
declare const serveHttp: typeof server.serveHttp;

await web.fetch(page.url, { cursor: page.nextCursor });
await serveHttp(web, { token: process.env.TOKEN });
