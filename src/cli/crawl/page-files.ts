import { mkdir, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { keyOf } from "../../client/crawl/urls.js";
import type { FetchAnswer } from "../../core/answers.js";
import { webUrl } from "../../core/util/urls.js";
import { codeOf } from "../../stores/file-system.js";
import { printableJson } from "../terminal/layout.js";
import { fileNamesOf } from "./file-names.js";

/**
 * Writes pages to a folder as Markdown with front matter. A file's `url` says which page owns it, so a page keeps
 * its file from run to run, and no other file is overwritten.
 */
export class PageFiles {
  readonly counts = { added: 0, changed: 0, unchanged: 0 };
  /** The keys of this run's pages, and the longest folder URL that they all begin with. */
  readonly #found = new Set<string>();
  #folder?: string;

  constructor(
    private readonly dir: string,
    private readonly withHost: boolean,
  ) {}

  async write(url: string, page: FetchAnswer): Promise<void> {
    this.keep(url);
    const { file, old } = await this.#placeOf(url);
    const text = fileOf(url, page);
    // Git and editors on Windows turn line ends into CRLF and may add a BOM, which changes no content.
    const isSame = old?.replace(/^\ufeff/, "").replaceAll("\r\n", "\n") === text;
    this.counts[isSame ? "unchanged" : old === undefined ? "added" : "changed"]++;
    if (isSame) return;
    await mkdir(dirname(file), { recursive: true });
    // A killed process must not leave half a page under the page's name.
    await writeFile(`${file}.tmp`, text);
    await rename(`${file}.tmp`, file);
  }

  /** Notes that a page is still on the site. */
  keep(url: string): void {
    const key = keyOf(new URL(url));
    this.#found.add(key);
    let folder = this.#folder ?? key.replace(/[^/]*$/, "");
    while (!key.startsWith(folder)) folder = folder.replace(/[^/]*\/$/, "");
    this.#folder = folder;
  }

  /** The files of pages that this run did not find. Other sites and other folders of the site may share `dir`. */
  async stale(): Promise<string[]> {
    const folder = this.#folder;
    if (!folder || !URL.canParse(folder)) return [];
    const names = await readdir(this.dir, { recursive: true }).catch(() => []);
    const stale: string[] = [];
    for (const name of names.filter((each) => each.endsWith(".md")).sort()) {
      const owner = ownerOf(await readFile(join(this.dir, name), "utf8").catch(() => ""));
      if (owner?.startsWith(folder) && !this.#found.has(owner)) stale.push(name);
    }
    return stale;
  }

  /** The page's file, and the text that it has now. */
  async #placeOf(url: string): Promise<{ file: string; old?: string }> {
    const [plain, distinct] = fileNamesOf(new URL(url), this.withHost);
    const [atPlain, atDistinct] = await Promise.all([this.#find(plain), this.#find(distinct)]);
    // A file of the user's has the name of one of the folders.
    if (atDistinct.isBlocked) return this.#find(basename(distinct));
    const isFree =
      !atPlain.isBlocked && (atPlain.old === undefined || ownerOf(atPlain.old) === keyOf(new URL(url)));
    return isFree && atDistinct.old === undefined ? atPlain : atDistinct;
  }

  async #find(name: string): Promise<{ file: string; old?: string; isBlocked?: true }> {
    const file = join(this.dir, name);
    try {
      return { file, old: await readFile(file, "utf8") };
    } catch (error) {
      if (codeOf(error) === "ENOENT") return { file };
      if (codeOf(error) === "ENOTDIR" || codeOf(error) === "EISDIR") return { file, isBlocked: true };
      throw error;
    }
  }
}

/** JSON is valid YAML, so each value is written as JSON and stays text. No field changes unless the page does. */
function fileOf(url: string, { title, author, date, language, warnings, content }: FetchAnswer): string {
  const missing = warnings.filter(({ code }) => code === "incomplete_content").map(({ message }) => message);
  const fields = Object.entries({ url, title, author, date, language, incomplete: missing.join(" ") });
  const lines = fields
    .filter(([name, value]) => value || name === "title")
    // YAML forbids these two noncharacters.
    .map(([name, value]) => `${name}: ${printableJson(value).replace(/[\ufffe\uffff]/g, "")}`);
  return `---\n${lines.join("\n")}\n---\n\n${content.trimEnd()}\n`;
}

/** The key of the URL in a file's front matter. */
function ownerOf(file: string): string | undefined {
  const owner = webUrl(/^\ufeff?---\r?\nurl: "(.*)"/.exec(file)?.[1]?.replaceAll("\\\\", "\\") ?? "");
  return owner && keyOf(owner);
}
