import { chmodSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startCli, tempFile } from "../support/cli.js";
import { connect } from "../tools/support.js";
import { PASSWORD, refIn, useSite } from "./support.js";

const received: Record<string, string>[] = [];
const site = useSite({
  "/login": `<title>Sign in</title><form method="post" action="/home">
    <label>User <input name="user"></label><label>Password <input name="password" type="password"></label>
    <button>Sign in</button></form>`,
  "/home": (_, response, body) => {
    const form = Object.fromEntries(new URLSearchParams(body));
    received.push(form);
    response.end(`<title>Home</title><h1>Hello ${form.user}</h1>
      <label>Name <input id="who"></label><label><input id="gift" type="checkbox"> Gift</label>
      <label>Size <select id="size"><option value="s">Small<option value="l">Large</select></label>
      <button onmouseover="out.textContent = 'Ships today'" onclick="order()">Order</button>
      <a href="/help" target="_blank">Help</a><p id="out"></p>
      <script>
        var password = ${JSON.stringify(form.password)};
        console.log("signed in with", password);
        async function order() {
          if (!confirm("Sure?")) return;
          const body = JSON.stringify({ who: who.value, gift: gift.checked, size: size.value, password });
          await fetch("/api/orders?key=" + encodeURIComponent(password), { method: "POST", body });
          out.textContent = "Ordered with " + password;
        }
      </script>`);
  },
  "/api/orders": (_, response, body) => {
    received.push(JSON.parse(body));
    response.writeHead(201).end(JSON.stringify({ echo: body, basic: btoa(`ada:${PASSWORD}`) }));
  },
  "/help": "<title>Help</title><p>Ask us</p>",
});

const TOKEN = "a-token-for-this-test";

async function serve(flags: string[], env: Record<string, string>) {
  const config = { network: site.network, drivers: [{ name: "stealth", args: site.args }] };
  const server = startCli(
    ["serve", "--port", "0", "--config", tempFile("config.json", JSON.stringify(config)), ...flags],
    { env: { MCP_BEARER_TOKEN: TOKEN, ...env } },
  );
  const [url] = await server.until(/http:\/\/127\.0\.0\.1:\d+/);
  const used = new Set<string>();
  const texts: string[] = [];
  /** Connects anew, as Azure AI Foundry does. */
  const raw = async (name: string, args: Record<string, unknown>) => {
    const caller = await connect("v1", { url, token: TOKEN });
    const result = await caller.raw(name, args);
    await caller.client.close();
    expect(result.isError ?? false).toBe(false);
    used.add(name);
    texts.push(result.content[0]?.text ?? "");
    return { ...result, text: result.content[0]?.text ?? "" };
  };
  return { server, url, used, texts, raw };
}

