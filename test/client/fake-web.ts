import { type Driver, type PageEngine, SearchClient, type SearchClientOptions, type Tab } from "searchwright";
import { closing, LOOPBACK, tempDir } from "../support/resources.js";

type Mode = "results" | "captcha" | "blocked" | "off_topic" | "stall";

/**
 * Page engines and a driver with no browser behind them, for orders of events that a real page cannot be
 * made to keep. A tab that shows a CAPTCHA follows its engine's mode, as a solved challenge page would.
 * Every tab also has `abilities`.
 */
export function fakeWeb(
  modes: Record<string, Mode>,
  options: SearchClientOptions = {},
  abilities: Partial<Tab> = {},
) {
  const requests: string[] = [];
  const tabs = new Set<object>();
  const hooks = { navigate: async (_engine: string): Promise<unknown> => undefined, read: async () => {} };
  const engineOf = (name: string): PageEngine => ({
    name,
    request: (query) => ({ url: `http://${name}.test/?q=${encodeURIComponent(query)}` }),
    parse({ url, html }) {
      if (html === "captcha" || html === "blocked") return { kind: html, results: [] };
      const title = html === "results" ? (new URL(url).searchParams.get("q") ?? "") : "Something else";
      const results = [1, 2, 3].map((n) => ({ title, url: `https://${name}.example/${n}`, snippet: "" }));
      return { kind: "results", results };
    },
  });
  const driver: Driver = {
    name: "fake",
    scripts: true,
    async open() {
      let [url, engine, html] = ["", "", ""];
      const tab = {
        async navigate(address: string) {
          [url, engine] = [address, new URL(address).hostname.replace(".test", "")];
          requests.push(engine);
          await hooks.navigate(engine);
          html = modes[engine] ?? "";
          if (html === "stall") await new Promise(() => {});
          return { url, status: 200 };
        },
        async read() {
          await hooks.read();
          if (html === "captcha") html = modes[engine] ?? "";
          return { url, html };
        },
        press: async () => false,
        close: async () => void tabs.delete(tab),
        ...abilities,
      };
      tabs.add(tab);
      return tab;
    },
  };
  const engines = Object.keys(modes).map(engineOf);
  const usual = { network: LOOPBACK, stateDir: tempDir(), pacing: false, cache: false } as const;
  const web = closing(new SearchClient({ engines, drivers: [driver], ...usual, ...options }));
  return { web, modes, requests, tabs, hooks };
}
