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

test("folders of one layer form no loop", () => {
  let edges = imports
    .map(({ from, to }) => ({ from, to, source: folderOf(from), target: folderOf(to) }))
    .filter(({ source, target }) => source !== target);
  // An import that no other leads to, or on from, is in no loop.
  for (const _ of LAYERS.flat()) {
    edges = edges.filter(
      ({ source, target }, _index, all) =>
        all.some((next) => next.source === target) && all.some((previous) => previous.target === source),
    );
  }
  expect(edges).toEqual([]);
});