test("a client that connects anew for every call signs in and works a site with all 20 tools", async () => {
  const { server, url, used, texts, raw } = await serve(["--tools", "browser,search"], {
    "PWD_127.0.0.1": PASSWORD,
    "PWD_short.example": "tiny5",
  });
  const { sessionId } = JSON.parse((await raw("browser_start_session", {})).text);
  const text = async (tool: string, args = {}) => (await raw(`browser_${tool}`, { sessionId, ...args })).text;
  const json = async (tool: string, args = {}) => JSON.parse(await text(tool, args));

  expect(await json("navigate", { url: `${site.https}/login` })).toMatchObject({
    title: "Sign in",
    status: 200,
  });
  await json("type", { ref: refIn(await text("snapshot"), "User"), text: "ada", element: "the user field" });
  expect(await json("login")).toMatchObject({ filled: true });
  expect(await text("snapshot")).toMatch(/"Password" \[type=password\] \[ref=e\d+\]: \(filled\)/);
  expect(await json("press_key", { key: "Enter" })).toMatchObject({ title: "Home" });
  expect(received[0]).toEqual({ user: "ada", password: PASSWORD });

  const home = await text("snapshot");
  const fields = [
    { name: "Name", type: "textbox", target: refIn(home, "Name"), value: "Ada" },
    { name: "Gift", type: "checkbox", ref: refIn(home, "Gift"), value: true },
  ];
  await json("fill_form", { fields });
  await json("select_option", { target: refIn(home, "Size"), values: "Large" });
  await json("hover", { ref: refIn(home, "Order") });
  expect(await text("find", { text: "SHIPS" })).toContain("- text: Ships today");
  expect((await json("click", { ref: refIn(home, "Order") })).dialog).toEqual({
    type: "confirm",
    message: "Sure?",
  });
  await json("handle_dialog", { accept: "true" });
  expect(await json("wait_for", { text: "Ordered with", time: 30 })).toMatchObject({ title: "Home" });
  expect(received[1]).toEqual({ who: "Ada", gift: true, size: "l", password: PASSWORD });
  expect(await text("snapshot")).toContain("Ordered with [REDACTED]");

  expect((await json("click", { ref: refIn(home, "Help") })).newTabs).toMatchObject([{ index: 1 }]);
  expect(await json("tabs", { action: "select", index: 1 })).toMatchObject({ title: "Help" });
  await json("navigate", { url: `${site.https}/login` });
  expect(await json("navigate_back")).toMatchObject({ title: "Help" });
  expect((await json("tabs", { action: "close" })).tabs).toMatchObject([{ title: "Home", active: true }]);

  expect(await json("network_requests", { action: "list", urlPattern: "*/api/*" })).toEqual([
    {
      url: `${site.https}/api/orders?key=[REDACTED]`,
      method: "POST",
      requestBody: '{"who":"Ada","gift":true,"size":"l","password":"[REDACTED]"}',
      status: 201,
      responseBody: expect.stringMatching(/^\{"echo":.*\[REDACTED\].*"basic":"YWRhO\[REDACTED\]"\}$/),
    },
  ]);
  await json("network_requests", { action: "clear" });
  expect(await json("network_requests")).toEqual([]);
  expect(await json("console_messages")).toEqual([{ level: "info", text: "signed in with [REDACTED]" }]);
  expect((await json("evaluate", { function: "() => password" })).result).toBe("[REDACTED]");
  expect(await json("evaluate", { function: "() => { throw new Error(password) }" })).toEqual({
    error: "The script threw Error: [REDACTED]",
  });
  expect((await raw("browser_screenshot", { sessionId })).content).toContainEqual(
    expect.objectContaining({ type: "image", mimeType: "image/png", data: expect.stringMatching(/^iVBOR/) }),
  );
  await json("close");
  expect((await json("snapshot")).error).toContain("browser_start_session");

  const { tools } = await (await connect("v2", { url, token: TOKEN })).client.listTools();
  const names = tools.map(({ name }) => name).filter((name) => name.startsWith("browser_"));
  expect([names.length, [...used].sort()]).toEqual([20, names.sort()]);

  const leaky = site.add(`<p>The key is ${PASSWORD.replaceAll("&", "&amp;").replace("<", "&lt;")}.</p>`);
  expect((await raw("fetch", { url: leaky })).text).toContain("The key is [REDACTED].");

  server.child.kill();
  const { stdout, stderr } = await server.done;
  expect(stderr).toMatch(/short\.example.*under 6 characters/);
  expect([...texts, stdout, stderr].join("\n")).not.toMatch(/cr(#|%23)t|tiny5/);
});

test("bad arguments and refusals are answers, and never set isError", async () => {
  const secrets = tempFile("secrets", `PWD_127.0.0.1='${PASSWORD}'`);
  const { url, raw } = await serve(["--tools", "browser", "--no-evaluate", "--secrets-file", secrets], {
    MAX_SESSIONS: "1",
  });
  const error = async (name: string, args: Record<string, unknown>) => {
    const answer = JSON.parse((await raw(name, args)).text);
    expect(Object.keys(answer)).toEqual(["error"]);
    return answer.error;
  };
  const { sessionId } = JSON.parse((await raw("browser_start_session", { unknown: 1 })).text);
  const { tools } = await (await connect("v2", { url, token: TOKEN })).client.listTools();
  for (const { name } of tools.slice(1)) expect(await error(name, {})).toContain("browser_start_session");

  expect(await error("browser_start_session", {})).toMatch(/limit of 1 .*browser_close/);
  expect(await error("browser_snapshot", { sessionId: "nope" })).toContain("browser_start_session");
  expect(await error("browser_navigate", { sessionId, url: { a: 1 } })).toContain("url must be a string");
  expect(await error("browser_click", { sessionId, ref: "body" })).toContain("new snapshot");
  expect(await error("browser_fill_form", { sessionId, fields: [3] })).toContain("fields[0]");
  expect(await error("browser_find", { sessionId, regex: "(" })).toContain("regular expression");
  expect(await error("browser_tabs", { sessionId, action: "select", index: 4 })).toContain("no tab 4");
  expect(await error("browser_press_key", { sessionId, key: "Nope" })).toContain("Unknown key");
  expect(await error("browser_wait_for", { sessionId })).toContain("what to wait for");
  expect(await error("browser_evaluate", { sessionId, function: "() => 1" })).toContain("turned off");
  await raw("browser_navigate", { sessionId, url: `${site.https}/login` });
  expect((await raw("browser_login", { sessionId })).text).toContain('"filled":true');
});

test("the configured browser is started without the passwords in its environment", async ({ skip }) => {
  if (process.platform === "win32") skip("needs a shell script for a browser");
  const browser = tempFile("browser", '#!/bin/sh\nenv > "$0.env"\nexit 1\n');
  chmodSync(browser, 0o755);
  const { call } = await connect("v2", {
    args: ["--tools", "browser", "--executable-path", browser],
    env: { PWD_localhost: "not for the browser", OTHER: "passed on" },
  });
  expect((await call("browser_start_session")).error).toContain("did not start");
  const environment = readFileSync(`${browser}.env`, "utf8");
  expect([environment.includes("passed on"), environment.includes("not for the browser")]).toEqual([
    true,
    false,
  ]);
});

test("the named browser is used though the config lists no stealth driver", async () => {
  const config = tempFile("config.json", '{ "drivers": ["http"] }');
  const { call } = await connect("v2", {
    args: ["--tools", "browser", "--config", config, "--executable-path", `${config}-none`],
  });
  expect((await call("browser_start_session")).error).toContain("is not a program");
});
