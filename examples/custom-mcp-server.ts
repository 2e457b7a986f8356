// Your own MCP server, with searchwright's tools beside one of yours. Here a client in the same process
// calls it; to serve a real one, pass `() => createServer(web)` to the SDK's serveStdio or createMcpHandler.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { SearchClient } from "searchwright";
import { registerTools } from "searchwright/mcp";
import { offline } from "./support/offline.js";

function createServer(web: SearchClient): McpServer {
  const server = new McpServer({ name: "research", version: "1.0.0" });
  server.registerTool("today", { description: "Today's date" }, () => ({
    content: [{ type: "text", text: new Date().toDateString() }],
  }));
  registerTools(server, web, { prefix: "web_", tools: ["search", "fetch", "resume"] });
  return server;
}

await using demo = await offline();
await using web = new SearchClient(demo.options);

const client = new Client({ name: "example", version: "1.0.0" });
const [near, far] = InMemoryTransport.createLinkedPair();
await Promise.all([createServer(web).connect(far), client.connect(near)]);

const { tools } = await client.listTools();
console.log(tools.map(({ name }) => name));
const { content } = await client.callTool({ name: "web_search", arguments: { query: "raft", k: 2 } });
assert(content[0]?.type === "text");
const answer = JSON.parse(content[0].text);
assert.equal(answer.status, "ok");
console.log(answer.results);
await client.close();
