import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { onlyOnLinux } from "../browser/support.js";
import { PASSWORD_PROMPT } from "../support/broken-pages.js";
import { failure } from "../support/resources.js";
import { useSessions, useSite } from "./support.js";

const site = useSite();
const shared = useSessions(site);

test("a request that asks for a password gets its 401", async () => {
  const path = site.add(PASSWORD_PROMPT);
  const session = await shared.open(`<script>const x = new XMLHttpRequest(); x.open("GET", "${path}", false);
    x.send(); document.write("Status " + x.status)</script>`);
  expect((await session.snapshot()).content).toContain("Status 401");
  expect(await session.navigate(path)).toMatchObject({ status: 401 });
});

test("a frozen browser is replaced after one timed-out call", async (context) => {
  onlyOnLinux(context);
  const session = await shared.open("<p>Before</p>");
  process.kill(ownBrowser(), "SIGSTOP");
  expect(await failure(session.snapshot({ timeoutMs: 300 }))).toMatchObject({ code: "timeout" });
  expect(await failure(session.snapshot())).toMatchObject({ code: "browser_unavailable" });
  expect((await (await shared.open("<p>After</p>")).snapshot()).content).toContain("After");
});

/** The child of this process that has the flag for this file's certificate. */
function ownBrowser() {
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").trim().split(" ");
  const pid = children.find((child) =>
    readFileSync(`/proc/${child}/cmdline`, "utf8").includes(site.args.join()),
  );
  if (!pid) throw new Error("This test has started no browser.");
  return Number(pid);
}
