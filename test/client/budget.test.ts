import fc from "fast-check";
import { type FetchOptions, http, SearchClient } from "searchwright";
import { describe, expect, test } from "vitest";
import { codesOf } from "../support/client.js";
import { closing, failure, LOOPBACK, serve, tempDir } from "../support/resources.js";

/** A client, and a site whose one document can be replaced. */
async function reading(body: string, type = "text/markdown") {
  const page = { body };
  const { url, paths } = await serve((_, response) =>
    response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(page.body),
  );
  const network = { ...LOOPBACK, allowPrivate: ["127.0.0.1"] };
  const web = closing(new SearchClient({ drivers: [http()], network, stateDir: tempDir() }));
  const all = async (options: FetchOptions) => {
    const answers = [await web.fetch(url, options)];
    for (let cursor = answers[0]?.nextCursor; cursor; cursor = answers.at(-1)?.nextCursor) {
      answers.push(await web.fetch(url, { cursor, maxTokens: options.maxTokens }));
    }
    return answers;
  };
  return { web, url, paths, page, all };
}

const filler = (topic: string) =>
  `The section on ${topic} goes on at length about matters of little interest here. `.repeat(4).trim();
const TOPICS = ["ballots", "snapshots", "membership", "timeouts", "storage", "clients"];
const MANUAL = [
  "# Manual",
  ...TOPICS.flatMap((topic) => [`## On ${topic}`, filler(topic), filler(topic)]),
].join("\n\n");

