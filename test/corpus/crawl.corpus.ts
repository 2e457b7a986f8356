// Crawls Debian's manuals for Git, PostgreSQL and Python with the command, and compares the files and the server's
// log with a plain walk over every <a href> on disk. Arguments: --site NAME, --driver NAME, --out DIR.
import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs, promisify } from "node:util";
import { Parser } from "htmlparser2";
import { scratchDir } from "../bench/support/measure.js";
import { CLI, configFile, listen, network } from "../bench/support/servers.js";
import { debianSite } from "./debian-docs.js";
import { fileAt, serveFolder } from "./serve-folder.js";

/** Each site with the paths that its robots.txt forbids. */
const SITES = [
  { name: "git-doc", forbidden: ["/docs/howto/"] },
  { name: "postgresql-doc-15", forbidden: ["/docs/release-"] },
  { name: "python3.11-doc", forbidden: ["/docs/_sources/", "/docs/whatsnew/2."] },
] as const;

const text = { type: "string" } as const;
const { values } = parseArgs({ options: { site: text, driver: text, out: text } });
const pageOf = (url: string) =>
  new URL(url, "http://host").pathname.replace(/index\.html$/, (name, at, path) =>
    path[at - 1] === "/" ? "" : name,
  );

/** The pages that links lead to, and the links that lead nowhere. */
function walk(folder: string, isForbidden: (path: string) => boolean) {
  const [seen, pages, broken] = [new Set(["/docs/"]), new Set<string>(), new Set<string>()];
  for (const path of seen) {
    const file = fileAt(folder, path);
    if (!file || isForbidden(path) || /\.(png|svg|gif|jpg)$/.test(path)) continue;
    (existsSync(file) && statSync(file).isFile() ? pages : broken).add(path);
    if (!pages.has(path) || !file.endsWith(".html")) continue;
    const onopentag = (tag: string, { href }: Record<string, string>) => {
      const url = tag === "a" && href ? URL.parse(href, `http://host${path}`) : null;
      if (url?.origin === "http://host") seen.add(pageOf(url.href));
    };
    new Parser({ onopentag }).end(readFileSync(file, "utf8"));
  }
  return { pages, broken };
}

for (const { name, forbidden } of SITES.filter((site) => site.name.startsWith(values.site ?? ""))) {
  const folder = debianSite(name);
  const isForbidden = (path: string) => forbidden.some((start) => path.startsWith(start));
  const files = serveFolder(
    folder,
    `User-agent: *\n${forbidden.map((path) => `Disallow: ${path}\n`).join("")}`,
  );
  const requests = { plain: [] as string[], browser: [] as string[] };
  const origin = await listen((request, response) => {
    const { url = "", headers } = request;
    const isPage = headers["sec-fetch-dest"] === "document";
    if (isPage) requests[headers["user-agent"]?.includes("Chrome") ? "browser" : "plain"].push(pageOf(url));
    files(request, response);
  });

  const out = values.out ? join(values.out, name) : scratchDir();
  const config = configFile({ network, pacing: false, stateDir: scratchDir() });
  const driver = values.driver ? ["--driver", values.driver] : [];
  const began = performance.now();
  const args = [
    CLI,
    "crawl",
    `${origin}/docs/`,
    "--out",
    out,
    "--config",
    config,
    "--timeout-ms",
    "120000",
    ...driver,
  ];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args);
  const seconds = (performance.now() - began) / 1000;

  const saved = readdirSync(out, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".md"))
    .map((file) => pageOf(/^url: "(.*)"/m.exec(readFileSync(join(out, file), "utf8"))?.[1] ?? ""));
  const { pages, broken } = walk(folder, isForbidden);
  const repeats = (paths: string[]) => paths.filter((path, index) => paths.indexOf(path) < index);
  const requested = [...requests.plain, ...requests.browser];
  const faults = {
    missing: [...pages].filter((path) => !saved.includes(path)),
    "saved twice": repeats(saved),
    "requested twice": [...repeats(requests.plain), ...repeats(requests.browser)],
    "outside the scope": requested.filter((path) => !path.startsWith("/docs/")),
    "against robots.txt": requested.filter(isForbidden),
  };
  const { errors, skippedCounts } = JSON.parse(stdout);
  console.log(
    `${name}: ${saved.length} files for ${pages.size} reachable pages in ${seconds.toFixed(0)} s, ` +
      `${requests.browser.length} loads in the browser, ${errors} errors for ${broken.size} broken links, ` +
      `skipped ${JSON.stringify(skippedCounts)}`,
  );
  for (const [fault, paths] of Object.entries(faults)) {
    console.log(`  ${fault}: ${paths.length} ${paths.slice(0, 10).join(" ")}`);
  }
  if (Object.values(faults).flat().length > 0) {
    console.log(stderr);
    process.exitCode = 1;
  }
}
