import type { RequestListener } from "node:http";
import { type ApiEngine, type FetchOptions, http, relay, SearchClient } from "searchwright";
import { describe, expect, it } from "vitest";
import { WebSocketServer } from "ws";
import { pdf, pdfLine, prose } from "../content/support.js";
import { sharedChrome } from "../relay/support.js";
import { runCli } from "../support/cli.js";
import { sharedBrowser } from "../support/client.js";
import { reply, site } from "../support/driver-contract.js";
import { closing, failure, LOOPBACK, tempDir } from "../support/resources.js";

type Routes = Parameters<typeof site>[0];
type DriverName = "stealth" | "relay" | "http";

const browser = sharedBrowser();
const chrome = sharedChrome();

const article = (part: string, after = "") =>
  `<!doctype html><title>Harbour</title><nav><a href="/">Home</a></nav><main><article><h1>Harbour</h1>
  ${prose("Before", 25)}${prose("Opening", 25)}${part}${prose("After", 5)}</article></main>${after}`;
const frame = (src: string, attributes = 'width="600" height="200"') =>
  `<iframe src="${src}" ${attributes}></iframe>`;
const DUES = `<table><tr><th>Port<th>Dues<tr><td><a href="kinsale">Kinsale</a><td>77</table><p hidden>Secret</p>`;
const PDF = reply(200, { "content-type": "application/pdf" }, pdf([pdfLine("The lease ends in 2031", 700)]));
const FAR = '<div style="height:3000px"></div>';
const never: RequestListener = () => {};
const slow: RequestListener = (_request, response) => setTimeout(() => response.end("64 euros"), 1000);

/** Fetches `/` of a site. In a route, `OTHER` stands for the same server under another site's name. */
async function fetchWith(name: DriverName, routes: Routes, options: FetchOptions = {}) {
  const filled: Routes = {};
  const server = await site(filled);
  new WebSocketServer({ server: server.server }).on("connection", (socket) =>
    setTimeout(() => socket.send("64 euros"), 1000),
  );
  const other = `http://localhost:${server.port}`;
  for (const [path, route] of Object.entries(routes))
    filled[path] = typeof route === "string" ? route.replaceAll("OTHER", other) : route;
  const web = closing(
    new SearchClient({
      drivers: { stealth: browser, relay: [relay({ port: chrome.port })], http: [http()] }[name],
      stateDir: name === "relay" ? chrome.stateDir : tempDir(),
      network: { ...LOOPBACK, allowPrivate: [server.host, `localhost:${server.port}`] },
      pacing: false,
    }),
  );
  const page = await web.fetch(`${server.url}/`, options);
  const lacks = page.warnings
    .filter(({ code }) => code === "incomplete_content")
    .map(({ message }) => message);
  return { ...page, lacks, origin: server.url, other, paths: server.paths };
}

