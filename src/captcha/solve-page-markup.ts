import { createHash } from "node:crypto";
import { BASE_POLICY } from "./solve-page-http.js";
import { connect, forwardKeys, forwardPointer } from "./solve-page-script.js";

const STYLE = `
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --text: #1b1f24; --soft: #59636e;
  --line: #d5dae0; --accent: #1f62d6; --good: #177a3a; --bad: #b42318 }
@media (prefers-color-scheme: dark) {
  :root { --page: #101317; --card: #1b2027; --text: #e8ecf1; --soft: #9aa5b1;
    --line: #343c46; --accent: #3272e0; --good: #4cc574; --bad: #ff8f85 }
}
* { box-sizing: border-box }
[hidden] { display: none !important }
body { margin: 0; background: var(--page); color: var(--text); font: 16px/1.45 system-ui, sans-serif }
main { width: fit-content; min-width: min(100%, 520px); max-width: 100%; margin: auto; padding: 16px clamp(10px, 2vw, 20px) }
header { display: flex; gap: 12px; align-items: center; justify-content: space-between }
h1 { margin: 0; font-size: 20px }
p { contain: inline-size; margin: 4px 0 0; overflow-wrap: anywhere }
#message, #hint { color: var(--soft) }
#problem { color: var(--bad) }
#status { flex: none; padding: 3px 12px; border: 1px solid var(--line); border-radius: 99px;
  background: var(--card); color: var(--soft); font-size: 14px }
#status::before { content: ""; display: inline-block; width: 8px; height: 8px; margin-right: 7px;
  border-radius: 50%; background: currentColor }
[data-state=live] #status, [data-state=cleared] #status { color: var(--good) }
#tab { margin-top: 14px }
#window { position: relative; overflow: hidden; border: 1px solid var(--line); border-radius: 10px;
  background: var(--card); box-shadow: 0 4px 18px #0001 }
#window:focus-within { border-color: var(--accent) }
#address { contain: inline-size; overflow: hidden; padding: 7px 14px; border-bottom: 1px solid var(--line);
  color: var(--soft); font: 13px/1.5 ui-monospace, monospace; white-space: nowrap; text-overflow: ellipsis }
#screen { display: block; margin: auto; max-width: 100%; max-height: max(320px, 100vh - 200px);
  touch-action: pinch-zoom; user-select: none; -webkit-user-select: none; -webkit-touch-callout: none }
#screen:not([src]) { visibility: hidden; height: 240px; pointer-events: none }
[data-state=waiting] #screen { opacity: .45 }
#keys { position: absolute; top: 0; left: 0; width: 1px; height: 1px; opacity: 0; font-size: 16px; pointer-events: none }
footer { contain: inline-size; display: flex; flex-wrap: wrap; gap: 8px; align-items: center; margin-top: 10px }
#hint { flex: 99 1 280px; margin: 0; font-size: 14px }
button { padding: 9px 14px; border: 1px solid var(--line); border-radius: 8px; background: var(--card);
  color: inherit; font: inherit; cursor: pointer }
#done { flex: 1 0 auto; border-color: var(--accent); background: var(--accent); color: #fff; font-weight: 600 }
@media (any-pointer: coarse) { .mouse { display: none } }
@media not all and (any-pointer: coarse) { .touch { display: none } }
:is([data-state=cleared], [data-state=ended]) main { width: min(460px, 100% - 24px); min-width: 0; margin-top: 20vh;
  padding: 24px; border: 1px solid var(--line); border-radius: 12px; background: var(--card) }
`;

// A bundler that keeps function names wraps the inner ones in calls of __name.
const SCRIPT = `{
const __name = (value) => value;
const screen = document.getElementById("screen");
const keys = document.getElementById("keys");
const remote = (${connect})(screen);
(${forwardPointer})(screen, keys, remote);
(${forwardKeys})(keys, remote, "${process.platform === "darwin" ? "Meta" : "Control"}");
}`.replaceAll("\r", "");

/** The same for every challenge: what differs arrives as events and is set as text. */
export const PAGE_HTML = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>Your help is needed · searchwright</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
</head>
<body data-state="waiting">
<main>
  <header><h1 id="heading">Your help is needed</h1><span id="status" role="status">Connecting…</span></header>
  <p id="message" aria-live="polite"></p>
  <noscript><p>This page needs JavaScript to show the tab.</p></noscript>
  <p id="problem" role="alert"></p>
  <div id="tab">
    <div id="window">
      <div id="address"></div>
      <img id="screen" alt="The tab that waits for you, live" draggable="false">
      <textarea id="keys" aria-label="Type into the tab. Escape leaves it."
        autocapitalize="off" autocomplete="off" autocorrect="off" spellcheck="false"></textarea>
    </div>
    <footer>
      <p id="hint">
        <span class="mouse">Click, drag, type and paste as if the tab were yours.</span>
        <span class="touch">Tap and drag as if the tab were yours. Use two fingers to zoom in and move around.</span>
      </p>
      <button id="keyboard" class="touch">Keyboard</button>
      <button class="touch" data-scroll="-1" aria-label="Scroll up">↑</button>
      <button class="touch" data-scroll="1" aria-label="Scroll down">↓</button>
      <button id="done" hidden>I have finished</button>
    </footer>
  </div>
</main>
<script>${SCRIPT}</script>
</body>
</html>`;

const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** Allows the page's own script and style, its pictures and its requests, and nothing else. */
export const PAGE_POLICY = `${BASE_POLICY}; script-src ${hashOf(SCRIPT)}; style-src ${hashOf(STYLE)}; img-src data:; connect-src 'self'`;
