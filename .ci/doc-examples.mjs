// npm run doc-examples: type-checks the `@example` blocks of the doc comments in src, and the ts blocks in docs, each
// as a module of its own. An `@example` has its own imports. A block in docs may use the names in doc-context.d.ts.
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

/** The same for the ts blocks of a page of the manual. */
function samplesIn(file) {
  const page = readFileSync(join(root, "docs", file), "utf8");
  return [...page.matchAll(/^ *```ts(\n.*?)^ *```/gms)].map((block) => {
    const before = page.slice(0, block.index).replace(/[^\n]/g, "");
    return { name: `docs/${file}.${before.length + 1}.ts`, code: `${before}${block[1]}export {};\n` };
  });
}

function compile(kind, examples, context = []) {
  // Inside the checkout, "searchwright" resolves to the built package through its own `exports`.
  const scratch = mkdtempSync(join(root, ".doc-examples-"));
  try {
    for (const { name, code } of examples) {
      mkdirSync(dirname(join(scratch, name)), { recursive: true });
      writeFileSync(join(scratch, name), code);
    }
    const files = [...examples.map(({ name }) => name), ...context];
    writeFileSync(
      join(scratch, "tsconfig.json"),
      JSON.stringify({ extends: "../tsconfig.json", files, include: [] }),
    );
    if (run([...tool("typescript", "tsc"), "-p", scratch]))
      console.log(`${examples.length} ${kind} compile.`);
    else process.exitCode = 1;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const filesIn = (folder, ending) =>
  readdirSync(join(root, folder), { recursive: true }).filter((file) => file.endsWith(ending));

ensureBuild({ types: true });
compile("examples in doc comments", filesIn("src", ".ts").flatMap(examplesIn));
compile(
  "samples in docs",
  filesIn("docs", ".md")
    .filter((file) => !file.endsWith(".api.md"))
    .flatMap(samplesIn),
  ["../.ci/doc-context.d.ts"],
);