describe.each(["stealth", "relay", "http"] as const)("with the %s driver", (name) => {
  const fetch = (routes: Routes, options?: FetchOptions) => fetchWith(name, routes, options);

  it.each([
    ["of the same origin", frame("/data/dues")],
    ["of another site", frame("OTHER/data/dues")],
    ["behind a redirect, in a figure", `<figure>${frame("/moved")}</figure>`],
    ["inside a frame", frame("OTHER/outer")],
    ["that is lazy", FAR + FAR + frame("OTHER/data/dues", 'loading="lazy"')],
  ])("a frame %s is read in place", async (_name, part) => {
    const { content, lacks } = await fetch({
      "/": article(part),
      "/data/dues": DUES,
      "/moved": reply(302, { location: "/data/dues" }),
      "/outer": prose("Outer", 10) + frame("/data/dues"),
    });
    expect(content).toMatch(/Opening[\s\S]*\| \[Kinsale\]\(http:\S+\/data\/kinsale\) \| 77 \|[\s\S]*After/);
    expect(content).not.toContain("Secret");
    expect(lacks).toEqual([]);
  });

  it("frames keep their order, with srcdoc and beside the text's container", async () => {
    const { content } = await fetch({
      "/": `<main><h1>Harbour</h1>${frame("/a")}<div>${prose("Body", 20)}<iframe srcdoc="<p>Second</p>"></iframe>
        ${prose("More", 20)}</div>${frame("OTHER/b")}</main>`,
      "/a": "<p>First</p>",
      "/b": "<p>Third</p>",
    });
    expect(content).toMatch(/First[\s\S]*Body[\s\S]*Second[\s\S]*More[\s\S]*Third/);
  });

  it("a page that only wraps another site's page gives that text", async () => {
    const { content } = await fetch({ "/": frame("OTHER/inner"), "/inner": article("") });
    expect(content).toContain("Opening");
  });

  it("adverts, widgets and hidden frames are neither read nor named", async () => {
    const frames = [
      frame("OTHER/x", 'width="300" height="250"'),
      `<div class="ad-slot">${frame("OTHER/x")}</div>`,
      frame("OTHER/x", 'title="Advertisement"'),
      frame("OTHER/ads/unit"),
      frame("/x", 'width="1" height="1"'),
      frame("/x", 'style="display:none"'),
      `<div id="comments">${frame("/x")}</div>`,
    ];
    const { content, lacks } = await fetch({
      "/": article(frames.join(""), `<aside>${frame("/x")}</aside>`),
      "/x": "<p>Buy now</p>",
    });
    expect(content).not.toContain("Buy now");
    expect(lacks).toEqual([]);
  });

  it("what cannot be read is named with its URL", async () => {
    const parts = `${frame("/gone", 'title="Dues"')}${frame("/map")}${frame("OTHER/player/1")}<embed src="/lease.pdf">`;
    const { content, lacks, origin, other } = await fetch({
      "/": article(parts),
      "/gone": reply(404, { "content-type": "text/html" }, "<p>Not found</p>"),
      "/map": "<canvas></canvas>",
      "/lease.pdf": PDF,
    });
    expect(content).not.toContain("Not found");
    expect(lacks).toEqual([
      `The content lacks a frame that could not be read as text, "Dues": ${origin}/gone`,
      `The content lacks a frame that could not be read as text: ${origin}/map`,
      `The content lacks an embedded video or audio player: ${other}/player/1`,
      `The content lacks an embedded PDF: ${origin}/lease.pdf`,
    ]);
  });

  it.each(["directly", "by a redirect"])(
    "a frame that reaches a refused address %s stays out",
    async (way) => {
      const barred = await site({ "/": "<p>Private</p>" });
      const { content, lacks } = await fetch(
        {
          "/": article(frame(way === "directly" ? barred.url : "/moved")),
          "/moved": reply(302, { location: barred.url }),
        },
        { timeoutMs: 12_000 },
      );
      expect(content).not.toContain("Private");
      expect(lacks).toEqual([expect.stringContaining("a frame")]);
      // The user's own Chrome loads what its pages ask for. Only the reading is refused there.
      if (name !== "relay") expect(barred.paths).toEqual([]);
    },
  );

  it.each([
    '<embed src="/lease.pdf" type="application/pdf" width="800" height="600">',
    '<object data="/get?id=1" type="application/pdf" width="800" height="600">No viewer</object>',
    frame("/lease.pdf#toolbar=0"),
    frame("/pdfjs/viewer.html?file=%2Flease.pdf"),
    frame("/download"),
  ])("a page that only wraps a PDF gives the PDF: %s", async (part) => {
    const page = await fetch({
      "/": `<main><h1>The report on the lease of the harbour</h1>${part}</main>`,
      "/lease.pdf": PDF,
      "/get": PDF,
      "/download": PDF,
    });
    expect(page).toMatchObject({
      content: "The lease ends in 2031",
      contentType: "application/pdf",
      lacks: [],
    });
    expect(page.url).not.toBe(`${page.origin}/`);
  });

  it("a wrapped PDF that fails is named, in the warning or the error", async () => {
    const part = '<embed src="/gone.pdf">';
    expect((await fetch({ "/": `<h1>Lease</h1>${part}` })).lacks).toEqual([
      expect.stringContaining("/gone.pdf"),
    ]);
    expect((await failure(fetch({ "/": part }))).message).toContain("/gone.pdf");
  });

  it("a button inside a sentence is read", async () => {
    const { content } = await fetch({
      "/": article("<p>Press <button>Save</button> once.</p>"),
    });
    expect(content).toContain("Press Save once.");
  });

  it("a declarative closed shadow root is read", async () => {
    const part = '<div><template shadowrootmode="closed"><p>Closes at dusk.</p></template></div>';
    expect((await fetch({ "/": article(part) })).content).toContain("Closes at dusk.");
  });

  it.each([
    ['a video under "Dues"', '<video controls src="/a.mp4"></video>'],
    [
      'some rows of the table under "Dues"',
      '<table role="grid" aria-rowcount="500"><tr><th>Port<th>Dues<tr><td>Kinsale<td>77</table>',
    ],
    [
      'the tab "Yearly"',
      `<div role="tablist"><button role="tab" aria-selected="true">Monthly</button>
      <button role="tab" aria-selected="false">Yearly</button></div><div role="tabpanel">77 euros</div>`,
    ],
    [
      'the section "Can I cancel?"',
      `<div><h3><button aria-expanded="false" aria-controls="a">Can I cancel?</button></h3><div id="a" hidden></div></div>
      <div><h3><button aria-expanded="false" aria-controls="b">Is there power?</button></h3></div><p id="b" hidden>Yes</p>`,
    ],
  ])("%s is named", async (name, part) => {
    const { lacks } = await fetch({ "/": article(`<h2>Dues</h2>${part}`) });
    expect(lacks).toEqual([expect.stringContaining(name)]);
  });

  it("an article whose scripts only poll gets no warning", async () => {
    const part =
      '<div id="ad-1"></div><div class="share">Loading...</div><pre>Loading...</pre><h2>Loading</h2>';
    const page = article(part, '<script>fetch("/never")</script>');
    expect((await fetch({ "/": page, "/never": never })).lacks).toEqual([]);
  });
});

