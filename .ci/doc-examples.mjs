// npm run doc-examples: type-checks the `@example` blocks of the doc comments in src, each as a module of its own.
// An example is a fenced ts block with its own imports, from "searchwright" as a user writes them.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ensureBuild, root, run, tool } from "./setup.mjs";

/** Each example, preceded by blank lines so that an error's line number is the one in its source file. */
function examplesIn(file) {
  const source = readFileSync(join(root, "src", file), "utf8");
  return [...source.matchAll(/^ *\* @example\b.*?(?=^ *\* @[a-z]|\*\/)/gms)].flatMap((tag) => {
    const blocks = [...tag[0].matchAll(/```ts(\n.*?)^ *\* ```/gms)];
    if (blocks.length === 0) throw new Error(`An @example in src/${file} has no fenced ts block.`);
    return blocks.map((block) => {
      const before = source.slice(0, tag.index + block.index).replace(/[^\n]/g, "");
      const code = `${before}${block[1].replace(/^ *\* ?/gm, "")}export {};\n`;
      return { name: `${file}.${before.length + 1}.ts`, code };
    });
  });
}

ensureBuild({ types: true });
const sources = readdirSync(join(root, "src"), { recursive: true }).filter((file) => file.endsWith(".ts"));
const examples = sources.flatMap(examplesIn);
// Inside the checkout, "searchwright" resolves to the built package through its own `exports`.
const scratch = mkdtempSync(join(root, ".doc-examples-"));
try {
  for (const { name, code } of examples) {
    mkdirSync(dirname(join(scratch, name)), { recursive: true });
    writeFileSync(join(scratch, name), code);
  }
  const files = examples.map(({ name }) => name);
  writeFileSync(
    join(scratch, "tsconfig.json"),
    JSON.stringify({ extends: "../tsconfig.json", files, include: [] }),
  );
  if (run([...tool("typescript", "tsc"), "-p", scratch])) console.log(`${files.length} examples compile.`);
  else process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
