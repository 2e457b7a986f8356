import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { check } from "../../src/core/util/check.js";
import { networkSchema } from "../../src/network/options.js";
import { isPublicAddress, normalizeHost } from "../../src/network/policy/address.js";
import { parseBypass, parsePattern } from "../../src/network/policy/patterns.js";
import { Policy, type PolicyRules, targetOf } from "../../src/network/policy/policy.js";

const words = (text: string) => text.trim().split(/\s+/);

/** "ok", or the message of the refusal. Nothing here does any I/O. */
function verdict(rules: PolicyRules, url: string, addresses?: string[]) {
  try {
    const policy = new Policy(rules);
    policy.screen(targetOf(url));
    if (addresses) policy.select(targetOf(url), addresses);
    return "ok";
  } catch (error) {
    expect(error).toMatchObject({ code: "address_refused" });
    return (error as Error).message;
  }
}

describe("addresses", () => {
  test.each(
    words(`0.0.0.0 0 10.255.255.255 100.64.0.0 100.127.255.255 127.9.9.9 169.254.1.1 172.16.0.0 172.31.255.255
      192.0.0.8 192.0.2.1 192.168.1.1 198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.1 255.255.255.255
      127.1 0x7f.1 0177.0.0.1 2130706433 0x7f000001 127.0.0.1. 127.0.0.1.. １２７。０。０。１ %31%32%37.0.0.1
      [::] [::1] [::ffff:10.0.0.1] [::ffff:7f00:1] [::10.0.0.1] [::ffff:0:10.0.0.1] [64:ff9b::10.0.0.1]
      [64:ff9b:1::1] [2002:c0a8:101::1] [2001::1] [2001:db8::1] [100::1] [fc00::1] [FD12::1] [fe80::1]
      [fec0::1] [ff02::1] localhost LOCALHOST. app.localhost ⓛocalhost user@localhost`),
  )("%s is private", (host) => {
    expect(verdict({}, `http://${host}/`)).toContain("network.allowPrivate");
    expect(verdict({ allowPrivate: true }, `http://${host}/`)).toBe("ok");
  });

  test.each(
    words(`9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 192.169.0.0 198.20.0.0
      223.255.255.255 [2606:4700::1] [2001:4860::1] [::ffff:11.0.0.1] [64:ff9b::11.0.0.1] [2002:b00:1::]
      localhost.example.com notlocalhost`),
  )("%s is not", (host) => expect(verdict({}, `http://${host}/`)).toBe("ok"));

  test("every spelling of an IPv4 address is judged alike", () => {
    const property = fc.property(fc.ipV4(), (ip) => {
      const number = ip.split(".").reduce((sum, part) => sum * 256 + Number(part), 0);
      const hex = number.toString(16).padStart(8, "0");
      const spellings = [`${number}`, `0x${hex}`, `0${number.toString(8)}`, `${ip}.`, `[::ffff:${ip}]`];
      for (const spelling of spellings) expect(normalizeHost(spelling)).toBe(ip);
      for (const wrapper of [`64:ff9b::${ip}`, `2002:${hex.slice(0, 4)}:${hex.slice(4)}::1`]) {
        expect(isPublicAddress(normalizeHost(wrapper) ?? "")).toBe(isPublicAddress(ip));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test("any text is read without a throw, and normalising twice changes nothing", () => {
    const texts = fc.oneof(
      fc.string({ unit: "binary" }),
      fc.string(),
      fc.ipV6(),
      fc.ipV4Extended(),
      fc.domain(),
    );
    const property = fc.property(texts, (text) => {
      parsePattern(text)?.("::1", 80);
      parsePattern(`${text}/8`)?.("::1", 80);
      const host = normalizeHost(text);
      if (host !== undefined) expect(normalizeHost(host)).toBe(host);
    });
    fc.assert(property, { seed: 2, numRuns: 2000 });
  });

  test.each(["file:///x", "ftp://example.com/", "data:text/html,x", "chrome://version", "ws://example.com/"])(
    "%s is not a web URL",
    (url) => expect(verdict({ allowPrivate: true }, url)).toContain("only http and https"),
  );
});

describe("patterns", () => {
  test.each([
    ["Example.COM.", "example.com:8080", "www.example.com"],
    ["example.com:80", "example.com", "example.com:81"],
    ["*.example.com", "a.b.example.com.", "example.com"],
    ["*.example.com:81", "a.example.com:81", "badexample.com:81"],
    ["bücher.example", "xn--bcher-kva.example", "bucher.example"],
    ["[::1]:8080", "[0::1]:8080", "[::1]"],
    ["::1", "[::1]:9", "[::2]"],
    ["10.1.0.0/16", "[::ffff:10.1.2.3]", "10.2.0.0"],
    ["::ffff:10.0.0.0/104", "10.9.9.9", "11.0.0.0"],
    ["fd00::/8", "[fdff::1]", "[fc00::1]"],
    ["::/0", "[2606::1]", "11.0.0.0"],
  ])("%s means %s and not %s", (pattern, inside, outside) => {
    const on = (rules: PolicyRules) => [inside, outside].map((host) => verdict(rules, `http://${host}/`));
    expect(on({ allowPrivate: true, allowHosts: [pattern] })).toEqual([
      "ok",
      expect.stringContaining("allowHosts"),
    ]);
    expect(on({ allowPrivate: true, denyHosts: [pattern] })).toEqual([
      expect.stringContaining("denyHosts"),
      "ok",
    ]);
  });

  test.each([
    "",
    "*",
    "http://a.com",
    "a.com/x",
    "a.com:0",
    "a.com:70000",
    "a b",
    "a.*.com",
    ".a.com",
    "10.0.0.0/33",
  ])("%j is rejected by name", (pattern) => {
    for (const list of ["allowPrivate", "allowHosts", "denyHosts"]) {
      expect(() => check(networkSchema, { [list]: ["a.com", pattern] }, "network")).toThrow(
        `${list}[1] must be`,
      );
    }
  });

  test.each([
    "socks5://me:secret@proxy:1",
    "http://me:1/secret@proxy",
    "http://me:sec ret#@proxy",
    "ftp://secret@p",
  ])("the proxy %s is rejected without its password", (url) => {
    const parse = () => check(networkSchema, { proxy: { url } }, "network");
    expect(parse).toThrow("proxy.url must be");
    expect(parse).not.toThrow(/sec/);
  });

  test("bypass is written as NO_PROXY is", () => {
    const matches = parseBypass("corp.example, .lab.example,*.dev.example wiki:8080,10.0.0.0/8,::1,<local>,");
    const hosts = words("corp.example a.corp.example a.lab.example a.dev.example 10.1.1.1 ::1");
    expect(hosts.filter((host) => !matches(host, 80))).toEqual([]);
    expect([matches("wiki", 8080), matches("wiki", 80), matches("notcorp.example", 80)]).toEqual([
      true,
      false,
      false,
    ]);
    expect([parseBypass(["*"])("a", 1), parseBypass("")("a", 1)]).toEqual([true, false]);
  });
});

describe("rules", () => {
  test("allowPrivate names a host or the address that it leads to", () => {
    const url = "http://wiki.corp:81/";
    expect(verdict({}, url, ["10.0.0.5"])).toContain('add "wiki.corp:81" to network.allowPrivate');
    for (const pattern of ["wiki.corp", "wiki.corp:81", "*.corp", "10.0.0.0/8", "10.0.0.5:81"]) {
      expect(verdict({ allowPrivate: [pattern] }, url, ["10.0.0.5"])).toBe("ok");
    }
    expect(verdict({ allowPrivate: ["wiki.corp:82"] }, url, ["10.0.0.5"])).not.toBe("ok");
  });

  test("only the allowed addresses of a private name are dialled", () => {
    const policy = new Policy({ allowPrivate: ["127.0.0.1"] });
    expect(policy.select(targetOf("http://localhost/"), ["127.0.0.1", "::1"])).toEqual(["127.0.0.1"]);
  });

  test("one private address among public ones refuses the name", () => {
    expect(verdict({}, "http://a.example/", ["11.0.0.1", "10.0.0.1"])).toContain("10.0.0.1");
  });

  test("allowHosts admits nothing private, and an empty list nothing at all", () => {
    expect(verdict({ allowHosts: ["127.0.0.1"] }, "http://127.0.0.1/")).toContain("allowPrivate");
    expect(verdict({ allowHosts: [] }, "http://example.com/")).toContain("allowHosts");
  });

  test("denyHosts wins, and covers the addresses behind a name", () => {
    const rules = { allowPrivate: true, allowHosts: ["a.example"], denyHosts: ["11.0.0.0/8"] };
    expect(verdict(rules, "http://a.example/", ["11.0.0.1"])).toContain("denyHosts");
    expect(verdict(rules, "http://a.example/", ["64:ff9b::b00:1"])).toContain("denyHosts");
  });
});
