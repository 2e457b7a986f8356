// One of several processes that search at once. It starts when its parent says so.
import { once } from "node:events";
import { bing, SearchClient } from "searchwright";
import { redisStore } from "searchwright/redis";

const { baseUrl, redisUrl, queries, options } = JSON.parse(process.argv[2]);
const redis = redisUrl && new (await import("ioredis")).Redis(redisUrl);
const store = redis && redisStore(redis, { timeoutMs: 30_000 });
const web = new SearchClient({ ...options, engines: [bing({ baseUrl })], store });
process.send("ready");
await once(process, "message");
await Promise.all(queries.map((query) => web.search(query, { driver: "http", limit: 5 })));
await web.close();
await redis?.quit();
process.disconnect();
