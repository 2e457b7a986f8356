import type { Browser, BrowserContextOptions } from "patchright";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import type { SolvePageContent } from "../../src/captcha/solve-page.js";
import { SolveServer } from "../../src/captcha/solve-server.js";
import type { RemoteView, ViewInput } from "../../src/core/driver.js";
import { launchPerson, watch } from "../support/person.js";
import { closing, serve } from "../support/resources.js";

const PATIENT = { timeout: 30_000 };
const SIZE = { width: 1280, height: 720 };
const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true };

let browser: Browser;
let jpeg: Buffer;

beforeAll(async () => {
  browser = await launchPerson();
  jpeg = await (await browser.newPage({ viewport: SIZE })).screenshot({ type: "jpeg" });
});
afterAll(() => browser.close());

/** A person looking at a tab that only records what it is sent. */
async function open(device: BrowserContextOptions = {}, content: Partial<SolvePageContent> = {}) {
  const inputs: ViewInput[] = [];
  const view: RemoteView = {
    watch: async (onFrame) => onFrame({ jpeg, ...SIZE }),
    send: async (input) => void inputs.push(input),
  };
  const server = closing(new SolveServer({}));
  const published = await server.publish({
    view,
    message: "Solve it.",
    url: "https://example.com/",
    ...content,
  });
  const page = closing(await browser.newPage({ viewport: { width: 700, height: 700 }, ...device }));
  const actions = () => inputs.filter(({ type }) => type !== "move");
  return { ...(await watch(page, published.url)), ...published, server, inputs, actions };
}

/** Within the few pixels of the tab that one pixel of a shrunk picture covers. */
const near = (x: number, y: number) => ({ x: expect.closeTo(x, -1), y: expect.closeTo(y, -1) });

test("clicks, drags and the wheel land in the tab's own pixels when the picture is shrunk", async () => {
  const { page, place, inputs, actions } = await open();
  await page.mouse.dblclick(...(await place({ x: 1200, y: 700 })));
  await page.mouse.move(...(await place({ x: 100, y: 200 })));
  await page.mouse.down();
  await page.mouse.move(...(await place({ x: 600, y: 200 })), { steps: 3 });
  await page.mouse.up();
  await page.mouse.wheel(0, 120);
  await expect
    .poll(actions, PATIENT)
    .toMatchObject([
      { type: "down", ...near(1200, 700), button: "left", clicks: 1 },
      { type: "up", clicks: 1 },
      { type: "down", ...near(1200, 700) },
      { type: "up" },
      { type: "down", ...near(100, 200), clicks: 1 },
      { type: "up", ...near(600, 200) },
      { type: "wheel", ...near(600, 200), deltaX: 0, deltaY: 120 },
    ]);
  expect(inputs.at(-3)).toMatchObject({ type: "move", ...near(600, 200) });
});

test("a drag that leaves the picture ends at its edge", async () => {
  const { page, place, actions } = await open();
  await page.mouse.move(...(await place({ x: 100, y: 100 })));
  await page.mouse.down();
  await page.mouse.move(1, 1);
  await page.mouse.up();
  await expect.poll(() => actions()[1], PATIENT).toMatchObject({ type: "up", x: 0, y: 0 });
});

test("keys, shortcuts, a paste and an IME arrive once each and in order", async () => {
  const { page, actions } = await open({ permissions: ["clipboard-read", "clipboard-write"] });
  await page.keyboard.type("aé");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Control+a");
  await page.evaluate(() => navigator.clipboard.writeText("pasted 🙂"));
  await page.keyboard.press("ControlOrMeta+v");
  const session = await page.context().newCDPSession(page);
  await session.send("Input.imeSetComposition", { text: "にほ", selectionStart: 2, selectionEnd: 2 });
  await session.send("Input.insertText", { text: "日本" });
  await page.keyboard.press("Enter");
  const command = process.platform === "darwin" ? "Meta" : "Control";
  const written = () =>
    actions()
      .map((input) =>
        "key" in input ? (input.type === "keydown" ? "+" : "-") + input.key : "text" in input && input.text,
      )
      .join(" ");
  await expect
    .poll(written, PATIENT)
    .toBe(`+a -a é +Shift +Tab -Shift -Tab +${command} +a -a -${command} pasted 🙂 日本 +Enter -Enter`);
});

