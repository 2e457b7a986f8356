import { expect, test } from "vitest";
import { failure } from "../support/resources.js";
import { crossSite, PASSWORD, refOf, resultOf, useSessions, useSite } from "./support.js";

const site = useSite();
const BARRED = "|of a subdomain|";
const web = useSessions(site, { secrets: { "127.0.0.1": PASSWORD, "www.localhost": BARRED } });
const FIELD = `<input type="password" aria-label="Password">`;
const FILLED = "[...document.querySelectorAll('input')].map((input) => input.value.length)";

test.each([
  ["is not https", FIELD, () => site.http, /not https/],
  [
    "has another hostname",
    FIELD,
    () => crossSite(site.https),
    /no password is stored for the hostname localhost/,
  ],
  ["has two password fields", FIELD + FIELD, () => site.https, /shows 2 password fields/],
  ["has its field in a frame", `<iframe srcdoc='${FIELD}'></iframe>`, () => site.https, /no password field/],
  [
    "unmasks the field on focus",
    `<input type="password" onfocus="this.type = 'text'">`,
    () => site.https,
    /no password field/,
  ],
  [
    "adds a field on focus",
    `<input type="password" onfocus="this.after(this.cloneNode())">`,
    () => site.https,
    /2 password/,
  ],
])("login refuses a page that %s", async (_, html, origin, reason) => {
  const session = await web.open(html, origin());
  expect((await failure(session.login())).message).toMatch(reason);
  expect(await resultOf(session, `${FILLED}.some(Boolean)`)).toBe(false);
});

test("login fills the one visible field and nothing else, wherever the focus goes", async () => {
  const session = await web.open(
    `<input id="user"><input type="password" hidden><input type="password" onfocus="user.focus()" oninput="document.title = 'told'">`,
    site.https,
  );
  expect((await session.login()).title).toBe("told");
  expect(await resultOf(session, FILLED)).toEqual([0, 0, PASSWORD.length]);
});

test("no password field's value is in a snapshot, stored or not, even once it is unmasked", async () => {
  const session = await web.open(`<input type="password" id="a" aria-label="Own" value="unstored-1">
    <button aria-labelledby="a" onclick="a.type = 'text'">Show</button>
    <label>Pin <input style="-webkit-text-security: disc" value="unstored-2"></label>
    <iframe srcdoc="<input type=password value=unstored-3>"></iframe>`);
  await session.click(await refOf(session, "Show"));
  const { content } = await session.snapshot();
  expect(content).not.toContain("unstored");
  expect(content.match(/\(filled\)/g)).toHaveLength(3);
  expect((await session.find("unstored")).total).toBe(0);
});

test("a stored password is redacted before any cut, and cannot be searched for", async () => {
  const session = await web.open(`${FIELD}<p id="out"></p>`, site.https);
  await session.login();
  const results: unknown[] = [
    await session.evaluate(`async () => {
      const { value } = document.querySelector("input");
      const across = (limit) => "x".repeat(limit - 8) + value;
      document.title = across(300);
      out.textContent = across(20_000 - 70);
      console.log(across(2000));
      await fetch("/none", { method: "POST", body: across(10_000) });
      history.pushState(null, "", "?" + new URLSearchParams({ value }) + "#" + value);
      return { [value]: [value] };
    }`),
    await session.snapshot(),
    await session.consoleMessages(),
    await session.networkRequests(),
    await session.evaluate(`alert("x".repeat(1992) + document.querySelector("input").value)`),
  ];
  for (const result of results) expect(JSON.stringify(result)).toContain("[REDACTED]");
  expect(JSON.stringify(results)).not.toMatch(/s3\W/);
  await session.handleDialog(true);
  expect((await session.find(PASSWORD.slice(0, 5))).total).toBe(0);
  expect(await failure(session.waitFor({ text: PASSWORD.slice(0, 5), timeMs: 0 }))).toMatchObject({
    code: "timeout",
  });
});

test("a stored password is redacted where a site gives no charset, or the wrong one", async () => {
  const echo = (type: string, encoding: BufferEncoding) =>
    site.add((_, response) => response.writeHead(200, { "content-type": type }).end(PASSWORD, encoding));
  const urls = [echo("text/plain", "utf8"), echo("application/json", "latin1"), echo("font/ttf", "latin1")];
  const session = await web.open("<p>Home</p>");
  await session.evaluate(
    `async () => { for (const url of ${JSON.stringify(urls)}) await (await fetch(url)).text(); }`,
  );
  const bodies = (await session.networkRequests()).map(({ responseBody }) => responseBody);
  expect(bodies).toEqual(urls.map(() => "[REDACTED]"));
  await session.navigate(echo("text/plain; charset=windows-1252", "utf8"));
  expect((await session.snapshot()).content).toBe("- text: [REDACTED]");
});

test("a password keeps the bars at its ends in a table, and so is redacted", async () => {
  const session = await web.open(`<p>${BARRED}</p><table><tr><td><td>${BARRED}<td>b<td></table>`);
  expect((await session.snapshot()).content).toBe("- text: [REDACTED]\n- text: [REDACTED] | b");
});
