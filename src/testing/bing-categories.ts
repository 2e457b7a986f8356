import { type Html, href, html } from "./html.js";
import { thumbnailUrl } from "./pictures.js";
import { ageText, dateText, durationText, type Listing, PAGE_SIZE, topicOf, withAds } from "./results.js";
import type { MockCall } from "./server.js";
import type { MockMode, MockResult } from "./types.js";

/** The list of each category but the web, as on its page and in each further part. */
export const CATEGORY_LISTS = { news: newsList, images: imageList, videos: videoList };

function newsList({ results, query }: Listing, { origin }: MockCall): Html {
  const card = ({ title, url, snippet, source, date }: MockResult): Html =>
    html`<div class="news-card newsitem" data-url="${url}" data-title="${title}" data-author="${source}">
      <div class="image"><a class="imagelink" href="${url}"><img width="64" src="${thumbnailUrl("", url)}"></a></div>
      <div class="caption"><div class="source"><a aria-label="Search news from ${source}" href="/news/search">${source}</a>
        ${date && html`<span aria-label="${ageText(date)}">${ageText(date)}</span>`}</div>
        <a class="title" href="${url}"><h2>${title}</h2></a><div class="snippet">${snippet}</div></div></div>`;
  const ad = {
    title: `Advert: buy ${topicOf(query)}`,
    url: `${origin}/aclk?ld=mock`,
    snippet: "A made-up offer.",
  };
  return html`<div id="algocore">${withAds(results.map(card), () => card(ad))}</div>`;
}

/** In `off_topic` mode it is Bing's silent refusal: one unrelated picture, and no link to more. */
function imageList(listing: Listing, { origin, request }: MockCall, mode: MockMode): Html {
  const isDecoy = mode === "off_topic";
  const shown = isDecoy
    ? listing.results
        .slice(0, 1)
        .map((result) => ({ ...result, title: "Unrelated", url: "https://decoy.example/" }))
    : listing.results;
  const tiles = shown.map(({ title, url, imageUrl = url, width = 0, height = 0 }) => {
    const data = { t: title, purl: url, murl: imageUrl, turl: thumbnailUrl(origin, imageUrl) };
    const link = href("/images/search", { view: "detailV2", expw: width, exph: height });
    return html`<li><div class="iuscp"><a class="iusc" m="${JSON.stringify(data)}" href="${link}"><img width="64" src="${data.turl}"></a></div></li>`;
  });
  const next = href("/images/async", { q: request.params.q ?? "", first: listing.page * PAGE_SIZE + 1 });
  return html`<div class="dgControl" data-nexturl="${listing.hasNext && !isDecoy && next}"><ul>${tiles}</ul></div>`;
}

/** As on Bing, the tiles are inside `noscript`, and their visible link leads to its own player. */
function videoList({ results }: Listing, { origin }: MockCall): Html {
  const tiles = results.map(({ title, url, source, date, durationSeconds }) => {
    const meta = { murl: url, turl: thumbnailUrl(origin, url) };
    const data = { vt: title, murl: url, du: durationSeconds && durationText(durationSeconds) };
    return html`<div class="mc_vtvc" mmeta="${JSON.stringify(meta)}"><a href="/videos/riverview/relatedvideo">
      <div class="mc_vtvc_title">${title}</div>
      <div class="mc_vtvc_meta_row"><span class="meta_pd_content">${date && dateText(date)}</span></div>
      <div class="mc_vtvc_meta_row"><span>${source}</span></div><div vrhm="${JSON.stringify(data)}"></div></a></div>`;
  });
  return html`<div class="dg_b"><noscript>${tiles}</noscript></div>`;
}