test("on a phone a tap clicks, a finger drags, a pinch sends no click, and the keyboard opens", async () => {
  const { page, place, actions } = await open(PHONE);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
  const session = await page.context().newCDPSession(page);
  const touch = async (type: "touchStart" | "touchMove" | "touchEnd", ...xs: number[]) => {
    const points = await Promise.all(xs.map((x) => place({ x, y: 300 })));
    await session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: points.map(([x, y], id) => ({ x, y, id })),
    });
  };
  await page.getByRole("button", { name: "Scroll down" }).tap();
  await page.getByRole("button", { name: "Keyboard" }).tap();
  await page.touchscreen.tap(...(await place({ x: 70, y: 190 })));
  await touch("touchStart", 400, 800);
  await touch("touchEnd");
  await touch("touchStart", 200);
  await touch("touchMove", 900);
  await touch("touchEnd");
  await page.keyboard.insertText("word");
  await expect
    .poll(actions, PATIENT)
    .toMatchObject([
      { type: "wheel", deltaY: 360 },
      { type: "down", ...near(70, 190) },
      { type: "up" },
      { type: "down", ...near(200, 300) },
      { type: "up", ...near(900, 300) },
      { type: "text", text: "word" },
    ]);
});

test("on a phone two fingers zoom and pan, and a tap then lands on the tab's own pixel", async () => {
  const { page, place, actions } = await open(PHONE);
  const session = await page.context().newCDPSession(page);
  type Point = { x: number; y: number };
  const touch = (type: "touchStart" | "touchMove" | "touchEnd", ...points: Point[]) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map((at, id) => ({ ...at, id })) });
  const seen = async () => (await session.send("Page.getLayoutMetrics")).cssVisualViewport;
  const target = { x: 400, y: 300 };
  const [x, y] = await place(target);
  /** Moves two fingers around the target. Chromium coalesces touch events, so the effect varies from run to run. */
  const gesture = async (offsetAt: (step: number, side: number) => number) => {
    const { offsetX, offsetY } = await seen();
    const fingersAt = (step: number) =>
      [-1, 1].map((side) => ({ x: x - offsetX + offsetAt(step, side), y: y - offsetY }));
    await touch("touchStart", ...fingersAt(0));
    for (let step = 1; step <= 10; step++) await touch("touchMove", ...fingersAt(step));
    // Fingers that rest before they lift start no fling.
    await page.waitForTimeout(300);
    await touch("touchEnd");
    return seen();
  };

  const spread = async () => {
    const { scale } = await seen();
    return gesture((step, side) => (side * (20 + step * 8)) / scale);
  };
  await expect.poll(async () => (await spread()).scale, PATIENT).toBeGreaterThan(2);
  const zoomed = await seen();
  const slide = () => gesture((step, side) => side * 10 + step * 2);
  await expect.poll(async () => (await slide()).offsetX, PATIENT).toBeLessThan(zoomed.offsetX - 5);
  const panned = await seen();
  expect(actions()).toEqual([]);

  await touch("touchStart", { x: x - panned.offsetX, y: y - panned.offsetY });
  await touch("touchEnd");
  await expect.poll(actions, PATIENT).toMatchObject([
    { type: "down", ...target },
    { type: "up", ...target },
  ]);
});

test("the message and address stay text, and the person can say that they have finished", async () => {
  const onDone = vi.fn();
  const markup = '</script><img id="injected" src=x>';
  const { page } = await open({}, { message: markup, url: markup, onDone });
  expect(await page.locator("#message, #address").allInnerTexts()).toEqual([markup, `Began at ${markup}`]);
  await page.getByRole("button", { name: "I have finished" }).click();
  await expect.poll(() => onDone.mock.calls.length, PATIENT).toBe(1);
});

test.each([
  ["cleared", "The challenge has cleared"],
  ["expired", "This link has expired"],
  ["cancelled", "The request was cancelled"],
] as const)("the page says when it is %s, and shows the tab no more", async (outcome, words) => {
  const { page, end } = await open();
  expect(await page.getByRole("button", { name: "I have finished" }).count()).toBe(0);
  end(outcome);
  await page.getByText(words).waitFor();
  expect(await page.locator("img").count()).toBe(0);
});

test("behind another server it outlasts an outage, and learns of an end that it missed", async () => {
  const { page, server, url, end } = await open();
  let isDown = false;
  const outer = await serve((request, response) =>
    isDown ? response.writeHead(502).end() : server.handle(request, response),
  );
  await watch(page, outer.url + new URL(url).pathname);
  const outage = async (meanwhile: () => void) => {
    isDown = true;
    const earlier = outer.paths.length;
    outer.server.closeAllConnections();
    await expect.poll(() => outer.paths.slice(earlier).join(), PATIENT).toContain("/events");
    meanwhile();
    isDown = false;
  };
  await outage(() => {});
  await page.getByText("Live", { exact: true }).waitFor();
  await outage(() => end("expired"));
  await page.getByText("This link has ended").waitFor();
});
