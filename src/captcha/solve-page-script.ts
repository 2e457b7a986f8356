/*
 * These functions run in the person's browser, from their own source text. So they refer to nothing but
 * their parameters and the browser, and avoid `?.` and `??`, which the CommonJS build turns into helper calls.
 */
import type { ViewInput } from "../core/driver.js";

export type SolveOutcome = "cleared" | "expired" | "cancelled";

/** What the server tells the page. */
export type SolveEvent =
  | { type: "hello"; message: string; url: string; canFinish: boolean }
  | { type: "frame"; jpeg: string; width: number; height: number }
  | { type: "problem"; message: string }
  | { type: "end"; outcome: SolveOutcome };

/** The page's connection to the held tab. */
interface Remote {
  /** The tab's size in CSS pixels. */
  size: { width: number; height: number };
  send(input: ViewInput): void;
}

/** Shows what the server streams, and posts input to it in order. */
export function connect(screen: HTMLImageElement): Remote {
  const base = location.pathname.replace(/\/$/, "");
  const element = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;
  const size = { width: 0, height: 0 };
  const queue: ViewInput[] = [];
  let events: EventSource;
  let isPosting = false;
  let isOver = false;

  function setState(state: string, label: string): void {
    document.body.dataset.state = state;
    element("status").textContent = label;
  }

  function finish(outcome: SolveOutcome | "gone"): void {
    const [label, heading, advice] = {
      cleared: ["Cleared", "All done", "The challenge has cleared. You can close this page."],
      expired: ["Expired", "This link has expired", "Run the search or fetch again to get a new one."],
      cancelled: ["Cancelled", "No longer needed", "The request was cancelled. You can close this page."],
      gone: ["Ended", "This link has ended", "It is no longer needed, or it expired."],
    }[outcome] as [string, string, string];
    isOver = true;
    events.close();
    setState(outcome === "cleared" ? "cleared" : "ended", label);
    document.title = `${label} · searchwright`;
    element("heading").textContent = heading;
    element("message").textContent = advice;
    element("problem").textContent = "";
    element("tab").remove();
  }

  async function post(resource: string, body: string): Promise<void> {
    // Under the page's own policy, no-referrer, some browsers send "Origin: null".
    const problem = await fetch(`${base}/${resource}`, {
      method: "POST",
      body,
      referrerPolicy: "same-origin",
    }).then(
      (reply) => (reply.ok ? "" : reply.text()),
      () => "That did not reach the tab. Check your connection and try again.",
    );
    if (!isOver) element("problem").textContent = problem;
  }

  async function flush(): Promise<void> {
    isPosting = true;
    while (queue.length > 0 && !isOver) await post("input", JSON.stringify(queue.splice(0, 40)));
    isPosting = false;
  }

  function onEvent(event: SolveEvent): void {
    if (event.type === "end") finish(event.outcome);
    else if (event.type === "problem") element("problem").textContent = event.message;
    else if (event.type === "hello") {
      element("message").textContent = event.message;
      element("address").textContent = `Began at ${event.url}`;
      element("done").hidden = !event.canFinish;
    } else {
      size.width = event.width;
      size.height = event.height;
      screen.dataset.width = String(event.width);
      screen.src = `data:image/jpeg;base64,${event.jpeg}`;
      if (document.body.dataset.state === "live") return;
      setState("live", "Live");
      element("problem").textContent = "";
    }
  }

  function listen(): void {
    events = new EventSource(`${base}/events`);
    events.onmessage = ({ data }) => onEvent(JSON.parse(data));
    events.onerror = async () => {
      events.close();
      setState("waiting", "Reconnecting…");
      // Only a 404 means the end. A tunnel that is down or a proxy's error may pass.
      const { status } = await fetch(base, { method: "HEAD" }).catch(() => ({ status: 0 }));
      if (status === 404) finish("gone");
      else setTimeout(listen, 1000);
    };
  }

  listen();
  element("done").onclick = () => post("done", "");

  return {
    size,
    send(input) {
      // A slider challenge judges the path of a drag, so moves are dropped only when the tab falls behind.
      const recent = queue.slice(-4);
      if (input.type === "move" && recent.length === 4 && recent.every(({ type }) => type === "move"))
        queue.pop();
      queue.push(input);
      if (!isPosting) void flush();
    },
  };
}

