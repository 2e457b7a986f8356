import type { Page } from "patchright";
import { MOCK_CHALLENGE } from "searchwright/testing";
import { loadBackend } from "../../src/browser/backend.js";
import { findBrowser } from "../../src/browser/find.js";

type Point = { x: number; y: number };

/** A second browser, confined to loopback, that stands for a person. Close it when done. */
export async function launchPerson() {
  const chromium = await loadBackend("patchright");
  return chromium.launch({
    executablePath: await findBrowser(),
    args: [
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
      "--no-proxy-server",
    ],
  });
}

/** Opens a solve page and waits for its first picture. Points are in the held tab's pixels. */
export async function watch(page: Page, solveUrl: string) {
  await page.goto(solveUrl);
  const screen = page.locator("[data-state=live] #screen");
  await screen.waitFor();
  const place = async ({ x, y }: Point) => {
    const box = await screen.evaluate(async (image: HTMLImageElement) => {
      const { left, top, width } = image.getBoundingClientRect();
      return { left, top, scale: width / Number(image.dataset.width) };
    });
    return [box.left + x * box.scale, box.top + y * box.scale] as const;
  };
  const click = async (point: Point) => page.mouse.click(...(await place(point)));
  /** Repeats `act`, because the challenge's frame may still be loading, until the page has ended. */
  const untilEnded = async (act: () => Promise<unknown>) => {
    const ended = page.locator("[data-state=cleared], [data-state=ended]");
    for (let tries = 0; tries < 20 && !(await ended.count()); tries++) {
      await act().catch(() => {});
      await ended.waitFor({ timeout: 3000 }).catch(() => {});
    }
    return page.locator("#status").innerText();
  };
  return { page, place, click, untilEnded };
}

/**
 * Clicks the mock's checkbox through the solve page until that page ends, and gives its last status:
 * "Cleared", if all went well.
 */
export async function solveAt(solveUrl: string) {
  const browser = await launchPerson();
  try {
    const { click, untilEnded } = await watch(await browser.newPage(), solveUrl);
    return await untilEnded(() => click(MOCK_CHALLENGE.checkbox));
  } finally {
    await browser.close();
  }
}
