// Three BullMQ workers, each with a client of its own, share one Redis and so one pace. They run in one
// process here; on three machines the code is the same. Set REDIS_URL, or have redis-server on the PATH.
import { join } from "node:path";
import { Queue, QueueEvents, Worker } from "bullmq";
import { bing, http, SearchClient } from "searchwright";
import { redisStore } from "searchwright/redis";
import { offline } from "./support/offline.js";
import { connectRedis } from "./support/redis.js";

await using demo = await offline();
const { mock, options } = demo;
const connection = await connectRedis(options.stateDir);
const name = `searches-${Date.now()}`;
const minGapMs = 500;

const workers = ["a", "b", "c"].map((id) => {
  const web = new SearchClient({
    ...options,
    engines: [bing({ baseUrl: mock.baseUrls.bing })],
    drivers: [http()],
    stateDir: join(options.stateDir, id),
    store: redisStore(connection, { prefix: `${name}:` }),
    pacing: { minGapMs, burst: 10 },
  });
  const worker = new Worker<{ query: string }>(
    name,
    async (job) => {
      const { results } = await web.search(job.data.query, { limit: 3 });
      console.log(`worker ${id}: ${job.data.query} -> ${results[0]?.title}`);
      return results;
    },
    { connection },
  );
  return { web, worker };
});

const queue = new Queue(name, { connection });
const events = new QueueEvents(name, { connection });
await events.waitUntilReady();
const queries = ["raft consensus", "paxos", "vector clocks", "gossip protocols", "quorum reads", "leases"];
const jobs = await queue.addBulk(queries.map((query) => ({ name: "search", data: { query } })));
await Promise.all(jobs.map((job) => job.waitUntilFinished(events)));

const times = mock.searches().map((request) => request.at);
const gaps = times.slice(1).map((time, index) => time - (times[index] ?? 0));
console.log(`The engine saw gaps of ${gaps.join(", ")} ms; the least allowed is ${minGapMs}.`);
if (Math.min(...gaps) < minGapMs) process.exitCode = 1;

await Promise.all(workers.map(({ web, worker }) => worker.close().then(() => web.close())));
await queue.obliterate();
await Promise.all([events.close(), queue.close()]);
await connection.quit();
