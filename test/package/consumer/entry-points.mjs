// Loads each entry point that is named on the command line both ways, and compares what they export.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

for (const entry of process.argv.slice(2)) {
  const name = entry === "index" ? "searchwright" : `searchwright/${entry}`;
  const imported = Object.keys(await import(name)).sort();
  assert.ok(imported.length > 0, `${name} exports nothing.`);
  assert.deepEqual(Object.keys(createRequire(import.meta.url)(name)).sort(), imported, name);
}
