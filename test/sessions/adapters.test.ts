import { createTools as createAiTools } from "searchwright/ai";
import { createTools } from "searchwright/langchain";
import { expect, test } from "vitest";
import { echoClient } from "../tools/support.js";
import { PASSWORD, useSessions, useSite } from "./support.js";

const site = useSite();
const web = useSessions(site);

test("LangChain and the AI SDK drive the same session, under a prefix", async () => {
  const { client } = echoClient();
  const options = { tools: ["browser", "search"], prefix: "web_", sessions: web.sessions };
  const tools = createTools(client, options);
  const invoke = (name: string, args: object) => tools.find((tool) => tool.name === name)?.invoke(args);
  const { sessionId } = JSON.parse(await invoke("web_browser_start_session", {}));
  const stale = await invoke("web_browser_click", { sessionId, ref: "e404" });
  expect(stale).toContain("with web_browser_snapshot");
  expect(await invoke("web_browser_navigate", { sessionId, url: "browser_tabs" })).toContain(
    '\\"browser_tabs',
  );
  const call = { toolCallId: "1", messages: [] };
  const url = site.add(`<h2><a href="/">Both</a></h2>`);
  await createAiTools(client, options).web_browser_navigate?.execute?.({ sessionId, url }, call);

  expect(await invoke("web_browser_snapshot", { sessionId })).toContain('\n- link "Both" [heading] [ref=e1]');
  expect(await invoke("web_browser_click", { sessionId, ref: "e9" })).toContain("with web_browser_snapshot");
  expect(await invoke("web_search", { query: PASSWORD })).toMatch(/^(?!.*cr#t).*\[REDACTED\]/s);
});

test("the browser tools are refused without sessions, so that they never get a laxer policy", () => {
  expect(() => createTools(echoClient().client, { tools: ["browser"] })).toThrow(
    "new BrowserSessions({ network })",
  );
});