const LATE = [
  [
    "an empty table",
    '<table><thead><tr><th>Price</thead><tbody id="t"></tbody></table>',
    '"<tr><td>" + text',
  ],
  ["an empty section", '<div id="t"></div>', "text"],
  ["a loading message", '<p id="t">Loading…</p>', "text"],
];
const filling = (part: string, value: string, path: string) =>
  article(
    `<h2>Dues</h2>${part}`,
    `<script>fetch("${path}").then((r) => r.text()).then((text) => { t.innerHTML = ${value} })</script>`,
  );
const LAZY = article(
  `${FAR}<h2>Crane</h2><p>It is new.</p><section id="specs"></section>`,
  `<script>new IntersectionObserver(async ([seen]) => {
    if (seen.isIntersecting) specs.innerHTML = await (await fetch("/slow")).text();
  }).observe(specs)</script>`,
);

describe.each(["stealth", "relay"] as const)("the %s driver", (name) => {
  it("waits for data that the page preloads", async () => {
    const part = '<link rel="preload" as="fetch" href="/slow" crossorigin><div id="t"></div>';
    const { content } = await fetchWith(name, { "/": filling(part, "text", "/slow"), "/slow": slow });
    expect(content).toContain("64 euros");
  });

  it.each([...LATE, ["a dash for a value", '<p>The dues are <span id="t">--</span> today.</p>', "text"]])(
    "waits for %s in a long article",
    async (_name, part, value) => {
      const { content, lacks } = await fetchWith(name, { "/": filling(part, value, "/slow"), "/slow": slow });
      expect(content).toContain("64 euros");
      expect(lacks).toEqual([]);
    },
  );

  it.each([
    ["a labelled value", '<p>Dues: <span class="sum"></span></p>'],
    ["a section", '<section><h2>Dues</h2><div class="sum"></div></section>'],
  ])("waits for %s that is empty and has no id", async (_name, part) => {
    const script = `<script>fetch("/sum").then((reply) => reply.text())
      .then((text) => { document.querySelector(".sum").textContent = text; })</script>`;
    const { content } = await fetchWith(name, { "/": article(part, script), "/sum": slow });
    expect(content).toContain("64 euros");
  });

  it("names a chart on a canvas, but not a backdrop", async () => {
    const canvases = '<canvas style="position:absolute"></canvas><h2>Dues</h2><canvas></canvas>';
    const { lacks } = await fetchWith(name, { "/": article(canvases) });
    expect(lacks).toEqual([expect.stringContaining('a chart or drawing under "Dues"')]);
  });

  it("names data that does not come", async () => {
    const { lacks } = await fetchWith(name, {
      "/": filling('<div id="t"></div>', "text", "/never"),
      "/never": never,
    });
    expect(lacks).toEqual(['The content lacks data under "Dues" that was still loading.']);
  });

  it("reads nested closed shadow roots with their slots, and leaves out what they hide", async () => {
    const script = `<script>
      const root = document.querySelector("lock-times").attachShadow({ mode: "closed" });
      customElements.define("lock-times", class extends HTMLElement {});
      root.innerHTML = "<p>Opens at <slot></slot>.</p><p hidden>Secret</p><div></div>";
      root.lastChild.attachShadow({ mode: "closed" }).innerHTML = "<p>Closes at dusk.</p>";
    </script>`;
    const { content } = await fetchWith(name, { "/": article("<lock-times>dawn</lock-times>", script) });
    expect(content).toContain("Opens at dawn.\n\nCloses at dusk.");
    expect(content).not.toContain("Secret");
  });

  it("names a frame that failed, on a page with little text of its own", async () => {
    const { content, lacks } = await fetchWith(name, {
      "/": `<h1>Dues</h1><p>These hold for the whole of the season.</p>${frame("/gone")}`,
      "/gone": reply(404, { "content-type": "text/html" }, "<p>No such file</p>"),
    });
    expect(content).not.toContain("No such file");
    expect(lacks).toEqual([expect.stringContaining("/gone")]);
  });

  it("reads a closed shadow root on a plain element with slotted or fallback text", async () => {
    const part = `<div><template shadowrootmode="closed">Opens at <slot name="at"></slot>.</template><span slot="at">dawn</span></div>
      <div><template shadowrootmode="closed">Closes at dusk.</template>Secret</div>`;
    const { content } = await fetchWith(name, { "/": article(part) });
    expect(content).toContain("Opens at dawn.\n\nCloses at dusk.");
    expect(content).not.toContain("Secret");
  });

  it("waits for the data of a frame", async () => {
    const { content } = await fetchWith(name, {
      "/": article(frame("OTHER/inner")),
      "/inner":
        '<p id="t">Loading…</p><script>fetch("/slow").then(async (r) => t.innerText = await r.text())</script>',
      "/slow": slow,
    });
    expect(content).toContain("64 euros");
  });
});

