import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ContentWorkers } from "../../src/client/workers/content-workers.js";
import { closing, failure, tempDir } from "../support/resources.js";
import { pdf, pdfLine, prose } from "./support.js";

const WORKER = resolve("dist/content-worker.js");
const page = { url: "https://site.example/files/my%20notes", status: 200 };
const LONG_PAGE = prose("Long").repeat(30_000);

const open = () => closing(new ContentWorkers(WORKER));
const readBytes = (body: string | Buffer, contentType?: string) =>
  open().read({ ...page, contentType, bytes: Buffer.from(body) });

describe("what the worker reads", () => {
  test("a page, or the wall in its place", async () => {
    const extractor = open();
    expect(await extractor.read({ ...page, html: "<p>Hi" })).toMatchObject({
      document: { text: "Hi" },
      contentType: "text/html",
      html: "<p>Hi",
    });
    expect(await extractor.read({ ...page, html: '<input type="password">' })).toEqual({ wall: "login" });
  });

  test("HTML as bytes in a legacy charset", async () => {
    const reading = await readBytes(Buffer.from('<meta charset="latin1"><p>café', "latin1"), "text/html");
    expect(reading).toMatchObject({ document: { text: "café" }, html: expect.stringContaining("café") });
  });

  test.each([
    ["text/plain", "a <b>\r\n\r\n  *c*\n", "a <b>\n\n  *c*", "my notes"],
    ["application/json", '{"n":12345678901234567890}', '{"n":12345678901234567890}', "my notes"],
    [
      "text/markdown",
      `# Tides\n\n![a](data:image/png;base64,${"QUJD".repeat(9)})`,
      "# Tides\n\n![a]((data URI))",
      "Tides",
    ],
  ])("%s as it was written", async (contentType, body, markdown, title) => {
    expect(await readBytes(body, `${contentType}; charset=utf-8`)).toMatchObject({
      document: { markdown, title },
      contentType,
    });
  });

  test("no other type", async () => {
    expect(await failure(readBytes("x", "image/png"))).toMatchObject({ code: "unsupported_content" });
  });
});

describe("PDF", () => {
  test("gives headings, paragraphs and metadata, even without a type", async () => {
    const first =
      pdfLine("Tides", 720, 24) +
      pdfLine("The moon pulls the wa-", 690) +
      pdfLine("ter <b> twice a day.", 676) +
      pdfLine("So does the sun.", 640);
    const file = pdf([first, pdfLine("Page two.", 700)], {
      info: "/Title (On tides) /Author (Ana) /CreationDate (D:20240305120000Z)",
    });
    expect(await readBytes(file)).toMatchObject({
      contentType: "application/pdf",
      document: {
        title: "On tides",
        author: "Ana",
        date: "2024-03-05",
        markdown: "# Tides\n\nThe moon pulls the water \\<b> twice a day.\n\nSo does the sun.\n\nPage two.",
      },
    });
  });

  const key = `<${"ab".repeat(32)}>`;
  const lock = `/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`;
  test.each([
    ["is damaged", "unsupported_content", () => Buffer.from("%PDF-1.4\nnothing")],
    ["needs a password", "unsupported_content", () => pdf([pdfLine("x", 700)], { trailer: lock })],
    ["scanned images", "unsupported_content", () => pdf(["0 0 9 9 re f"])],
    ["500 pages", "too_large", () => pdf(Array(501).fill(pdfLine("x", 700)))],
    ["32 MB", "too_large", () => pdf([Buffer.alloc(40e6, " ")])],
    ["32 MB", "too_large", () => pdf([Buffer.alloc(40e6, " ")], { layers: 2 })],
  ])("says %s", async (message, code, make) => {
    const extractor = open();
    const error = await failure(extractor.read({ ...page, contentType: "application/pdf", bytes: make() }));
    expect(error).toMatchObject({ code, message: expect.stringContaining(message) });
    expect(await extractor.read({ ...page, bytes: pdf([pdfLine("Next", 700)]) })).toMatchObject({
      document: { text: "Next" },
    });
  });
});

describe("the pool", () => {
  test("gives each of many jobs its own answer", async () => {
    const extractor = open();
    const readings = await Promise.all([..."abcdefgh"].map((html) => extractor.read({ ...page, html })));
    expect(readings.map((reading) => reading.wall ?? reading.document.text).join("")).toBe("abcdefgh");
  });

  test("an abort ends one job, running or waiting, and no other", async () => {
    const extractor = open();
    const controller = new AbortController();
    const aborted = () => failure(extractor.read({ ...page, html: LONG_PAGE }, controller.signal));
    const jobs = [aborted(), extractor.read({ ...page, html: "Hi" }), aborted()];
    controller.abort("stop");
    expect(await Promise.all(jobs)).toMatchObject(["stop", { document: { text: "Hi" } }, "stop"]);
  });

  test("closing one extractor leaves another's jobs alone", async () => {
    const [first, second] = [open(), open()];
    const jobs = [failure(first.read({ ...page, html: LONG_PAGE })), second.read({ ...page, html: "Hi" })];
    await first.close();
    expect(await Promise.all(jobs)).toMatchObject([{ code: "closed" }, { document: { text: "Hi" } }]);
  });

  test("a job that never ends is a timeout", async () => {
    const script = join(tempDir(), "stuck.mjs");
    writeFileSync(script, "setInterval(() => {}, 1000);");
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const job = failure(closing(new ContentWorkers(script)).read({ ...page, html: "Hi" }));
    await vi.advanceTimersByTimeAsync(20_000);
    expect(await job).toMatchObject({ code: "timeout", message: expect.stringContaining("20 s") });
  });

  test("works under the host's flags, and lets it exit without close", () => {
    const script = `import { ContentWorkers } from "./src/client/workers/content-workers.ts";
      const extractor = new ContentWorkers(${JSON.stringify(WORKER)});
      extractor.warm();
      console.log((await extractor.read({ url: "${page.url}", status: 200, html: "Hi" })).document.text);`;
    const args = ["--import", "tsx", "--input-type=module", "-e", script];
    expect(execFileSync(process.execPath, args, { encoding: "utf8", timeout: 55_000 })).toBe("Hi\n");
  });

  test("a missing worker script says what to do", async () => {
    const extractor = closing(new ContentWorkers(resolve("dist/missing.js")));
    extractor.warm();
    expect((await failure(extractor.read({ ...page, html: "Hi" }))).message).toContain(
      "keep searchwright external",
    );
  });
});
