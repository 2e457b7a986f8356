import type { IncomingHttpHeaders } from "node:http";
import type { Category, PageEngine } from "../core/engine.js";
import type { NetworkOptions } from "../core/guard.js";

/** An engine that the mock acts as. */
export type MockEngineName = "google" | "duckduckgo" | "bing" | "yahoo";

/** How an engine answers a search. An engine that has no such page answers as with `ok`. */
export type MockMode =
  | "ok"
  | "empty"
  | "consent"
  | "consent_overlay"
  | "challenge"
  | "blocked"
  | "off_topic"
  | "shortened"
  | "js_gate"
  | "wait_page"
  | "slow"
  | "stall"
  | "drop"
  | "changed_markup"
  | "sign_in"
  | "captcha_dialog"
  | "empty_no_notice"
  | "provisional"
  | "provisional_empty";

/** Narrows a mode. Other searches are answered as with `ok`. */
export interface MockModeOptions {
  /** Only this page of results, from 1. Default: every page. */
  page?: number | undefined;
  /** Only this many requests. Default: no limit. */
  times?: number | undefined;
  /** How long `slow` and `wait_page` take, and how long a `provisional` page takes to reload. Default: 1000. */
  delayMs?: number | undefined;
}

/** One organic result that the mock serves. */
export interface MockResult {
  /** The text of its link. */
  title: string;
  /** Its real URL, which the engine's page may wrap in a redirect link. */
  url: string;
  /** The text under its title. */
  snippet: string;
  /** `YYYY-MM-DD`. Pages show it in the engine's own way. */
  date?: string;
  /** Google's desktop layout shows it as a video, whose URL is in the page even when its link is opaque. */
  video?: boolean;
  /** With news and videos: the publisher. */
  source?: string;
  /** With images: the picture, which `url` shows. */
  imageUrl?: string;
  /** With images: its width in pixels. */
  width?: number;
  /** With images: its height in pixels. */
  height?: number;
  /** With videos: the length. */
  durationSeconds?: number;
}

/** One request that reached the mock. */
export interface MockRequest {
  /** `site` is the web site that results link to. */
  engine: MockEngineName | "site";
  /** `search` is one page of results, `link` a result's redirect link, and `page` a page of the site. */
  kind: "search" | "link" | "ad" | "page" | "consent" | "other";
  /** The HTTP method. */
  method: string;
  /** The URL's path, without the query. */
  path: string;
  /** From the URL and from a posted form. */
  params: Record<string, string>;
  /** The headers as sent, with lower-case names. */
  headers: IncomingHttpHeaders;
  /** When it arrived, in ms since 1970. */
  at: number;
  /** With `search`: the query as sent. */
  query?: string;
  /** With `search`: what was searched for. */
  category?: Category;
  /** With `search`: the page of results, from 1. */
  page?: number;
  /** With `search`: how it was answered. */
  mode?: MockMode;
  /** With `consent`: the button that was pressed. */
  choice?: "declined" | "accepted";
}

/** The options of `startMockEngine`. */
export interface MockEngineOptions {
  /** How many results each query has, or a function that makes them. Default: 120, at 10 a page. */
  results?: number | ((query: string, category: Category) => MockResult[]) | undefined;
  /** Picks the mode of each search request. Return nothing to leave it to `setMode`. */
  decide?: ((request: MockRequest) => MockMode | undefined) | undefined;
  /** Google's layout and links. */
  google?:
    | {
        /** Default: `desktop`. */
        layout?: "desktop" | "basic" | undefined;
        /**
         * `goto` is an opaque token, `inline` the same with the URLs in the page's script data, and `url` is
         * `/url?q=`. Default: `goto`, or `url` in the basic layout.
         */
        links?: "goto" | "inline" | "url" | "direct" | undefined;
        /** Opaque links of one page that redirect at once; the others are held. Default: all. */
        holdAfter?: number | undefined;
        /** How long the first held link of a page is held. Default: 30000. */
        holdMs?: number | undefined;
        /** How much longer each further link of that page is held. Default: 0. */
        holdStepMs?: number | undefined;
        /** Opaque links of one page that are answered; the others get HTTP 429. Default: all. */
        pushbackAfter?: number | undefined;
      }
    | undefined;
  /** DuckDuckGo's timing. */
  duckduckgo?:
    | {
        /** How long after its page the JS site's results arrive. Default: 50. */
        lateMs?: number | undefined;
      }
    | undefined;
  /** How CAPTCHAs behave. */
  challenge?:
    | {
        /** What a person must do before the checkbox counts; see `MOCK_CHALLENGE`. Default: `click`, nothing. */
        task?: "click" | "type" | "drag" | undefined;
        /** Whether a solve outlives the browser's session. Default: `persistent`. */
        cookie?: "persistent" | "session" | undefined;
      }
    | undefined;
}

/** A running mock. */
export interface MockEngine extends AsyncDisposable {
  /** The `baseUrl` of each engine. */
  readonly baseUrls: Record<MockEngineName, string>;
  /** The site that results link to. `/captcha` and `/members` are behind walls, and `/docs/` can be crawled. */
  readonly siteUrl: string;
  /** Options for a `SearchClient` that searches the mock, may fetch from its site, and reaches nothing else. It has the default engines, so not Yahoo. */
  readonly clientOptions: { engines: PageEngine[]; network: NetworkOptions };
  /** Every request so far, in order of arrival. */
  readonly requests: readonly MockRequest[];
  /** The requests for pages of results, to one engine or to all. */
  searches(engine?: MockEngineName): MockRequest[];
  /** All that every engine finds for `query` in `ok` mode, in order. Default category: `web`. */
  resultsFor(query: string, category?: Category): MockResult[];
  /** Replaces the engine's mode. Earlier solves and consent choices stop counting. */
  setMode(engine: MockEngineName | "all", mode: MockMode, options?: MockModeOptions): void;
  /** Acts as a person would: open challenge and sign-in pages clear by themselves, and `challenge` mode ends. */
  solve(engine: MockEngineName | "site"): void;
  /** Forgets modes, requests, solves, consent choices and logins. */
  reset(): void;
  /** Stops the servers. */
  close(): Promise<void>;
}