/** Forwards mouse, pen and touch. A second finger is left to the browser, to zoom and pan the picture. */
export function forwardPointer(
  screen: HTMLImageElement,
  keys: HTMLTextAreaElement,
  { size, send }: Remote,
): void {
  type Press = { x: number; y: number; button: "left" | "middle" | "right"; clicks: number };
  let press: Press | undefined;
  let last = { x: 0, y: 0, clicks: 0, at: Number.NEGATIVE_INFINITY };
  /** Set while a touch is held back, because it may yet become a pinch. */
  let touchTimer = 0;

  function place({ clientX, clientY }: MouseEvent): { x: number; y: number } {
    const box = screen.getBoundingClientRect();
    const scale = (offset: number, shown: number, real: number): number =>
      Math.max(0, Math.min(real - 1, Math.round((offset * real) / shown)));
    return {
      x: scale(clientX - box.left, box.width, size.width),
      y: scale(clientY - box.top, box.height, size.height),
    };
  }

  function pressDown(): void {
    clearTimeout(touchTimer);
    touchTimer = 0;
    if (!press) return;
    send({ type: "move", x: press.x, y: press.y });
    send({ type: "down", ...press });
  }

  /** Ends the press. A touch that is still held back is forgotten. */
  function lift(): void {
    if (press && !touchTimer) send({ type: "up", ...press });
    clearTimeout(touchTimer);
    touchTimer = 0;
    press = undefined;
  }

  screen.onpointerdown = (event) => {
    lift();
    if (!event.isPrimary) return;
    screen.setPointerCapture(event.pointerId);
    const { x, y } = place(event);
    const isRepeat = event.timeStamp - last.at < 400 && Math.hypot(x - last.x, y - last.y) < 6;
    last = { x, y, clicks: isRepeat ? (last.clicks % 3) + 1 : 1, at: event.timeStamp };
    press = {
      x,
      y,
      clicks: last.clicks,
      button: (["left", "middle", "right"] as const)[event.button] || "left",
    };
    if (event.pointerType === "touch") touchTimer = window.setTimeout(pressDown, 250);
    else {
      keys.focus({ preventScroll: true });
      pressDown();
    }
  };
  screen.onpointermove = (event) => {
    if (!event.isPrimary) return;
    const { x, y } = place(event);
    if (touchTimer && Math.hypot(x - last.x, y - last.y) * screen.width < 10 * size.width) return;
    if (touchTimer) pressDown();
    if (press) press = { ...press, x, y };
    send({ type: "move", x, y });
  };
  screen.onpointerup = () => {
    if (touchTimer) pressDown();
    lift();
  };
  screen.onpointercancel = lift;
  // Left alone, these would take the focus from `keys`, or act on the picture.
  screen.onmousedown = screen.oncontextmenu = (event: MouseEvent) => event.preventDefault();
  screen.onwheel = (event) => {
    if (event.ctrlKey) return;
    event.preventDefault();
    const unit = [1, 16, size.height][event.deltaMode] || 1;
    send({ type: "wheel", ...place(event), deltaX: event.deltaX * unit, deltaY: event.deltaY * unit });
  };
  for (const button of document.querySelectorAll<HTMLElement>("[data-scroll]")) {
    button.onclick = () => {
      const [x, y] = [size.width / 2, size.height / 2];
      send({ type: "wheel", x, y, deltaX: 0, deltaY: Number(button.dataset.scroll) * y });
    };
  }
}

/** Forwards what is typed into `keys`, an unseen field. `command` is the shortcut key of the tab's system. */
export function forwardKeys(keys: HTMLTextAreaElement, { send }: Remote, command: string): void {
  /** The key that went down for each physical key, as Shift may change before it comes up. */
  const held = new Map<string, string>();
  const NAMED = /^(Enter|Tab|Backspace|Delete|Escape|Home|End|Page(Up|Down)|Arrow\w+)$/;

  function release(code: string): void {
    const key = held.get(code);
    if (key) send({ type: "keyup", key });
    held.delete(code);
  }

  function sendText(): void {
    for (const text of keys.value.match(/.{1,1000}/gsu) || []) send({ type: "text", text });
    keys.value = "";
  }

  keys.onkeydown = (event) => {
    const { key, code } = event;
    const isNamed = NAMED.test(key);
    // Ctrl with Alt is AltGr, which types a character.
    const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey;
    // All else is left to the field, and arrives as text: a paste, an accent, an IME, a phone's keyboard.
    if (event.isComposing || event.keyCode === 229) return;
    if (!isNamed && !(isShortcut ? /^[acxyz]$/i : /^[ -~]$/).test(key)) return;
    event.preventDefault();
    // Modifiers go down and up around each key, so that none stays held when this window loses the focus.
    const modifiers = [isShortcut && command, event.shiftKey && (isNamed || isShortcut) && "Shift"];
    for (const name of modifiers) if (name) send({ type: "keydown", key: name });
    send({ type: "keydown", key });
    held.set(code, key);
    // macOS reports no keyup while Command is down.
    if (isShortcut) release(code);
    for (const name of modifiers) if (name) send({ type: "keyup", key: name });
    if (key === "Escape") keys.blur();
  };
  keys.onkeyup = (event) => release(event.code);
  keys.onblur = () => [...held.keys()].forEach(release);
  keys.onbeforeinput = (event) => {
    const key = { deleteContentBackward: "Backspace", insertLineBreak: "Enter" }[event.inputType];
    if (!key || event.isComposing) return;
    event.preventDefault();
    send({ type: "keydown", key });
    send({ type: "keyup", key });
  };
  keys.oninput = (event) => {
    if (!(event as InputEvent).isComposing) sendText();
  };
  keys.addEventListener("compositionend", sendText);
  (document.getElementById("keyboard") as HTMLElement).onclick = () => keys.focus();
  if (matchMedia("(pointer: fine)").matches) keys.focus({ preventScroll: true });
}
