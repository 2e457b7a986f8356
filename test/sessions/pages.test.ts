import { expect, test } from "vitest";
import { failure } from "../support/resources.js";
import { crossSite, refIn, refOf, resultOf, useSessions, useSite } from "./support.js";

const site = useSite();
const web = useSessions(site);

test("a snapshot lists controls by role and name between the visible text, through frames and shadow roots", async () => {
  const inner = site.add(`<button onclick="this.textContent = 'Paid'">Pay</button>`);
  const session = await web.open(`<title>Shop</title><h1>The <a href="/">shop</a></h1>
    <p>Plain <b>bo</b>ld<br>text</p><p hidden>Gone</p><p style="visibility:hidden">Unseen</p>
    <table><tr><th>Item<th>Price<tr><td>Tea<td>3</table>
    <form><label for="a">Email</label><input id="a" name="childNodes" value="a@b.c"><input type="hidden" name="matches"></form>
    <input placeholder="Search" type="search" disabled>
    <label><input type="checkbox" checked style="opacity:0"> Agree</label>
    <select aria-label="Size"><option>S<option selected>L</select>
    <details><summary>More</summary>Folded</details>
    <div style="cursor:pointer"><span>Card</span></div><button><img alt="Close" width=9 height=9></button>
    <div><template shadowrootmode="open"><button><slot></slot></button></template>Slotted</div>
    <div contenteditable aria-label="Note">Dear</div>
    <iframe title="Checkout" src="${crossSite(inner)}"></iframe><iframe srcdoc="<p>Inline</p>"></iframe>`);
  const { content, title } = await session.snapshot();
  expect(title).toBe("Shop");
  expect(content.split("\n")).toEqual([
    '- heading "The shop"',
    '- link "shop" [ref=e1]',
    "- text: Plain bold text",
    "- text: Item | Price",
    "- text: Tea | 3",
    '- textbox "Email" [ref=e2]: a@b.c',
    '- searchbox "Search" [disabled] [ref=e3]',
    '- checkbox "Agree" [checked] [ref=e4]',
    '- combobox "Size" [ref=e5]: L',
    '  - options: "S", "L"',
    '- button "More" [ref=e6]',
    '- clickable "Card" [ref=e7]',
    '- button "Close" [ref=e8]',
    '- button "Slotted" [ref=e9]',
    '- textbox "Note" [ref=e10]',
    "- text: Dear",
    '- iframe "Checkout"',
    '  - button "Pay" [ref=e11]',
    "- iframe",
    "  - text: Inline",
  ]);
  await session.click("e11");
  await session.fillForm([
    { ref: "e4", value: false },
    { ref: "e5", value: "S" },
    { ref: "e10", value: "Hi" },
  ]);
  const after = (await session.snapshot()).content;
  for (const line of ['"Paid" [ref=e11]', '"Agree" [ref=e4]', "[ref=e5]: S", "text: Hi"])
    expect(after).toContain(line);
  expect((await session.evaluate("(element) => element.textContent", { ref: "e11" })).result).toBe("Paid");
});

test("a long page comes in bounded parts, and find sees all of it", async () => {
  const rows = Array.from({ length: 3000 }, (_, index) => `<p><a href="/${index}">Row ${index}</a>`).join("");
  const session = await web.open(`${rows}<p>${"a".repeat(50_000)}! needle</p><button>Say "end"</button>`);
  const parts: string[] = [];
  for (let offset: number | undefined = 0; offset !== undefined; ) {
    const part: { content: string; nextOffset?: number } = await session.snapshot({ offset });
    expect(part.content.length).toBeLessThanOrEqual(20_000);
    parts.push(part.content);
    offset = part.nextOffset;
  }
  expect(parts.join("").match(/ref=/g)).toHaveLength(3001);
  expect((await session.find('say "END"')).matches).toEqual(['- button "Say \\"end\\"" [ref=e3001]']);
  expect((await session.find("needle")).matches).toEqual([expect.stringMatching(/^…a{50,200}! needle$/)]);
  expect(await session.find(/Row \d+/, { maxResults: 2 })).toMatchObject({
    total: 3000,
    matches: { length: 2 },
  });
  expect((await failure(session.find(/(a+)+$/))).message).toContain("too long");
});

