import { existsSync, rmSync } from "node:fs";
import { defineConfig, type Options } from "tsup";

const present = (entries: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file)));

/** The package's entry points, as named in `exports`. */
const library = present({
  index: "src/index.ts",
  mcp: "src/adapters/mcp.ts",
  langchain: "src/adapters/langchain.ts",
  ai: "src/adapters/ai.ts",
  server: "src/server/index.ts",
  sessions: "src/sessions/index.ts",
  redis: "src/stores/redis.ts",
  testing: "src/testing/index.ts",
});

/** Files that are run and never imported, so they need neither CommonJS nor types. */
const programs = present({ cli: "src/cli/main.ts", "content-worker": "src/content/worker.ts" });

// Without splitting, each entry would get its own copy of every class. p-queue has no CommonJS build.
const node: Options = { target: "node20", splitting: true, shims: true, noExternal: ["p-queue"] };

const types: Options = {
  format: ["esm", "cjs"],
  entry: library,
  dts: { only: true, compilerOptions: { ignoreDeprecations: "6.0" } },
};

const extension: Options = {
  format: "esm",
  platform: "browser",
  target: "chrome120",
  splitting: false,
  entry: present({
    background: "src/extension/background.ts",
    options: "src/extension/options.ts",
    popup: "src/extension/popup.ts",
  }),
  noExternal: [/./],
  outDir: "dist/extension",
  publicDir: "src/extension/static",
};

// The builds share one folder and run at once, so none of them can clean it. The quick build, for tests
// and `npm start`, leaves it as it is: a running server may still load from it.
const isQuick = Boolean(process.env.SKIP_TYPES);
if (!isQuick) rmSync("dist", { recursive: true, force: true });

export default defineConfig([
  { ...node, format: "esm", entry: { ...library, ...programs } },
  { ...node, format: "cjs", entry: library },
  ...(existsSync("src/extension/background.ts") ? [extension] : []),
  ...(isQuick ? [] : [types]),
]);
