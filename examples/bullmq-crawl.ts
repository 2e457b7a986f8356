// Three BullMQ workers crawl one site. Each job is one page, the job's id keeps a URL from being queued twice, and
// the Redis store gives all workers one pace. Set REDIS_URL, or have redis-server on the PATH.
import { hash } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue, Worker } from "bullmq";
import { http, SearchClient } from "searchwright";
import { redisStore } from "searchwright/redis";
import { offline } from "./support/offline.js";
import { connectRedis } from "./support/redis.js";

await using demo = await offline();
const { mock, options } = demo;
const connection = await connectRedis(options.stateDir);
const name = `crawl-${Date.now()}`;
const start = `${mock.siteUrl}/docs/`;
const hostGapMs = 300;

const queue = new Queue<{ url: string }>(name, { connection });
// BullMQ ignores a job whose id it has, so finished jobs are kept until the crawl is over.
const enqueue = (url: string) => queue.add("page", { url }, { jobId: hash("sha256", url) });

const workers = ["a", "b", "c"].map((id) => {
  const web = new SearchClient({
    ...options,
    drivers: [http()],
    stateDir: join(options.stateDir, id),
    store: redisStore(connection, { prefix: `${name}:` }),
    pacing: { hostGapMs },
  });
  const readPage = async ({ data }: { data: { url: string } }) => {
    const crawl = web.crawl(data.url, {
      includePaths: ["/docs/"],
      // This site's playground needs a browser, which these workers do without.
      excludePaths: ["/docs/playground"],
      sitemaps: data.url === start,
      maxAgeMs: 600_000, // Lets the worker keep robots.txt between jobs.
      // Links that scope and robots.txt allow go to the shared queue, not to this worker's own.
      filter: ({ url }) => enqueue(url).then(() => false),
    });
    for await (const { url, page, error } of crawl) {
      // Two URLs can redirect to one page, which the set catches.
      if (await connection.sadd(`${name}:read`, url))
        console.log(`worker ${id}: ${page?.title ?? error?.message}`);
    }
  };
  return { web, worker: new Worker(name, readPage, { connection }) };
});

await enqueue(start);
while ((await queue.getJobCountByTypes("waiting", "active")) > 0) await sleep(100);

const pages = mock.requests.filter(({ path }) => /^\/docs\/[^.]*$/.test(path));
const distinct = new Set(pages.map(({ path }) => path)).size;
const spanMs = (mock.requests.at(-1)?.at ?? 0) - (mock.requests[0]?.at ?? 0);
const meanGapMs = Math.round(spanMs / (mock.requests.length - 1));
console.log(`The site saw ${pages.length} requests for ${distinct} pages, on average ${meanGapMs} ms apart.`);
if (pages.length !== 7 || distinct !== 7 || meanGapMs < hostGapMs * 0.9) process.exitCode = 1;

await Promise.all(workers.map(({ web, worker }) => worker.close().then(() => web.close())));
await connection.del(`${name}:read`);
await queue.obliterate();
await queue.close();
await connection.quit();