test("refs of a removed element, an earlier page or another tab are stale", async () => {
  const html = `<button onclick="this.remove()">Once</button><button onclick="document.title = 'hit'">Twice</button>`;
  const session = await web.open(html);
  const isStale = async (ref: string) =>
    expect((await failure(session.click(ref))).message).toMatch(/stale.*new snapshot/);
  const [once, twice] = [await refOf(session, "Once"), await refOf(session, "Twice")];
  await session.click(once);
  await isStale(once);
  await session.newTab(site.add(html));
  await session.snapshot();
  await isStale(twice);
  await session.closeTab();
  await session.navigate(site.add(html));
  await isStale(twice);
  await session.snapshot();
  await isStale(twice);
  await isStale("e999");
  expect((await session.snapshot()).title).toBe("");
});

test("dialogs are reported, block other calls, and are answered", async () => {
  const session =
    await web.open(`<button onclick="document.title = prompt('Name?') + confirm('Sure?')">Ask</button>
    <input aria-label="A" oninput="alert('typed')"><input aria-label="B">`);
  const { content } = await session.snapshot();
  expect((await session.click(refIn(content, "Ask"))).dialog).toEqual({ type: "prompt", message: "Name?" });
  expect((await failure(session.snapshot())).message).toMatch(/Name\?.*browser_handle_dialog/);
  expect((await session.handleDialog(true, { promptText: "Ada" })).dialog?.type).toBe("confirm");
  expect((await session.handleDialog(false)).title).toBe("Adafalse");
  expect((await failure(session.handleDialog(true))).message).toBe("No dialog is open.");
  expect(await resultOf(session, "print(), 'not blocked'")).toBe("not blocked");

  const fields = ["A", "B"].map((name) => ({ ref: refIn(content, name), value: "x" }));
  expect((await session.fillForm(fields)).notes?.[0]).toContain(fields[1]?.ref);
  await session.handleDialog(true);
  await session.evaluate("onbeforeunload = (event) => event.preventDefault(), 0");
  const next = site.add("<title>Next</title><script>alert('loading')</script>");
  expect((await session.navigate(next)).dialog?.type).toBe("beforeunload");
  expect((await session.handleDialog(true)).dialog?.message).toBe("loading");
  expect(await session.handleDialog(true)).toMatchObject({ url: next, title: "Next" });
});

test("new tabs are reported however they open, and may close themselves", async () => {
  const popup = site.add(`<title>Popup</title><button onclick="window.close()">Done</button>`);
  const session = await web.open(
    `<button onclick="window.open('${popup}')">Open</button><a href="${popup}">Link</a>`,
  );
  expect((await session.click(await refOf(session, "Open"))).newTabs).toMatchObject([
    { url: popup, active: false },
  ]);
  const opened = await session.click(await refOf(session, "Link"), { modifiers: ["ControlOrMeta"] });
  expect(opened.newTabs).toMatchObject([{ index: 2 }]);
  expect((await session.screenshot()).data.length).toBeGreaterThan(1000);
  await session.selectTab(1);
  await session.click(await refOf(session, "Done"));
  await expect.poll(() => session.tabs()).toMatchObject([{ active: true }, { active: false }]);
  await session.closeTab(1);
  expect((await session.closeTab()).url).toBe("about:blank");
});

test("a click waits for the slow page that it asks for, and back returns", async () => {
  const slow = site.add((_, response) => setTimeout(() => response.end("<title>Slow</title>"), 3500));
  const session = await web.open(`<title>First</title><a href="${slow}">Go</a>`);
  expect(await session.click(await refOf(session, "Go"))).toMatchObject({ title: "Slow", status: 200 });
  expect(await session.back()).toMatchObject({ title: "First" });
  expect(await session.navigate(`${site.http}/missing`)).toMatchObject({
    status: 404,
    url: `${site.http}/missing`,
  });
  expect(await session.navigate(site.add("<title>Again</title>"))).toMatchObject({ title: "Again" });
});

test("actions say why they cannot be done", async () => {
  const session =
    await web.open(`<select aria-label="Size"><option>Small</select><button disabled>Off</button>
    <input type="file" aria-label="File"><input aria-label="Keys" onkeydown="document.title += event.key">`);
  const { content } = await session.snapshot();
  expect((await failure(session.selectOption(refIn(content, "Size"), "Smal"))).message).toContain(
    'mean "Small"',
  );
  expect((await failure(session.click(refIn(content, "Off")))).message).toContain("not enabled");
  expect((await session.click(refIn(content, "File"))).notes?.[0]).toContain("cannot upload");
  await session.click(refIn(content, "Keys"), { button: "right" });
  expect((await session.type(refIn(content, "Keys"), "ab", { slowly: true })).title).toContain("ab");
  expect(await failure(session.waitFor({ text: "never", timeMs: 200 }))).toMatchObject({ code: "timeout" });
  expect(await failure(session.click(3 as never))).toMatchObject({ code: "invalid_input" });
});

