import { loadSettings, parseSite, saveSettings, watchSettings } from "./settings.js";
import { type Activity, watchStatus } from "./status.js";
import { byId, element, markField, showStatus } from "./view.js";

const pause = byId<HTMLInputElement>("pause");
const siteField = byId<HTMLInputElement>("site");

pause.addEventListener("change", () => saveSettings({ paused: pause.checked }));

byId("add-site").addEventListener("submit", (event) => {
  event.preventDefault();
  const added = siteField.value
    .trim()
    .split(/[\s,]+/)
    .map(parseSite);
  const sites = added.filter((site) => site !== undefined);
  markField(siteField, sites.length < added.length ? "Enter a site’s name, such as bank.example." : "");
  if (sites.length < added.length) return;
  siteField.value = "";
  changeSites((listed) => [...new Set([...listed, ...sites])].sort());
});

let changing = Promise.resolve();

/** One change at a time, so that a quick second one does not undo the first. */
function changeSites(change: (listed: string[]) => string[]): void {
  changing = changing.then(async () => saveSettings({ neverOpen: change((await loadSettings()).neverOpen) }));
}

function siteRow(site: string): HTMLElement {
  const remove = element("button", "Remove");
  remove.ariaLabel = `Remove ${site}`;
  remove.addEventListener("click", () => changeSites((listed) => listed.filter((each) => each !== site)));
  const row = element("li");
  row.append(element("span", site), remove);
  return row;
}

function activityRow({ at, action, url }: Activity): HTMLElement {
  const time = new Date(at).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit" });
  const row = element("li");
  row.title = url;
  row.dataset.action = action;
  row.append(
    element("b", action),
    element("span", url.replace(/^https?:\/\/(www\.)?/, "")),
    element("time", time),
  );
  return row;
}

showStatus();
watchSettings(({ paused, neverOpen }) => {
  pause.checked = paused;
  byId("sites").replaceChildren(...neverOpen.map(siteRow));
});
watchStatus(({ activity }) => byId("activity").replaceChildren(...activity.map(activityRow)));
