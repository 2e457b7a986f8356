import { randomUUID } from "node:crypto";
import { type Html, href, html, json } from "./html.js";
import type { Scenario } from "./scenario.js";
import type { MockCall, MockReply } from "./server.js";
import type { MockRequest } from "./types.js";

/** Where the controls of every challenge are, in CSS pixels from the top left of the tab. */
export const MOCK_CHALLENGE = {
  /** Click here, after any other task. */
  checkbox: { x: 70, y: 190 },
  /** With `task: "type"`, click here and type `word`. */
  field: { x: 190, y: 250 },
  /** What to type into `field`. */
  word: "Not a robot!",
  /** With `task: "drag"`, drag from one to the other. */
  slider: { from: { x: 70, y: 250 }, to: { x: 320, y: 250 } },
} as const;

const FRAME = { left: 40, top: 160, width: 304, height: 130 };

/** The challenges that were shown. Each is a frame from another site, as real ones are. */
export class Challenges {
  readonly #shown = new Map<string, { engine: MockRequest["engine"]; solved: boolean }>();

  constructor(private readonly scenario: Scenario) {}

  /** Begins a challenge and gives its id. */
  open({ request }: MockCall): string {
    const id = randomUUID();
    this.#shown.set(id, { engine: request.engine, solved: false });
    return id;
  }

  isSolved(id: string): boolean {
    return this.#shown.get(id)?.solved ?? false;
  }

  solveAll(engine: MockRequest["engine"]): void {
    for (const challenge of this.#shown.values()) challenge.solved ||= challenge.engine === engine;
  }

  /** The frame, and a script that runs `onSolved` once the browser has its cookie. */
  widget(id: string, onSolved: Html): Html {
    const source = this.scenario.siteUrl.replace("127.0.0.1", "localhost") + href("/mock/widget", { id });
    const { left, top, width, height } = FRAME;
    return html`<iframe title="Challenge" src="${source}"
      ${" "}style="position:fixed;left:${left}px;top:${top}px;width:${width}px;height:${height}px;border:0"></iframe>
      ${this.script(id, onSolved)}`;
  }

  /** A script that polls the challenge and runs `onSolved` once it is solved. */
  script(id: string, onSolved: Html): Html {
    return html`<script>(async () => {
        const ask = () => fetch(${json(href("/mock/status", { id }))}).then((reply) => reply.ok && reply.status, () => 0);
        while ((await ask()) !== 200) await new Promise((resolve) => setTimeout(resolve, 200));
        ${onSolved};
      })()</script>`;
  }

  /** Answers the requests of `widget`. */
  route(call: MockCall): MockReply | undefined {
    const { id = "" } = call.request.params;
    const challenge = this.#shown.get(id);
    if (!challenge) return undefined;
    switch (call.request.path) {
      case "/mock/widget":
        return { body: this.#frame(id) };
      case "/mock/solve":
        challenge.solved = true;
        return {};
      case "/mock/status":
        return challenge.solved ? { cookie: this.scenario.grant(call, "solved") } : { status: 204 };
      default:
        return undefined;
    }
  }

  #frame(id: string): Html {
    const { word } = MOCK_CHALLENGE;
    const { control, isDone } = {
      click: {
        control: html`<small id="task">A made-up challenge from the mock engine</small>`,
        isDone: html`true`,
      },
      type: {
        control: html`<input id="task" autocomplete="off" placeholder="First type: ${word}">`,
        isDone: html`task.value === ${json(word)}`,
      },
      drag: {
        control: html`<input id="task" type="range" value="0" title="First drag this to the end">`,
        isDone: html`task.value > 90`,
      },
    }[this.scenario.options.challenge?.task ?? "click"];
    return html`<!doctype html><meta charset="utf-8"><title>Challenge</title>
      <style>
        body{margin:0;height:100vh;box-sizing:border-box;border:1px solid #ccc;background:#f9f9f9;font:15px sans-serif}
        body>*{position:fixed;margin:0;box-sizing:border-box}
        #box{left:16px;top:16px;width:28px;height:28px}label{left:56px;top:21px}
        #task{left:20px;top:75px;width:268px;height:30px}
      </style>
      <body><input id="box" type="checkbox"><label for="box">I am a person</label>${control}
      <script>box.onclick = (event) => {
        if (event.isTrusted && ${isDone}) fetch(${json(href("/mock/solve", { id }))}, { method: "POST" });
        else event.preventDefault();
      }</script></body>`;
  }
}
