import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, type TestContext, test } from "vitest";
import { NO_TERMINAL } from "../support/cli.js";
import { skipBecause, standInAzure, start } from "./support.js";

const TOKEN = "0123456789abcdef-token";
const IMAGE = "registry.test/searchwright:1";
const AWKWARD = ` @"'\`a b\\n,=#%PATH% $HOME $(id) [x]; ü密🔑 `;

/** A subscription in which the app already runs. */
function deployed(context: TestContext, secrets = [{ name: "pwd-old", value: "old password" }]) {
  const azure = standInAzure(context);
  const app = {
    name: "searchwright",
    container: "searchwright",
    image: IMAGE,
    revision: 1,
    secrets: [{ name: "token", value: TOKEN }, ...secrets],
    env: [{ name: "SEARCHWRIGHT_TOKEN", secretRef: "token" }],
  };
  azure.change({ group: "agents", images: [IMAGE], app });
  return { ...azure, app };
}

describe("deploy.mjs", () => {
  test("a first run tests, makes the registry, builds and updates; the next keeps every secret", async (context) => {
    const azure = standInAzure(context);
    const first = await azure.deploy(["--location", "westeurope"]);
    expect(first).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^npm test\n.*searchwright\.apps\.test\/mcp/s),
    });
    const changes = azure
      .state()
      .calls.flatMap((call) => /^(group create|deployment|acr build)/.exec(call)?.[0] ?? []);
    expect(changes).toEqual(["group create", "deployment", "acr build", "deployment"]);
    const token = azure.state().running?.SEARCHWRIGHT_TOKEN ?? "";
    expect(token).toMatch(/^[\da-f]{64}$/);

    const stored = await azure.password(["set", "login.example.com"], `${AWKWARD}\n`);
    const again = await azure.deploy([], { SEARCHWRIGHT_TOKEN: "the-token-of-another-server" });
    const { app, images, running, calls } = azure.state();
    expect([stored.code, again.code]).toEqual([0, 0]);
    expect(new Set(images).size).toBe(2);
    expect(app?.image).toBe(images[1]);
    expect(running).toMatchObject({ SEARCHWRIGHT_TOKEN: token, "PWD_login.example.com": AWKWARD });
    expect(JSON.stringify([calls, first, stored, again])).not.toMatch(new RegExp(`${token}|密`));
    expect(azure.leftovers()).toEqual([]);
  });

  test("--skip-build keeps the image, variables and references to Key Vault", async (context) => {
    const azure = deployed(context);
    const vault = { name: "proxy", keyVaultUrl: "https://vault.test/secrets/proxy", identity: "puller" };
    const [secrets, env] = [[...azure.app.secrets, vault], [{ name: "MAX_SESSIONS", value: "9" }]];
    azure.change({ app: { ...azure.app, secrets, env } });
    expect((await azure.deploy(["--skip-build"])).code).toBe(0);
    expect(azure.state()).toMatchObject({ app: { image: IMAGE, secrets }, running: { MAX_SESSIONS: "9" } });
  });

  test("a secret that is stored during the build is kept", async (context) => {
    const azure = deployed(context);
    const late = { name: "pwd-late", value: "late password" };
    azure.change({ storedDuringBuild: [late] });
    expect((await azure.deploy()).code).toBe(0);
    expect(azure.state().app?.secrets).toEqual([...azure.app.secrets, late]);
  });

  test("--new-token reaches the running server, even with no new revision", async (context) => {
    const azure = deployed(context);
    await azure.deploy(["--skip-build"]);
    await azure.deploy(["--skip-build", "--new-token"], { MCP_BEARER_TOKEN: "a-new-token-of-my-own" });
    expect(azure.state().running?.SEARCHWRIGHT_TOKEN).toBe("a-new-token-of-my-own");
  });

  test("where the registry may not build, it gives the commands, and --image runs their result", async (context) => {
    const azure = standInAzure(context);
    azure.change({ group: "agents", failing: "acr build" });
    const image = /docker push (\S+)/.exec((await azure.deploy()).stderr)?.[1] ?? "";
    azure.change({ images: [image] });
    expect((await azure.deploy(["--image", image])).code).toBe(0);
    expect(azure.state().app).toMatchObject({ image, profile: "Consumption" });
  });

  test("a first run whose build failed can be run again", async (context) => {
    const azure = standInAzure(context);
    azure.change({ group: "agents", failing: "acr build" });
    expect((await azure.deploy([], { SEARCHWRIGHT_TOKEN: TOKEN })).code).toBe(1);
    azure.change({ failing: undefined });
    await azure.deploy(["--skip-build"]);
    expect(azure.state().running?.SEARCHWRIGHT_PORT).toBe("80");
    await azure.deploy();
    expect(azure.state().running).toMatchObject({ SEARCHWRIGHT_PORT: "8765", SEARCHWRIGHT_TOKEN: TOKEN });
  });

  test.for([
    ["the group cannot be read", { failing: "group exists" }, /az group exists. failed/],
    ["the app cannot be read", { failing: "containerapp list" }, /az containerapp list. failed/],
    ["the build fails", { failing: "acr build" }, /az acr build. failed/],
    ["the deployment fails", { failing: "deployment group create" }, /group create. failed/],
    ["the secrets cannot be read", { failing: "rest" }, /would have dropped/],
    ["the secrets come back empty", { secretsAnswer: '{"value":[]}' }, /no value for token, pwd-old/],
    [
      "a secret has no value",
      { secretsAnswer: '{"value":[{"name":"token","value":"t"},{"name":"pwd-old"}]}' },
      /for pwd-old/,
    ],
    ["the secrets are garbled", { secretsAnswer: '{"value":[old password' }, /is not JSON\.\n$/],
  ] as const)("nothing changes when %s", async ([, trouble, message], context) => {
    const azure = deployed(context);
    azure.change(trouble);
    expect(await azure.deploy()).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
    expect(azure.state().app).toEqual(azure.app);
    expect(azure.leftovers()).toEqual([]);
  });

  test.for([
    [["-l", "westeurope"], { NPM_STATUS: "1" }, 1, /npm test. failed/],
    [["-l", "westeurope"], { SEARCHWRIGHT_TOKEN: "short" }, 1, /16 or more/],
    [[], {}, 2, /no resource group agents.*--location/],
    [["--name", "Bad--name"], {}, 2, /--name must/],
    [["-g", "a&b"], {}, 2, /--resource-group needs/],
    [["--skip-test"], {}, 2, /Unknown option/],
  ] as const)("%j with %j makes nothing", async ([args, env, code, message], context) => {
    const azure = standInAzure(context);
    expect(await azure.deploy([...args], env)).toMatchObject({
      code,
      stderr: expect.stringMatching(message),
    });
    expect(azure.state().group).toBeUndefined();
  });

  test("another program's app is left alone", async (context) => {
    const azure = deployed(context);
    azure.change({ app: { ...azure.app, container: "shop" } });
    expect(await azure.deploy()).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("another --name"),
    });
  });

  test("a missing az is named", async (context) => {
    const azure = standInAzure(context);
    rmSync(join(azure.bin, "az"));
    expect((await azure.deploy()).stderr).toBe("error: az is not installed, or not on PATH.\n");
  });
});