it.each(['new EventSource("/events")', 'new WebSocket("ws://" + location.host)', 'new Worker("/worker")'])(
  "the stealth driver waits for the first message of %s",
  async (source) => {
    const script = `<script>${source}.onmessage = ({ data }) => { t.innerText = data }</script>`;
    const page = await fetchWith("stealth", {
      "/": article('<h2>Dues</h2><div id="t"></div>', script),
      "/worker": reply(
        200,
        { "content-type": "text/javascript" },
        'setTimeout(() => postMessage("64 euros"), 1000)',
      ),
      "/events": (_request, response) => {
        response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
        setTimeout(() => response.write("data: 64 euros\n\n"), 1000);
      },
    });
    expect(page).toMatchObject({ content: expect.stringContaining("64 euros"), lacks: [] });
  },
);

describe("content that loads on scrolling", () => {
  it("is read by the stealth driver", async () => {
    const { content, lacks } = await fetchWith("stealth", { "/": LAZY, "/slow": slow });
    expect(content).toContain("64 euros");
    expect(lacks).toEqual([]);
  });

  it("includes a counter, which is read once it has stopped", async () => {
    const script = `<script>const counter = document.querySelector("span"); let n = 0;
      const step = () => { counter.innerText = n += 1200; if (n < 8400) setTimeout(step, 100) };
      new IntersectionObserver(([seen]) => seen.isIntersecting && n === 0 && step()).observe(counter)</script>`;
    const page = article(`${FAR}<p>We handled <span data-target="8400">0</span> ships.</p>`, script);
    expect((await fetchWith("stealth", { "/": page })).content).toContain("handled 8400 ships");
  });

  it.each(["relay", "http"] as const)("is named by the %s driver", async (name) => {
    expect((await fetchWith(name, { "/": LAZY, "/slow": slow })).lacks).toEqual([
      expect.stringContaining('under "Crane"'),
    ]);
  });

  it.each([
    [3, "Entry 3 ", []],
    [1000, "Entry 5 ", ["The content lacks what the page loads on further scrolling."]],
  ])("is read up to a cap from a feed of %i", async (total, last, lacks) => {
    const page = await fetchWith("stealth", {
      "/": `<main><h1>Log</h1>${prose("Start", 10)}${FAR}</main><script>let n = 0; addEventListener("scroll", () => {
        if (scrollY + innerHeight < document.body.scrollHeight - 50 || n === ${total}) return;
        document.querySelector("main").insertAdjacentHTML("beforeend", \`<p>Entry \${++n} of the keeper's log says that the lamp was lit.</p>${FAR}\`);
      })</script>`,
    });
    expect(page.content).toContain(last);
    expect(page.lacks).toEqual(lacks);
  });
});

