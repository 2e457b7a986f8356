// A CAPTCHA strategy of your own: it posts the solve page's address to a chat webhook, and waits.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { type CaptchaStrategy, SearchClient } from "searchwright";
import { offline } from "./support/offline.js";

function notifyByWebhook(webhookUrl: string): CaptchaStrategy {
  return {
    waitMs: 120_000,
    // For a person on another machine, add: solvePage: { port: 8790, publicUrl: "https://agent.example.com" }
    async handle({ message, signal }) {
      const headers = { "content-type": "application/json" };
      const body = JSON.stringify({ text: message });
      const reply = await fetch(webhookUrl, { method: "POST", headers, body, signal });
      return reply.ok ? "paused" : "given_up";
    },
  };
}

await using demo = await offline();
demo.mock.setMode("google", "challenge");

// This stands for the chat service, and for the person who follows the link.
await using chat = createServer(async (request, response) => {
  console.log("The webhook got:", await json(request));
  response.end();
  demo.mock.solve("google");
});
await once(chat.listen(0, "127.0.0.1"), "listening");
const webhookUrl = `http://127.0.0.1:${(chat.address() as AddressInfo).port}`;

await using web = new SearchClient({ ...demo.options, captcha: notifyByWebhook(webhookUrl) });
const { results } = await web.search("raft vs paxos", { engine: "google" });
console.log(`After the solve: ${results.length} results, the first being "${results[0]?.title}".`);