describe("password.mjs", () => {
  test("stores, replaces, lists and removes, and the server sees each change", async (context) => {
    const azure = deployed(context, []);
    const long = `${"sign-in.".repeat(20)}example.com`;
    for (const host of ["a-b.com", "a.b.com", "Bücher.example.", long]) {
      await azure.password(["set", host], `for ${host}\r\n`);
    }
    await azure.password(["set", "A.B.com"], "pa$$word $(SEARCHWRIGHT_TOKEN) $");
    const kept = {
      SEARCHWRIGHT_TOKEN: TOKEN,
      "PWD_xn--bcher-kva.example": "for Bücher.example.",
      [`PWD_${long}`]: `for ${long}`,
      "PWD_a.b.com": "pa$$word $(SEARCHWRIGHT_TOKEN) $",
    };
    expect(azure.state().running).toEqual({ ...kept, "PWD_a-b.com": "for a-b.com" });

    expect((await azure.password(["remove", "a-b.com"])).code).toBe(0);
    expect(azure.state().running).toEqual(kept);
    expect(JSON.stringify(azure.state())).not.toContain("for a-b.com");
    expect((await azure.password(["list"])).stdout).toBe(`a.b.com\nxn--bcher-kva.example\n${long}\n`);
  });

  test("a removal that failed halfway can be finished", async (context) => {
    const azure = deployed(context);
    await azure.password(["set", "example.com"], "hunter22");
    azure.change({ failing: "containerapp secret remove" });
    expect((await azure.password(["remove", "example.com"])).code).toBe(1);
    azure.change({ failing: undefined });
    expect((await azure.password(["remove", "example.com"])).code).toBe(0);
    expect(azure.state().app?.secrets).toEqual(azure.app.secrets);
  });

  test.for([
    [["set", "example.com"], "1234🔑", 1, /6 to 256/],
    [["set", "example.com"], "hunter22\nhunter23", 1, /one line/],
    [["set", "example.com"], "keyvaultref:hunter22", 1, /Key Vault/],
    [["set", "example.com", "hunter22"], "", 2, /never an argument/],
    [["set", "https://example.com"], "hunter22", 2, /must be a hostname/],
    [["set", "example.com:8443"], "hunter22", 2, /must be a hostname/],
    [["set", "example.com", "-n", "other"], "hunter22", 1, /no app other/],
    [["remove", "example.com"], "", 1, /No password is stored/],
  ] as const)("refuses %j given %j", async ([args, input, code, message], context) => {
    const azure = deployed(context);
    const result = await azure.password([...args], input);
    expect(result).toMatchObject({ code, stderr: expect.stringMatching(message) });
    expect(result.stderr).not.toContain("hunter");
    expect(azure.state().app).toEqual(azure.app);
  });

  test("being stopped leaves no file with the password", async (context) => {
    const azure = deployed(context);
    const stopping = '[ "$2" = secret ] && kill "$PPID" && exit 1\nexec "$NODE" "$STAND_IN" "$@"';
    writeFileSync(join(azure.bin, "az"), `#!/bin/sh\n${stopping}\n`);
    expect((await azure.password(["set", "example.com"], "hunter22")).code).not.toBeNull();
    expect(azure.leftovers()).toEqual([]);
  });

  test.for([
    ["hunter22\r", "hunter22", /Stored/],
    ["hunter23\r", undefined, /differ/],
    ["\x03", undefined, /Cancelled/],
  ] as const)(
    "on a terminal it echoes nothing, and asks again: %j",
    async ([second, stored, message], context) => {
      if (NO_TERMINAL) skipBecause(context, NO_TERMINAL);
      const azure = deployed(context);
      const words = azure.command("password.mjs", ["set", "example.com"]);
      const line = `PATH="$ONLY_PATH" ${words.map((_, index) => `"$WORD${index}"`).join(" ")}`;
      const variables = Object.fromEntries(words.map((word, index) => [`WORD${index}`, word]));
      const env = { ...azure.env, ...variables, ONLY_PATH: azure.bin, PATH: process.env.PATH };
      const { child, until, done } = start(["script", "-qec", line, "/dev/null"], { env });
      await until(/Password for example\.com: /);
      child.stdin.write("hunter2x\x7f2\r");
      await until(/Once more: /);
      child.stdin.write(second);
      const { stdout } = await done;
      expect(stdout).toMatch(message);
      expect(stdout).not.toContain("hunter");
      expect(azure.state().running?.["PWD_example.com"]).toBe(stored);
    },
  );
});
