import { type NetworkOptions, stealth } from "searchwright";
import { expect, it } from "vitest";
import { createGuard } from "../../src/network/guard.js";
import { NEVER, reply, sharedDriver, site } from "../support/driver-contract.js";

const { open } = sharedDriver(() => stealth());

/** Every name leads to the test's own server. */
const HOSTS = ["a.test", "A.test.", "x.a.test", "y.x.a.test", "xa.test", "b.test", "bücher.test"];
const ADDRESSES = ["127.0.0.1", "[::ffff:127.0.0.1]"];

/** The hosts whose scripts a page could run, and those that the page had to ask the guard about. */
async function scriptsUnder(rules: (port: number) => NetworkOptions) {
  const all = [...HOSTS, ...ADDRESSES];
  const { url, port } = await site({
    "/": (request, response) => {
      const scripts = all.map(
        (host, index) => `<script src="//${host}:${port}/s?via=http://b.test/&${index}"></script>`,
      );
      const own = `<script src="data:text/javascript,ran.push(-1)"></script>`;
      const page = `<script>ran = []</script>${scripts.join("")}${own}<script>document.title = ran</script>`;
      reply(200, { "content-type": "text/html; charset=utf-8" }, page)(request, response);
    },
    "/s": (request, response) => response.end(`ran.push(${request.url?.split("&")[1]})`),
  });
  const guard = createGuard({ ...rules(port), allowPrivate: true }, { resolve: async () => ["127.0.0.1"] });
  const asked = new Set<string>();
  const check = (address: string) => {
    asked.add(new URL(address).hostname);
    return guard.check(address);
  };
  const tab = await open({ ...guard, check });
  await tab.navigate(url, NEVER);
  const ran = /<title>(.*)<\/title>/.exec((await tab.read(NEVER)).html)?.[1] ?? "";
  await tab.close();
  return { ran: ran.split(",").map((index) => all[Number(index)] ?? "data:"), asked };
}

const ALL = ["*.test", "127.0.0.1"];

it.each<[string, (port: number) => NetworkOptions, string[]]>([
  ["a name", () => ({ allowHosts: ["a.test", "127.0.0.1"] }), ["a.test", "A.test."]],
  ["a wildcard", () => ({ allowHosts: ["*.a.test", "127.0.0.1"] }), ["x.a.test", "y.x.a.test"]],
  ["a port", (port) => ({ allowHosts: [`Bücher.test:${port}`, "b.test:1", "127.0.0.1"] }), ["bücher.test"]],
  ["a range", () => ({ allowHosts: ["b.test", "127.0.0.0/8"] }), ["b.test"]],
  ["a denied name", () => ({ allowHosts: ALL, denyHosts: ["a.test", "xa.test:1"] }), HOSTS.slice(2)],
  [
    "a denied wildcard",
    (port) => ({ allowHosts: ALL, denyHosts: ["*.a.test", `b.test:${port}`] }),
    ["a.test", "A.test.", "xa.test", "bücher.test"],
  ],
])("a page loads just what is allowed under %s", async (_name, rules, hosts) => {
  expect((await scriptsUnder(rules)).ran).toEqual([...hosts, ...ADDRESSES, "data:"]);
});

it("a page fails its requests to refused hosts without asking", async () => {
  const { asked } = await scriptsUnder(() => ({
    allowHosts: ["*.a.test", "127.0.0.1"],
    denyHosts: ["x.a.test"],
  }));
  expect([...asked].filter((host) => host.endsWith(".test"))).toEqual(["y.x.a.test"]);
});
