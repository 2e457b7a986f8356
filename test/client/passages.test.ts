import type { FetchOptions, Rerank } from "searchwright";
import { describe, expect, test } from "vitest";
import { pdf, pdfLine } from "../content/support.js";
import { codesOf } from "../support/client.js";
import { failure, serve } from "../support/resources.js";
import { allParts, padding, pageOf, readingOf } from "./reading.js";
import { clientWith } from "./site.js";

const LONG = "It is read when the server starts, and a change needs a restart of every node. ".repeat(7);
const SETTINGS = `<h1>Server</h1>
  <ul><li><a href="#wal-level">wal_level</a><li><a href="#max-wal">max_wal_size</a></ul>
  <p>Raise max_wal_size if you change wal_level, since wal_level decides how much is written.</p>${padding("a")}
  <h2 id="settings">Settings</h2><dl>
  <dt id="wal-level">wal_level<dd><p>Decides how much is logged.<p>${LONG}<p>The default is replica.
  <dt id="max-wal">max_wal_size<dd><p>Bounds the log between checkpoints.<p>${LONG}<p>The default is one gigabyte.
  <dt>--ff<dd>Moves the pointer when it can.<dt>--no-ff<dd>Always makes a commit.
  <dt>-&gt;<dd>Takes a field.<dt>-&gt;&gt;<dd>Takes a field as text.<dt>$?<dd>Is the last status.
  <dt>-x<dd>Runs a command.<dt>-X<dd>Passes an option on.
  <dt>os.path.join(a, b)<dd>Puts two segments together.<dt>str.join(items)<dd>Concatenates.</dl>
  <h2>Types</h2><table><tr><th>Name<th>Storage${["tiny", "small", "usual", "large", "huge", "vast"]
    .map((name, n) => `<tr><td>${name}int<td>${2 ** n} bytes`)
    .join("")}</table>
  <h2>Safety</h2><p>${LONG}Never do any of these:</p>
  <ul><li>Delete the lock file<li>Rename the folder<li>Move the clock<li>Unplug the battery</ul>
  <p>${LONG}To rotate the keys, run this:</p><pre>keytool --spin</pre>${padding("b")}`;

async function ask(query: string, options: FetchOptions = {}, html = pageOf(SETTINGS)) {
  const { web, url } = await readingOf({ "/": html });
  return {
    base: `${url}/`,
    ...(await web.fetch(url, { query, maxTokens: 120, include: ["passages"], ...options })),
  };
}

