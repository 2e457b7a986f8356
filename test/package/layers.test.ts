import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";

/** A folder may import from its own row and from the rows below. */
const LAYERS = [
  ["cli", "testing", "extension"],
  ["server", "adapters"],
  ["index.ts"],
  ["tools"],
  ["client", "sessions"],
  ["drivers", "captcha", "pacing", "stores"],
  ["browser"],
  ["network"],
  ["engines", "content", "in-page"],
  ["core"],
];

const folderOf = (file: string) => file.split("/")[0] ?? "";
const rowOf = (file: string) => LAYERS.findIndex((row) => row.includes(folderOf(file)));

const files = readdirSync("src", { recursive: true, encoding: "utf8" })
  .map((file) => file.replaceAll("\\", "/"))
  .filter((file) => file.endsWith(".ts"));

/** Static, dynamic and type imports alike. */
const imports = files.flatMap((from) =>
  ts
    .preProcessFile(readFileSync(`src/${from}`, "utf8"))
    .importedFiles.filter(({ fileName }) => /^\..*\.js$/.test(fileName))
    .map(({ fileName }) => ({ from, to: posix.join(posix.dirname(from), fileName.replace(/js$/, "ts")) })),
);

test("every source file belongs to a layer", () => {
  expect(files.filter((file) => rowOf(file) < 0)).toEqual([]);
});

test("imports point down the layers", () => {
  expect(imports.length).toBeGreaterThan(0);
  expect(imports.filter(({ from, to }) => rowOf(to) < rowOf(from))).toEqual([]);
});

/** The imports that lie on a loop, or between two loops, of the nodes that `nodeOf` makes of files. */
function loops(nodeOf: (file: string) => string) {
  let edges = imports.filter(({ from, to }) => nodeOf(from) !== nodeOf(to));
  for (let before = -1; before !== edges.length; ) {
    before = edges.length;
    const sources = new Set(edges.map(({ from }) => nodeOf(from)));
    const targets = new Set(edges.map(({ to }) => nodeOf(to)));
    // An import that no other leads to, or on from, is in no loop.
    edges = edges.filter(({ from, to }) => targets.has(nodeOf(from)) && sources.has(nodeOf(to)));
  }
  return edges.map(({ from, to }) => `${from} -> ${to}`);
}

test("folders of one layer form no loop", () => {
  expect(loops(folderOf)).toEqual([]);
});

test("files form no loop, even by importing types", () => {
  expect(loops((file) => file)).toEqual([]);
});
