import { expect, test } from "vitest";
import type { NetworkOptions } from "../../src/core/guard.js";
import { createGuard, guardForFetch } from "../../src/network/guard.js";
import { targetOf } from "../../src/network/policy/policy.js";
import { fakeInternet, PUBLIC } from "./support.js";

const { overrides } = fakeInternet({
  "site.example": ["198.18.0.7", "fdfe:dcba:9876::7"],
  "mixed.example": ["198.18.0.7", "10.0.0.1"],
  "router.lan": ["198.18.0.8"],
  "wiki.example": ["10.0.0.1"],
  "nat64.example": [PUBLIC, "64:ff9b:1::5db8:d70e", "fd00:64::5db8:d70e"],
});

/** The addresses that would be dialled. Nothing is. */
async function addressesFor(url: string, options: NetworkOptions = {}) {
  return (await createGuard(options, overrides).router.route(targetOf(url))).addresses;
}

test("a fake IP is refused with the setting that allows it", async () => {
  await expect(addressesFor("https://site.example")).rejects.toThrow(/fake-IP.*network\.allowFakeIp/);
  expect(await addressesFor("https://site.example", { allowFakeIp: true })).toEqual(["198.18.0.7"]);
  expect(await addressesFor("https://site.example", { allowPrivate: ["198.18.0.0/15"] })).toEqual([
    "198.18.0.7",
  ]);
});

test("an upstream proxy gets the name, with no setting", async () => {
  expect(await addressesFor("https://site.example", { proxy: { url: "http://127.0.0.1:1" } })).toEqual([]);
});

test.each(["198.18.0.7", "[::ffff:198.18.0.7]", "10.0.0.1", "localhost", "mixed.example", "router.lan"])(
  "%s stays refused",
  async (host) => {
    for (const options of [{ allowFakeIp: true }, { proxy: { url: "http://127.0.0.1:1" } }]) {
      await expect(addressesFor(`http://${host}/`, options)).rejects.toThrow("private address");
    }
  },
);

test("a fetch that begins at a fake IP counts as public, so it cannot be led to an allowed private host", async () => {
  const options = { allowFakeIp: true, allowPrivate: ["wiki.example"] };
  const guard = await guardForFetch(options, "https://site.example", undefined, overrides);
  await guard.check("https://site.example");
  await expect(guard.check("http://wiki.example")).rejects.toThrow("began at a public URL");
});

test("DNS64 with a private prefix does not make a public site private", async () => {
  expect(await addressesFor("https://nat64.example")).toEqual([PUBLIC]);
});