describe.each(["markdown", "text"] as const)("a passage keeps its meaning in %s", (format) => {
  test("a definition comes with its term and headings, and the gap shows", async () => {
    const { content, passages, base } = await ask("gigabyte", { format, maxTokens: 60 });
    expect(content.replace(/#+ /g, "")).toMatch(
      /^Server\n\nSettings\n\n\[…\]\n\nmax_wal_size\n\n\[…\]\n\nIt is read.*\n\nThe default is one gigabyte\.$/,
    );
    expect(passages?.slice(-1)).toEqual([
      {
        text: "The default is one gigabyte.",
        headings: ["Server", "Settings", "max_wal_size"],
        url: `${base}#max-wal`,
        score: 1,
      },
    ]);
  });

  test("a row comes with its header, an item with its lead-in, and code with its sentence", async () => {
    const row = await ask("hugeint", { format });
    expect(row.passages?.at(-1)?.text).toMatch(/^\W*Name\W+Storage\W+largeint[\s\S]*hugeint\W+16 bytes/);
    expect(row.content).not.toContain("tinyint");
    expect((await ask("battery", { format })).content).toMatch(
      /Never do any of these:\n\n\[…\][\s\S]*Unplug the battery/,
    );
    expect((await ask("keytool", { format })).content).toMatch(
      /To rotate the keys, run this:\W+keytool --spin/,
    );
  });
});

test("the outer term is repeated after a nested definition", async () => {
  const nested = `<dl><dt>Pool<dd><p>Holds things.<dl><dt>size<dd><p>Counts zebras.<p>${LONG}</dl><p>${LONG}<p>Pools feed zebras.</dl>`;
  const { content } = await ask("zebras", { maxTokens: 60 }, pageOf(nested + padding("a")));
  expect(content).toMatch(
    /size\n: Counts zebras\.\n\n\[…\]\n\nPool\n\n\[…\]\n\nIt is read.*\n\nPools feed zebras\.$/,
  );
});

describe("ranking", () => {
  test.each([
    ["What does `wal_level` do?", "wal_level\nDecides how much is logged."],
    ["max wal size", "max_wal_size\nBounds the log"],
    ["What does the ->> operator do?", "->>\nTakes a field as text."],
    ["What is $??", "$?\nIs the last status."],
    ["--no-ff", "--no-ff\nAlways makes a commit."],
    ["What does --ff do?", "--ff\nMoves the pointer"],
    ["the -X option", "-X\nPasses an option on."],
    ["os.path.join", "os.path.join(a, b)\nPuts two"],
    ["path.join", "os.path.join(a, b)\nPuts two"],
    ["concatenating", "str.join(items)\nConcatenates."],
  ])("%s", async (query, expected) => {
    const { passages = [] } = await ask(query, { format: "text" });
    expect(passages.find(({ score }) => score === 1)?.text).toContain(expected);
  });

  test.each([
    [
      "ru",
      "Как выбирают лидера?",
      "Погода сегодня хорошая, и мы идём гулять.",
      "Лидером становится сервер с большинством голосов.",
    ],
    [
      "ar",
      "ما هي الانتخابات؟",
      "الطقس جميل اليوم ونحن نمشي في الحديقة.",
      "يحتاج انتخاب القائد إلى أغلبية الأصوات.",
    ],
    ["hi", "चुनावों में क्या होता है?", "आज मौसम अच्छा है और हम बगीचे में टहलते हैं।", "नेता के चुनाव के लिए बहुमत चाहिए।"],
    ["th", "การเลือกตั้งคืออะไร", "วันนี้อากาศดีและเราไปเดินเล่นที่สวน", "ผู้นำมาจากการเลือกตั้งด้วยเสียงข้างมาก"],
    ["zh", "什么是领导者选举？", "今天天气很好，我们是去公园散步。", "选举领导者需要多数票。"],
    [
      "de",
      "Wie laufen Wahlen ab?",
      "Das Wetter ist heute schön, wie immer.",
      "Eine Wahl braucht die Mehrheit.",
    ],
  ])("in %s", async (lang, query, other, answer) => {
    const others = `<p>${other}</p>`.repeat(30);
    const { passages = [], warnings } = await ask(
      query,
      {},
      pageOf(`${others}<p>${answer}</p>${others}`, "", lang),
    );
    expect(passages.find(({ score }) => score === 1)?.text).toContain(answer);
    expect(warnings).toEqual([]);
  });

  test.each([
    ["hi", "जुर्माना", "जुर्मानों"],
    ["hi", "कंपनी", "कंपनियां"],
    ["hi", "पाँच", "पांच"],
    ["hi", "१९४७", "1947"],
    ["ar", "٢٠٢٤", "2024"],
    ["fa", "کتاب", "كتاب"],
    ["es", "devoluciones", "devolución"],
    ["pt", "informações", "informação"],
    ["fr", "œuvre", "oeuvres"],
    ["en", "e-mail", "email"],
    ["en", "email", "e-mail"],
    ["en", "Node.js", "nodejs"],
  ])("in %s, %s is found by %s", async (lang, word, query) => {
    const others = "<p>Lorem ipsum dolor sit amet, consectetur adipiscing elit.</p>".repeat(30);
    const { passages = [] } = await ask(
      query,
      {},
      pageOf(`${others}<p>Ipsum ${word}.</p>${others}`, "", lang),
    );
    expect(passages.find(({ score }) => score === 1)?.text).toContain(word);
  });

  test("a name in parts gives its definition before the mentions in it", async () => {
    const mentions = `<p>${LONG}<p>Raise work_mem or lower work_mem, since work_mem counts twice.`;
    const html = pageOf(`<dl><dt>work_mem<dd><p>Bounds a sort.${mentions}</dl>${padding("a")}`);
    expect((await ask("work mem", { maxTokens: 25 }, html)).content).toContain("Bounds a sort.");
  });

  test("tells a page's language by its words if it declares none", async () => {
    const others = "<p>Der Hund und die Katze schlafen nicht.</p>".repeat(30);
    const html = pageOf(
      `${others}<p>Wie ich das sehe.</p>${others}<p>Eine Wahl braucht Stimmen.</p>`,
      "",
      "",
    );
    const { passages = [] } = await ask("Wie gewinne ich Wahlen?", {}, html);
    expect(passages.find(({ score }) => score === 1)?.text).toContain("Eine Wahl");
  });

  test("says that nothing matches, also of a page that fits", async () => {
    for (const maxTokens of [100, 100_000])
      expect(codesOf(await ask("What is a zebra?", { maxTokens }))).toEqual(["no_match"]);
  });
});

describe("rerank", () => {
  const reranked = async (rerank: Rerank, options: FetchOptions = {}) => {
    const { web, url } = await readingOf({ "/": pageOf(SETTINGS) }, { rerank });
    return web.fetch(url, { query: "wal_level", maxTokens: 100, include: ["passages"], ...options });
  };

  test("orders a bounded list of redacted candidates, also those that share no word with the query", async () => {
    let seen: string[] = [];
    const rerank: Rerank = async (_query, texts) => {
      seen = texts;
      return Float32Array.from(texts, (text) => (text.includes("Always makes") ? 7 : -2));
    };
    const page = await reranked(rerank, { redact: (text) => text.replaceAll("replica", "[gone]") });
    expect(seen).toHaveLength(50);
    expect(seen).toContain("Server\nSettings\nwal_level\nThe default is [gone].");
    expect(page.passages).toMatchObject([
      { text: expect.stringContaining("Always makes a commit."), score: 7 },
    ]);
  });

  test.each<[string, Rerank]>([
    ["throws", () => Promise.reject(new Error("no model"))],
    ["gives too few", async () => [1]],
    ["gives NaN", async (_, texts) => texts.map(() => Number.NaN)],
    ["gives nothing", async () => undefined as never],
    ["is late", () => new Promise(() => {})],
  ])("that %s leaves the built-in order, with a warning", async (name, rerank) => {
    const page = await reranked(rerank, name === "is late" ? { timeoutMs: 8000 } : {});
    expect(page.content).toContain("Decides how much is logged.");
    expect(codesOf(page)).toEqual(["rerank_failed"]);
  });

  test("is aborted with the call", async () => {
    const controller = new AbortController();
    let given: AbortSignal | undefined;
    const rerank: Rerank = (_query, _texts, { signal }) => {
      given = signal;
      controller.abort(new Error("enough"));
      return new Promise(() => {});
    };
    expect((await failure(reranked(rerank, { signal: controller.signal }))).message).toBe("enough");
    expect(given?.aborted).toBe(true);
  });
});

describe("a fragment", () => {
  test("starts the reading there, and the cursor then gives every part once", async () => {
    const { web, url } = await readingOf({ "/": pageOf(SETTINGS) });
    const whole = await web.fetch(`${url}/#max-wal`);
    expect(whole.content).toMatch(/^# Server/);
    const parts = await allParts(web, `${url}/#max-wal`, { maxTokens: 400 });
    const at = whole.content.indexOf("max_wal_size\n: Bounds");
    const squeezed = (text: string) => text.replace(/\s/g, "");
    expect(squeezed(parts.map(({ content }) => content).join(""))).toBe(
      squeezed(whole.content.slice(at) + whole.content.slice(0, at)),
    );
  });

  test("of each outline entry leads to its section, with or without an id", async () => {
    const { web, url } = await readingOf({ "/": pageOf(SETTINGS) });
    const { outline = [] } = await web.fetch(url, { maxTokens: 50, include: ["outline"] });
    expect(outline).toHaveLength(28);
    expect(outline).toContainEqual({ level: 2, text: "Settings", url: `${url}/#settings` });
    for (const { text, url } of outline.slice(11, 18))
      expect((await web.fetch(url, { maxTokens: 200 })).content).toMatch(new RegExp(`^## ${text}\n`));
  });
});

describe("page data", () => {
  const head = `<link rel="canonical" href="/c/hunter2"><meta property="og:title" content="On hunter2">
    <script type="application/ld+json">{"@type":"Article","hunter2":"hunter2"}</script>`;
  const body = `<nav><a href="/home">Home</a></nav><h1 id="hunter2">On hunter2</h1>
    <p>See <a href="/a_(b)?k=hunter2">the <code>a[0]</code> page</a> and <code>[x](y)</code>.</p><pre>[kept](http://a.test/)</pre>`;
  const include = ["passages", "outline", "links", "data"] as const;

  test("is added only when asked for, and is redacted", async () => {
    const { web, url } = await readingOf({ "/": pageOf(body, head) });
    for (const field of include) expect(await web.fetch(url)).not.toHaveProperty(field);
    const page = await web.fetch(url, { include, redact: (text) => text.replaceAll("hunter2", "X") });
    expect(JSON.stringify(page)).not.toContain("hunter2");
    expect(page.links?.map(({ text }) => text)).toEqual(["Home", "the a[0] page"]);
    expect(page.data).toEqual({
      jsonLd: [{ "@type": "Article", X: "X" }],
      openGraph: { title: "On X" },
      canonicalUrl: `${url}/c/X`,
      feeds: [],
    });
  });

  test("that is over its limit is left out, with a warning", async () => {
    const { web, url } = await readingOf({
      "/": pageOf(body, `<script type="application/ld+json">{"a":"${"b".repeat(60_000)}"}</script>`),
    });
    const page = await web.fetch(url, { include: ["data"] });
    expect([page.data?.jsonLd, codesOf(page)]).toEqual([[], ["partial"]]);
  });

  test("linkUrls: false drops the targets of links, and leaves code alone", async () => {
    const { web, url } = await readingOf({ "/": pageOf(body) });
    const { content } = await web.fetch(url, { linkUrls: false });
    expect(content).toContain("See the `a[0]` page and `[x](y)`.\n\n```\n[kept](http://a.test/)\n```");
  });
});

test("searchAndFetch spends its budget where the answer is, and pays once for what pages repeat", async () => {
  const repeated =
    "<h2>Zebras</h2><p>A zebra sleeps standing up, for about seven hours a day, while another of the herd keeps watch.</p>";
  const stripes = Array.from(
    { length: 5 },
    (_, n) => `<p>Fact ${n}: how a zebra sleeps depends on the season. ${"So it is said. ".repeat(9)}</p>`,
  );
  const { web } = await readingOf({
    "/1": pageOf(padding("a")),
    "/2": pageOf(padding("b") + repeated),
    "/3": pageOf(`${padding("c")}${repeated}<h2>Zebra sleep</h2>${stripes.join("")}`),
  });
  const pages = (await web.searchAndFetch("how does a zebra sleep", { maxTokens: 450 })).results.map(
    ({ page }) => page,
  );
  const all = pages.map((page) => page?.content).join("\n");
  expect(all.match(/Fact \d|seven hours/g)).toHaveLength(6);
  expect(pages[0]?.tokens).toBeLessThan(15);
  expect(pages[0]?.warnings).toMatchObject([{ code: "no_match" }]);
  expect(pages.reduce((sum, page) => sum + (page?.tokens ?? 0), 0)).toBeLessThanOrEqual(450);
});

test("a PDF's passages name their page, and #page=N starts the reading there", async () => {
  const file = pdf(["Ants dig.", "Zebras run.", "Owls fly."].map((text) => pdfLine(text, 400)));
  const { url } = await serve((_, response) => response.end(file));
  const web = clientWith();
  const { passages } = await web.fetch(`${url}/a.pdf`, { include: ["passages"] });
  expect(passages?.[1]).toEqual({ text: "Zebras run.", headings: [], url: `${url}/a.pdf#page=2`, page: 2 });
  const parts = await allParts(web, `${url}/a.pdf#page=2`, { maxTokens: 4 });
  expect(parts.map(({ content }) => content)).toEqual(["Zebras run.", "Owls fly.", "Ants dig."]);
});
