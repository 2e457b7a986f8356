// npm run api: writes each entry point's report to docs/api. With --check it only compares them.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ensureBuild, entryPoints, root } from "./setup.mjs";

ensureBuild({ types: true });
const { Extractor, ExtractorConfig } = await import("@microsoft/api-extractor");

const isCheck = process.argv.includes("--check");
const configFile = join(root, "api-extractor.json");
const scratch = mkdtempSync(join(tmpdir(), "searchwright-api-"));

function extract(entry) {
  const config = ExtractorConfig.loadFile(configFile);
  config.mainEntryPointFilePath = join(root, "dist", `${entry}.d.ts`);
  // The other entry points name the main one's types, which its own report already shows.
  const includeForgottenExports = entry === "index";
  Object.assign(config.apiReport, {
    reportFileName: entry,
    reportTempFolder: scratch,
    includeForgottenExports,
  });
  const prepared = ExtractorConfig.prepare({
    configObject: config,
    configObjectFullPath: configFile,
    packageJsonFullPath: join(root, "package.json"),
  });
  return Extractor.invoke(prepared, {
    localBuild: !isCheck,
    printApiReportDiff: isCheck,
    messageCallback(message) {
      message.handled = ["console-preamble", "console-compiler-version-notice"].includes(message.messageId);
    },
  });
}

try {
  const failed = entryPoints.filter((entry) => !extract(entry).succeeded);
  if (failed.length > 0) {
    console.error(
      `The API of ${failed.join(", ")} differs from docs/api. If that is meant, run: npm run api`,
    );
    process.exitCode = 1;
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
