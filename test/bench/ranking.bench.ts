// Measures how ranking grows with a page's size, and how long the main thread is busy. An argument sets the rounds.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { http, SearchClient } from "searchwright";
import { inTurns, median, report, scratchDir } from "./support/measure.js";

/** A long manual page: about 50,000 tokens. */
const USUAL_CHARACTERS = 200_000;

/** Markdown, which takes next to no time to read. Each round has its own, so that no index is reused. */
function pageOf(characters: number, round: number): string {
  let text = `# Manual ${round}\n\n`;
  for (let n = 0; text.length < characters; n++) {
    const prose = `The keeper of tower${n} climbs [the stairs](https://a.example/${n}) and logs the weather. `;
    text += `## setting_${n}\n\n${prose.repeat(4)}Its values are:\n\n- on\n- off\n\n| Key | Default |\n| --- | --- |\n| size | ${n} |\n\n`;
  }
  return text;
}

let page = "";
const server = createServer((_, response) =>
  response.writeHead(200, { "content-type": "text/markdown" }).end(page),
);
await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
const network = { allowHosts: ["127.0.0.1"], allowPrivate: true };
const web = new SearchClient({ drivers: [http()], network, stateDir: scratchDir(), pacing: false });

const busyMs: number[] = [];
const ranking = (characters: number) => async (round: number) => {
  page = pageOf(characters, round);
  const before = performance.eventLoopUtilization();
  const began = performance.now();
  await web.fetch(url, {
    query: "What is the default size of setting_77?",
    maxTokens: 500,
    include: ["passages"],
  });
  if (characters > USUAL_CHARACTERS) busyMs.push(performance.eventLoopUtilization(before).active);
  return performance.now() - began;
};
const rounds = Number(process.argv[2] ?? 9);
const [large = 0, usual = 0] = await inTurns([ranking(USUAL_CHARACTERS * 10), ranking(USUAL_CHARACTERS)], {
  rounds,
});
report("ranking a page of ten times the size", [large, usual], 12);
report("the main thread's busy time, against ranking that page", [median(busyMs), large], 0.1);
await web.close();
server.close();