describe("maxTokens", () => {
  test("cuts at block boundaries, and the cursor continues the same copy", async () => {
    const { web, url, page, paths, all } = await reading(MANUAL);
    const answers = await all({ maxTokens: 200 });
    expect(answers.length).toBeGreaterThan(3);
    expect(answers.map(({ content }) => content).join("\n\n")).toBe(MANUAL);
    for (const { content } of answers) expect(content).toMatch(/here\.$/);
    page.body = "Changed.";
    expect(await web.fetch(url, { cursor: answers[0]?.nextCursor, maxTokens: 200 })).toEqual(answers[1]);
    expect(paths).toHaveLength(1);
  });

  test("counts a CJK character as about a token", async () => {
    const { web, url } = await reading("共识算法让多台服务器就同一份日志达成一致。".repeat(200));
    const { content } = await web.fetch(url, { maxTokens: 300 });
    expect(content.length).toBeGreaterThan(200);
    expect(content.length).toBeLessThanOrEqual(300);
    expect(content).toMatch(/。$/);
  });

  test("a code block or table too big for one answer is whole in form in each", async () => {
    const lines = Array.from({ length: 80 }, (_, index) => `step(${index});\n`).join("\n");
    for (const { content } of await (await reading(`\`\`\`js\n${lines}\`\`\``)).all({ maxTokens: 100 })) {
      expect(content).toMatch(/^```js\n[^`]+\n```$/);
    }
    const table = `| Term | Leader |\n| --- | --- |\n${"| 1 | the first server |\n".repeat(60)}`;
    for (const { content } of await (await reading(table)).all({ maxTokens: 100 })) {
      expect(content).toMatch(/^\| Term \| Leader \|\n\| --- \| --- \|\n\| 1 [\s\S]*\|$/);
    }
  });

  test("any text comes through whole and within the budget", async () => {
    const { page, all } = await reading("");
    const word = fc.constantFrom(
      "raft",
      "log.",
      "日志",
      "😀",
      "x".repeat(90),
      "\n",
      "\n\n",
      "\n\n## ",
      "- ",
      "é",
    );
    const property = fc.asyncProperty(
      fc.array(word, { minLength: 1, maxLength: 120, size: "max" }),
      fc.integer({ min: 4, max: 150 }),
      async (words, maxTokens) => {
        page.body = `start ${words.join(" ")}`;
        const squeezed = (answers) =>
          answers
            .map(({ content }) => content)
            .join("")
            .replace(/\s/g, "");
        const answers = await all({ maxTokens });
        expect(squeezed(answers)).toBe(squeezed(await all({ maxTokens: 1e6 })));
        for (const { tokens, content } of [...answers, ...(await all({ maxTokens, query: "raft" }))]) {
          expect(tokens).toBeLessThanOrEqual(maxTokens);
          expect(content.isWellFormed() && content.trim() !== "").toBe(true);
        }
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 80 });
  });

  test("redact sees the text before any cut", async () => {
    const secret = "correct horse battery staple";
    const { all } = await reading(`The password is ${secret}. `.repeat(40));
    const answers = await all({ maxTokens: 5, redact: (text) => text.replaceAll(secret, "[gone]") });
    expect(JSON.stringify(answers)).not.toMatch(/correct|horse|battery|staple/);
    expect(answers.map(({ content }) => content).join(" ")).toContain("[gone]");
  });

  test("redact covers the title and the author", async () => {
    const head = '<title>On hunter2</title><meta name="author" content="Ann hunter2">';
    const { web, url } = await reading(`${head}<p>${filler("hunter2")}</p>`, "text/html");
    const answer = await web.fetch(url, { redact: (text) => text.replaceAll("hunter2", "[gone]") });
    expect(answer).toMatchObject({ title: "On [gone]", author: "Ann [gone]" });
    expect(JSON.stringify(answer)).not.toContain("hunter2");
  });

  test("redact covers every field that the page supplies", async () => {
    const head =
      '<html lang="de"><meta name="date" content="2024-03-05"><meta name="description" content="Ab">';
    const { web, url } = await reading(`${head}<title>T</title><p>${filler("x")}</p>`, "text/html");
    const answer = await web.fetch(url, { redact: () => "gone", includeHtml: true });
    const fields = ["title", "content", "excerpt", "date", "language", "html"];
    expect(answer).toMatchObject(Object.fromEntries(fields.map((field) => [field, "gone"])));
  });

  test("a cursor is refused if its copy still holds what the call's redact would remove", async () => {
    const { web, url } = await reading(MANUAL);
    const marking = (word: string) => (text: string) => text.replaceAll(word, `[${word}]`);
    const second = async (first: FetchOptions["redact"], redact: FetchOptions["redact"]) => {
      const { nextCursor: cursor } = await web.fetch(url, { maxTokens: 100, redact: first });
      return web.fetch(url, { cursor, redact });
    };
    for (const first of [undefined, marking("ballots")]) {
      expect(await failure(second(first, marking("storage")))).toMatchObject({
        code: "invalid_input",
        message: expect.stringContaining("redact"),
      });
    }
    expect((await second(undefined, marking("absent"))).content).toContain("On storage");
    for (const later of [undefined, marking("storage")])
      expect((await second(marking("storage"), later)).content).toContain("On [storage]");
  });

  test("a cursor that is unknown, or for something else, is refused", async () => {
    const { web, url } = await reading(MANUAL);
    const { nextCursor: cursor } = await web.fetch(url, { maxTokens: 100 });
    expect((await failure(web.fetch(url, { cursor: "nonsense" }))).code).toBe("cursor_expired");
    expect((await failure(web.fetch(`${url}/other`, { cursor }))).message).toMatch(/another URL/);
    expect((await failure(web.fetch(url, { cursor, format: "text" }))).message).toMatch(/another format/);
  });
});

describe("query", () => {
  const sections = (topics: string[], marks: string[]) =>
    [
      `${marks[0]}Manual`,
      ...topics.flatMap((topic) => [`${marks[1]}On ${topic}`, filler(topic), filler(topic)]),
    ].join("\n\n");

  test("gives the relevant passages in page order, under their headings, and then the rest", async () => {
    const [first, ...rest] = await (await reading(MANUAL)).all({
      query: "what is the storage of a snapshot",
      maxTokens: 500,
    });
    expect(first?.content).toBe(
      sections(["snapshots", "storage"], ["# ", "## "]).replace("## On storage", "[…]\n\n$&"),
    );
    const remainder = rest.map(({ content }) => content).join("\n");
    expect(remainder).toMatch(/ballots[\s\S]*clients/);
    expect(remainder).not.toMatch(/snapshots/);
  });

  test("loses nothing when the cursor is followed with a smaller budget", async () => {
    const words = Array.from({ length: 300 }, (_, index) => `word${index}`);
    const { web, url } = await reading(`${words.join(" ")}\n\nThe zebra.`);
    let page = await web.fetch(url, { query: "zebra", maxTokens: 300 });
    const parts = [page.content];
    while (page.nextCursor) {
      page = await web.fetch(url, { cursor: page.nextCursor, maxTokens: 15 });
      expect(page.tokens).toBeLessThanOrEqual(15);
      parts.push(page.content);
    }
    expect(parts.join(" ").split(/\s+/).sort()).toEqual([...words, "The", "zebra."].sort());
  });

  test("keeps the nearest heading when not all fit, and matches within a tiny budget", async () => {
    const title = "# A fairly long title for the whole of this manual, which takes much room";
    const zebras = "The zebra lives on the plains and eats grass all day. ".repeat(9);
    const { web, url } = await reading([title, filler("ballots"), "## Stripes", zebras].join("\n\n"));
    const { content } = await web.fetch(url, { query: "zebra", maxTokens: 60 });
    expect(content).toMatch(/^## Stripes\n\nThe zebra/);
    expect(await web.fetch(url, { query: "zebra", maxTokens: 1 })).toMatchObject({ tokens: 1, warnings: [] });
  });

  test("keeps the headings in plain text too", async () => {
    const html = MANUAL.replace(/^(#*) ?(.+)$/gm, (_, marks, text) =>
      marks ? `<h${marks.length}>${text}</h${marks.length}>` : `<p>${text}</p>`,
    );
    const { web, url } = await reading(`<title>Docs</title><article>${html}</article>`, "text/html");
    const { content } = await web.fetch(url, { query: "timeouts", maxTokens: 300, format: "text" });
    expect(content).toContain(`On timeouts\n\n${filler("timeouts")}`);
    expect(content).not.toMatch(/ballots|#/);
  });

  test("finds words in text without spaces", async () => {
    const { web, url } = await reading(
      [...Array(20).fill("今天天气很好，我们去公园散步。"), "领导者选举需要多数票。"].join("\n\n## 节\n\n"),
    );
    expect((await web.fetch(url, { query: "选举", maxTokens: 60 })).content).toBe(
      "## 节\n\n领导者选举需要多数票。",
    );
  });

  test("with no match gives the start of the page, and says so", async () => {
    const { web, url } = await reading(MANUAL);
    const page = await web.fetch(url, { query: "zebra", maxTokens: 200 });
    expect(page.content).toMatch(/^# Manual/);
    expect(codesOf(page)).toEqual(["no_match"]);
  });
});
