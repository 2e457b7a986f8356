import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { serve, tempDir } from "../support/resources.js";
import { clientWith } from "./site.js";

async function fetchInSmallHeap(status: number, type: string, body: string) {
  const { url } = await serve((_, response) =>
    response.writeHead(status, { "content-type": type }).end(body),
  );
  const args = ["--max-old-space-size=512", "test/client/fetch-beside-timer.mjs", url, tempDir()];
  return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
}

test("a timer keeps firing while a large 403 page is checked for a wall", async () => {
  const rules = Array.from({ length: 50 }, (_, n) => `.list .card .n${n} { display: none }`).join("");
  const card = '<div class="card"><a href="/p"><b>Kettle</b></a><span class="price">24.99</span></div>';
  const page = `<style>${rules}</style><div class="list">${card.repeat(60_000)}</div>`;
  const { blockedShare, ...ending } = await fetchInSmallHeap(403, "text/html", page);
  expect(ending).toEqual({ code: "http_error", status: 403 });
  expect(blockedShare).toBeLessThan(0.4);
});

test("a timer keeps firing while a text of millions of paragraphs is ranked", async () => {
  const half = "a\n\n".repeat(1_500_000);
  const { blockedShare, content } = await fetchInSmallHeap(
    200,
    "text/plain",
    `${half}The needle.\n\n${half}`,
  );
  expect(content).toContain("The needle.");
  expect(blockedShare).toBeLessThan(0.4);
});

test("a text of millions of headings is too large", async () => {
  const { code } = await fetchInSmallHeap(200, "text/markdown", "# a\n".repeat(2_000_000));
  expect(code).toBe("too_large");
});

// Work that grew with the square of these would pass the worker's deadline.
test("long runs of unfinished syntax and of text without spaces are ranked", async () => {
  const runs = ["[a](", "](", "`a ``b ", "a", "a.", " ", "领导者选举", "การเลือกตั้ง", "- a\n"];
  const { url } = await serve(({ url = "" }, response) => {
    const run = runs[Number(url.slice(1))] ?? "";
    response.writeHead(200, { "content-type": "text/markdown; charset=utf-8" });
    response.end(`Start ${run.repeat(150_000 / run.length)}end\n\nThe needle.`);
  });
  const web = clientWith();
  const options = { query: "needle", maxTokens: 500, linkUrls: false, include: ["passages"] } as const;
  for (const index of runs.keys())
    expect((await web.fetch(`${url}/${index}`, options)).content).toContain("The needle.");
});
