import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig, type Options } from "tsup";

/** The package's entry points, as named in `exports`. */
const library = {
  index: "src/index.ts",
  mcp: "src/adapters/mcp.ts",
  langchain: "src/adapters/langchain.ts",
  ai: "src/adapters/ai.ts",
  tools: "src/adapters/tools.ts",
  server: "src/server/index.ts",
  sessions: "src/sessions/index.ts",
  redis: "src/stores/redis.ts",
  testing: "src/testing/index.ts",
};

// Without splitting, each entry would get its own copy of every class. p-queue has no CommonJS build.
const node: Options = { target: "node20", splitting: true, shims: true, noExternal: ["p-queue"] };

/** Packages of many small files, which take longer to load than all of our own code. */
const SLOW_TO_LOAD = ["p-queue", /^zod\b/, "cheerio/slim", "htmlparser2", /^css-/, /^culori\b/];

/** The command also carries the MCP SDK, which `searchwright mcp` needs before it can list its tools. */
const command: Options = {
  ...node,
  format: "esm",
  entry: { cli: "src/cli/main.ts" },
  minify: true,
  esbuildOptions(options) {
    options.alias = { "@modelcontextprotocol/server/_shims": "./src/cli/sdk-shims.ts" };
  },
  noExternal: [...SLOW_TO_LOAD, /^@modelcontextprotocol\//],
  esbuildPlugins: [
    { name: "licenses", setup: (build) => build.onEnd(({ metafile }) => writeLicenses(metafile?.inputs)) },
  ],
};

/** Bundled packages' licences ask for their text to go with them. The library bundles a subset of these. */
function writeLicenses(inputs: object = {}): void {
  const folders = Object.keys(inputs).flatMap(
    (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
  );
  const notices = [...new Set(folders)].sort().flatMap((folder) =>
    readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map(
        (file) =>
          `==== ${folder.split("node_modules/").at(-1)}\n\n${readFileSync(join(folder, file), "utf8")}`,
      ),
  );
  mkdirSync("dist", { recursive: true });
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join("\n"));
}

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
  entry: {
    background: "src/extension/background.ts",
    options: "src/extension/options.ts",
    popup: "src/extension/popup.ts",
    "page-scripts": "src/extension/page-scripts.ts",
  },
  noExternal: [/./],
  outDir: "dist/extension",
  publicDir: "src/extension/static",
};

// The builds share one folder and run at once, so none of them can clean it. The quick build, for tests
// and `npm start`, leaves it as it is: a running server may still load from it.
const isQuick = Boolean(process.env.SKIP_TYPES);
if (!isQuick) rmSync("dist", { recursive: true, force: true });

// PDFs in Chinese, Japanese and Korean name standard character maps, which unpdf does not include.
if (!existsSync("dist/cmaps")) cpSync("node_modules/pdfjs-dist/cmaps", "dist/cmaps", { recursive: true });

export default defineConfig([
  {
    ...node,
    format: "esm",
    noExternal: SLOW_TO_LOAD,
    entry: { ...library, "content-worker": "src/content/worker.ts" },
  },
  { ...node, format: "cjs", entry: library },
  command,
  extension,
  ...(isQuick ? [] : [types]),
]);
