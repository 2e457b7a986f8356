import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { serve, tempDir } from "../support/resources.js";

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