it("a missing part is named by the command line and in the answer of searchAndFetch", async () => {
  const { url } = await site({ "/": article('<embed src="/lease.pdf">') });
  const lack = `The content lacks an embedded PDF: ${url}/lease.pdf`;
  const { stderr } = await runCli(["fetch", url, "--driver", "http", "--allow-private=true"]);
  expect(stderr).toContain(lack);

  const results = [{ title: "Harbour", url, snippet: "The harbour" }];
  const engine: ApiEngine = { name: "fixed", search: async () => ({ results }) };
  const network = { ...LOOPBACK, allowPrivate: true };
  const web = closing(
    new SearchClient({ engines: [engine], drivers: [http()], stateDir: tempDir(), network }),
  );
  expect((await web.searchAndFetch("harbour")).warnings).toEqual([
    { code: "incomplete_content", message: `Result 1: ${lack}` },
  ]);
});

it.each(LATE)("the http driver names %s that a script would fill", async (_name, part, value) => {
  expect((await fetchWith("http", { "/": filling(part, value, "/slow") })).lacks).toEqual([
    `The content lacks what the page's scripts add under "Dues". A driver with a browser runs them.`,
  ]);
});

it.each([
  ["names a value that a script finds by its class", '<p>Dues: <span class="t"></span></p>', 1],
  ["does not name a container that only holds a rule", '<div id="t"><hr></div>', 0],
])("the http driver %s", async (_name, part, count) => {
  const script = `<script>fetch("/slow").then(() => { (document.querySelector(".t") ?? t).textContent = 1 })</script>`;
  expect((await fetchWith("http", { "/": article(part, script) })).lacks).toHaveLength(count);
});
