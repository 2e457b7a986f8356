/** The state of the connection to the relay. */
export type ConnectionState = "unpaired" | "waiting" | "refused" | "stranger" | "connected";

/** One thing that the extension did. */
export interface Activity {
  at: number;
  action: "Opened" | "Searched" | "Showed" | "Refused";
  url: string;
}

/** What the worker tells the popup and the options page. It is kept in memory, until Chrome closes. */
interface Status {
  state: ConnectionState;
  activity: Activity[];
}

const MAX_ACTIVITY = 20;
const MAX_URL_LENGTH = 300;

let writing = Promise.resolve();

async function loadStatus(): Promise<Status> {
  return { state: "waiting", activity: [], ...(await chrome.storage.session.get<Partial<Status>>()) };
}

export function reportState(state: ConnectionState): void {
  void chrome.storage.session.set({ state });
}

export function reportActivity(action: Activity["action"], url: string): void {
  const entry = { at: Date.now(), action, url: url.slice(0, MAX_URL_LENGTH) };
  writing = writing
    .then(loadStatus)
    .then(({ activity }) =>
      chrome.storage.session.set({ activity: [entry, ...activity].slice(0, MAX_ACTIVITY) }),
    )
    .catch(() => {});
}

/** Calls back with the status now, and after each change. */
export function watchStatus(listener: (status: Status) => unknown): void {
  const tell = (): void => void loadStatus().then(listener);
  chrome.storage.session.onChanged.addListener(tell);
  tell();
}
