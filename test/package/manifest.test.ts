import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const read = (file: string) => JSON.parse(readFileSync(file, "utf8"));
const manifest = read("package.json");
const lockfile = read("package-lock.json");

test("the lockfile names no registry, so that it works with any", () => {
  expect(JSON.stringify(lockfile)).not.toContain('"resolved":');
});

test.each(["dependencies", "devDependencies", "peerDependencies"])(
  "the lockfile has the same %s",
  (field) => {
    expect(lockfile.packages[""][field]).toEqual(manifest[field]);
  },
);

test("every runtime dependency is imported by the source", () => {
  const source = readdirSync("src", { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => readFileSync(`src/${file}`, "utf8"))
    .join("\n");
  const isImported = (name: string) => new RegExp(`(from |import\\()["\`]${name}["/]`).test(source);
  expect(Object.keys(manifest.dependencies).filter((name) => !isImported(name))).toEqual([]);
});
