// Works a page as an agent would: look, act on a ref, look again. The mock engine stands in for a site.
import assert from "node:assert/strict";
import { BrowserSessions } from "searchwright/sessions";
import { startMockEngine } from "searchwright/testing";

const mock = await startMockEngine();
const site = new URL(mock.baseUrls.bing);
const sessions = new BrowserSessions({ network: { allowHosts: [site.host], allowPrivate: [site.host] } });

try {
  const session = await sessions.start();
  await session.navigate(`${mock.baseUrls.bing}/search?q=paxos`);

  const { matches } = await session.find(/^- (searchbox|textbox)/);
  const ref = /\[ref=(e\d+)\]/.exec(matches[0] ?? "")?.[1];
  assert.ok(ref, "The page has a search box.");
  const { url } = await session.type(ref, "raft consensus", { submit: true });

  assert.match(url, /raft\+consensus/);
  console.log((await session.snapshot({ maxChars: 800 })).content);
} finally {
  await sessions.close();
  await mock.close();
}
