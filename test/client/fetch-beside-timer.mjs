// Fetches a URL while a timer runs, and prints how the fetch ended and the timer's longest delay.
import { http, SearchClient } from "searchwright";

const [url, stateDir] = process.argv.slice(2);
const network = { allowHosts: ["127.0.0.1"], allowPrivate: ["127.0.0.1"] };
const web = new SearchClient({ drivers: [http()], network, stateDir });
/** Processor time, which unlike the wall clock stands still while a busy machine runs other programs. */
function now() {
  const { user, system } = process.cpuUsage();
  return user + system;
}
const ticks = [now()];
const timer = setInterval(() => ticks.push(now()), 10);
const answer = await web
  .fetch(url, { query: "needle", maxTokens: 200, timeoutMs: 90_000 })
  .catch((error) => error);
ticks.push(now());
clearInterval(timer);
await web.close();

const longestGap = Math.max(...ticks.slice(1).map((tick, index) => tick - ticks[index]));
const { code, status, content } = answer;
console.log(JSON.stringify({ code, status, content, blockedShare: longestGap / (ticks.at(-1) - ticks[0]) }));
