import { type ExtensionSettings, watchSettings } from "./settings.js";
import { type ConnectionState, watchStatus } from "./status.js";

const WORDING: Record<ConnectionState | "paused", [title: string, detail: string]> = {
  unpaired: ["Not paired", "Enter the address and the code that “searchwright extension” prints."],
  waiting: ["Waiting for the relay", "It starts at ADDRESS with a program’s first call."],
  refused: ["Pairing code not accepted", "The program at ADDRESS has another code. Enter the current one."],
  stranger: ["No relay there", "Another program answers at ADDRESS. Check the address."],
  connected: ["Connected", "Your programs can open pages through ADDRESS."],
  paused: ["Paused", "No page is opened or read until you turn Pause off."],
};

export function byId<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** An element that holds `text` as text, whatever that contains. */
export function element<Name extends keyof HTMLElementTagNameMap>(
  name: Name,
  text = "",
): HTMLElementTagNameMap[Name] {
  return Object.assign(document.createElement(name), { textContent: text });
}

/** Shows what is wrong with a field, or with "" that nothing is. */
export function markField(field: HTMLInputElement, problem: string): void {
  field.setAttribute("aria-invalid", String(problem !== ""));
  byId(`${field.id}-problem`).textContent = problem;
}

/** Keeps the page's status card current. */
export function showStatus(): void {
  let settings: ExtensionSettings | undefined;
  let state: ConnectionState | undefined;
  const render = (): void => {
    if (!settings || !state) return;
    const shown = !settings.code ? "unpaired" : settings.paused ? "paused" : state;
    const [title, detail] = WORDING[shown];
    byId("status").dataset.state = shown;
    byId("status-title").textContent = title;
    byId("status-detail").textContent = detail.replace("ADDRESS", settings.address);
  };
  watchSettings((now) => {
    settings = now;
    render();
  });
  watchStatus((now) => {
    state = now.state;
    render();
  });
}
