// Lists a site's URLs, then reads its pages one by one, as you would to fill an index.
import { SearchClient } from "searchwright";
import { offline } from "./support/offline.js";

await using demo = await offline();
await using web = new SearchClient(demo.options);
const docs = `${demo.mock.siteUrl}/docs/`;

const { urls } = await web.map(docs);
console.log(`The site has ${urls.length} pages.`);

const crawl = web.crawl(docs, { excludePaths: ["/docs/changelog"] });
for await (const { url, page, error } of crawl) {
  console.log(url, page ? `${page.title}: ${page.tokens} tokens, by ${page.driver}` : error?.message);
}

const { skipped, warnings } = crawl.summary;
for (const { url, reason } of skipped) console.log(`Skipped ${url}: ${reason}`);
for (const { message } of warnings) console.log(`Cut short: ${message}`);
