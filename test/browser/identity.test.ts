import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "patchright";
import { expect, test } from "vitest";
import { findBrowser } from "../../src/browser/find.js";
import { headlessFlags } from "../../src/browser/hidden.js";
import { tempDir } from "../support/resources.js";
import version1 from "./fixtures/identity-v1.json";

/** A profile with a stored identity for the installed browser. */
async function profileWith(identity: object) {
  const [dir, browser] = [tempDir(), await findBrowser(undefined)];
  const file = join(dir, "searchwright-identity.json");
  writeFileSync(
    file,
    JSON.stringify({ ...version1, build: `${browser} ${statSync(browser).mtimeMs}`, identity }),
  );
  return {
    flags: await headlessFlags(chromium, browser, dir),
    stored: JSON.parse(readFileSync(file, "utf8")),
  };
}

test("a version 1 identity file is used as it is", async () => {
  const hints = { ...version1.identity.hints, fullVersion: "156.0.8078.159" };
  const { flags, stored } = await profileWith({ ...version1.identity, hints });
  expect(flags.args).toContain(`--user-agent=${version1.identity.userAgent}`);
  expect(stored.identity.hints).toEqual(hints);
});

test("the first version 1 files, which lack the full version, get it from the browser", async () => {
  const { flags, stored } = await profileWith(version1.identity);
  expect(stored).toMatchObject({
    version: 1,
    identity: { hints: { fullVersion: expect.stringMatching(/^\d+\./) } },
  });
  expect(flags.args).toContain(`--user-agent=${stored.identity.userAgent}`);
});