test("evaluate sees the page's globals under a strict CSP, and takes what models write", async () => {
  const session = await web.open(`<meta http-equiv="content-security-policy" content="script-src 'nonce-n'">
    <script nonce="n">const lexical = 2; window.app = { n: 1 }; app.self = app</script><p>Text</p>`);
  const forms = [
    "() => app.n + lexical",
    "app.n + lexical;",
    "let a = 3; a",
    "return 3",
    "await Promise.resolve(3)",
  ];
  for (const source of forms) expect(await resultOf(session, source)).toBe(3);
  expect(await resultOf(session, "[app, 1n, new Set([1]), document.body]")).toEqual([
    { n: 1, self: "[Circular]" },
    "1",
    [1],
    "<body>",
  ]);
  expect((await session.evaluate("(p) => p.textContent + lexical", { ref: "p" })).result).toBe("Text2");
  expect(await failure(session.evaluate("() => {"))).toMatchObject({ code: "invalid_input" });
  expect(
    await resultOf(
      session,
      "[navigator.webdriver, /Headless/.test(navigator.userAgent), 'searchwrightOutline' in window]",
    ),
  ).toEqual([false, false, false]);
});

test("screenshots are bounded, and can show one element", async () => {
  const session = await web.open(
    `<button style="width:80px;height:40px">B</button><div style="height:30000px"></div>`,
  );
  const heightOf = async (options: object) =>
    Buffer.from((await session.screenshot(options)).data).readUInt32BE(20);
  expect(await heightOf({ fullPage: true })).toBe(8000);
  expect(await heightOf({ ref: await refOf(session, "B") })).toBe(40);
  expect((await session.screenshot({ type: "jpeg" })).mimeType).toBe("image/jpeg");
});

test("console messages and uncaught errors are heard from pages, cross-site frames and pop-ups", async () => {
  const noisy = (name: string) =>
    `<script>console.warn("${name}", 1); Promise.reject(new Error("${name} promise")); throw new Error("${name} threw")</script>`;
  const session = await web.open(
    `${noisy("page")}<iframe src="${crossSite(site.add(noisy("frame")))}"></iframe>`,
  );
  await session.evaluate(`void open("${site.add(noisy("popup"))}")`);
  const expected = ["page", "frame", "popup"].flatMap((name) => [
    `warning ${name} 1`,
    `error Uncaught Error: ${name} threw`,
    `error Uncaught (in promise) Error: ${name} promise`,
  ]);
  const heard = async () =>
    (await session.consoleMessages()).map(({ level, text }) => `${level} ${text.split("\n")[0]}`).sort();
  await expect.poll(heard, { timeout: 20_000 }).toEqual(expected.sort());
  expect(await session.consoleMessages({ level: "error" })).toHaveLength(6);
});

test("the logs are bounded in count and size", async () => {
  const api = site.add((_, response) => response.end("r".repeat(50_000)));
  const session = await web.open("<img src='/image'>");
  await resultOf(
    session,
    `async () => {
    for (let i = 0; i < 205; i++) console.log(i + "c".repeat(5000));
    await Promise.all(Array.from({ length: 204 }, (_, i) => fetch("/none?" + i).then((r) => r.text())));
    await fetch("${api}", { method: "PUT" });
    await (await fetch("${api}", { method: "POST", body: "q".repeat(50_000) })).text();
  }`,
  );
  const messages = await session.consoleMessages();
  expect([messages.length, messages[0]?.text.length]).toEqual([200, expect.closeTo(2000, -2)]);
  const requests = await session.networkRequests();
  expect([requests.length, requests[0]?.url]).toEqual([200, `${site.http}/none?5`]);
  await expect
    .poll(() => session.networkRequests({ urlPattern: "/page-*" }), { timeout: 20_000 })
    .toMatchObject([
      {
        requestBody: `${"q".repeat(10_000)}… (40000 more characters)`,
        responseBody: expect.stringMatching(/^r{10000}…/),
      },
    ]);
});
