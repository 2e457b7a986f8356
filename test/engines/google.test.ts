import { load } from "cheerio/slim";
import { google } from "searchwright";
import { describe, expect, test } from "vitest";
import { basicPage, basicRow, googlePage, googleRow, NOW } from "./fixtures.js";

const SEARCH = "https://www.google.com/search?q=query";
const parse = (html: string, url = SEARCH, status?: number) =>
  google().parse({ url, html, status, now: NOW });
const urlsOf = (html: string) => parse(html).results.map(({ url }) => url);
const record = (link: string) => JSON.stringify([[1, "a,]"], ...Array(16).fill(null), link]);
const NOTICE =
  "<div><p>Es gibt nichts zu <em>query</em>.</p><p>Tipps:</p><ul><li>Eins</li><li>Zwei</li></ul></div>";

describe("results", () => {
  test("have a title, a destination and a snippet without its links", () => {
    const row = googleRow({
      title: "A &amp; B",
      snippet: '<span>Some <em>text</em>.</span><a href="/goto?url=CAES">Read more</a>',
    });
    expect(parse(googlePage(row))).toEqual({
      kind: "results",
      results: [{ title: "A & B", url: "https://a.example/", snippet: "Some text." }],
    });
  });

  test.each([
    ["an ad between results", `<div data-text-ad="1">${googleRow({ href: "/goto?url=CAESad" })}</div>`],
    ["an ad known only by its link", '<a data-rw="/aclk" href="/goto?url=CAESad"><h3>Ad</h3></a>'],
    [
      "an ad's click link",
      googleRow({ href: "/url?q=https://www.googleadservices.com/pagead/aclk%3Fsa%3DL" }),
    ],
    ["people also ask", `<div data-initq="query">${googleRow({ href: "https://ask.example/" })}</div>`],
    ["a sitelink", '<div><h3><a href="https://a.example/about">About</a></h3><div>About us</div></div>'],
    ["a news card", '<a href="https://news.example/"><div role="heading" aria-level="3">News</div></a>'],
    ["another search", '<a href="/search?q=more"><h3>More</h3></a>'],
    ["a script link", googleRow({ href: "/url?q=javascript:alert(1)" })],
    ["a folded answer", `<div style="display:none">${googleRow({ href: "https://ask.example/" })}</div>`],
    ["a repeat", googleRow()],
    [
      "a row for visitors without scripts",
      `<noscript>${googleRow({ href: "https://no.example/" })}</noscript>`,
    ],
  ])("leave out %s", (_, extra) => {
    const html = googlePage(googleRow() + extra + googleRow({ href: "https://b.example/" }));
    expect(urlsOf(html)).toEqual(["https://a.example/", "https://b.example/"]);
  });

  test("never borrow a snippet from the site's name or the next result", () => {
    const bare = '<div><a href="https://b.example/"><h3>Bare</h3></a></div>';
    const { results } = parse(
      googlePage(
        `<div>${googleRow({ snippet: "" })}${bare}${googleRow({ href: "https://c.example/" })}</div>`,
      ),
    );
    expect(results.map(({ snippet }) => snippet)).toEqual(["", "", "Text."]);
  });

  test("are read from older desktop layouts", () => {
    const linkInside = `<div><h3><a href="https://a.example/">One</a></h3><div><div><cite>a.example</cite></div>
      <span><span>Dec 4, 2019 - </span>First text.</span></div></div>`;
    const rated = `<div><div><a href="https://b.example/"><h3>Two</h3><cite>b.example</cite></a></div>
      <div><div><g-review-stars></g-review-stars> 4 votes</div><div><span>The second text.</span></div></div></div>`;
    expect(parse(googlePage(linkInside + rated)).results).toMatchObject([
      { title: "One", snippet: "First text.", date: "2019-12-04" },
      { title: "Two", snippet: "The second text." },
    ]);
  });

  test("include a featured page, unless it is listed too", () => {
    const featured = (href: string) =>
      `<block-component><div data-attrid="wa:/description">The answer.</div><div><a href="${href}#:~:text=The"><h3>Featured</h3></a></div></block-component>`;
    expect(parse(googlePage(featured("https://f.example/") + googleRow())).results[0]).toEqual({
      title: "Featured",
      url: "https://f.example/",
      snippet: "The answer.",
    });
    expect(parse(googlePage(featured("https://a.example/") + googleRow())).results).toMatchObject([
      { title: "Title" },
    ]);
  });

  test.each([
    [
      '<div><span><span>4.5</span><div role="img" aria-label="Rated"></div></span> <span>Free delivery on every order</span></div><div>Text.</div>',
    ],
    ['<span>Rating</span> <div role="img" aria-label="Rated"></div> <span>(12)</span><br>Text.'],
    ['<div>Text.</div><div><span><a href="/url?q=https://a.example/b">A long sitelink</a></span> · </div>'],
  ])("on the basic page leave out ratings and sitelinks: %#", (body) => {
    expect(parse(basicPage(basicRow(body))).results).toEqual([
      { title: "Title", url: "https://a.example/", snippet: "Text." },
    ]);
  });

  test("are read from the basic page that has no headings", () => {
    const card =
      '<div><div><div><a href="/url?q=https://a.example/"><div>Title</div><div>https://a.example › b</div></a></div><div></div><div><div>Text.</div></div></div></div>';
    expect(parse(basicPage(card)).results).toEqual([
      { title: "Title", url: "https://a.example/", snippet: "Text." },
    ]);
  });
});

describe("links", () => {
  test.each([
    ["/url?q=https://a.example/%3Fx%3D%2520&amp;sa=U", { url: "https://a.example/?x=%20" }],
    ["https://www.google.co.uk/url?q=query&amp;url=https://a.example/", { url: "https://a.example/" }],
    ["https://a.example/url?q=https://b.example/", { url: "https://a.example/url?q=https://b.example/" }],
    ["https://www.google.com/maps", { url: "https://www.google.com/maps" }],
    [
      "/goto?gsessionid=1&amp;url=CAES_a-b",
      { url: "https://www.google.com/goto?gsessionid=1&url=CAES_a-b", unresolved: true },
    ],
    ["/url?sa=t&amp;url=CAESab", { url: "https://www.google.com/url?sa=t&url=CAESab", unresolved: true }],
  ])("%s", (href, expected) => {
    expect(parse(googlePage(googleRow({ href }))).results).toEqual([
      { title: "Title", snippet: "Text.", ...expected },
    ]);
  });

  test("stay on baseUrl, whichever host they name", () => {
    const hrefs = [
      "/g/goto?url=CAESa",
      "https://www.google.com/goto?url=CAESb",
      "/g/url?q=http://127.0.0.1:9/page",
      "/g/aclk?a=1",
    ];
    const html = googlePage(hrefs.map((href) => googleRow({ href })).join(""));
    const { results } = google({ baseUrl: "http://127.0.0.1:9/g/" }).parse({
      url: "http://127.0.0.1:9/g/search?q=a",
      html,
    });
    expect(results.map(({ url }) => url)).toEqual([
      "http://127.0.0.1:9/g/goto?url=CAESa",
      "http://127.0.0.1:9/g/goto?url=CAESb",
      "http://127.0.0.1:9/page",
    ]);
  });

  test("are taken from inline data by key, and by nothing else", () => {
    const rows = ["k1", "k2", "k3", "k4", undefined].map((key, index) =>
      googleRow({ href: `/goto?url=CAES${index}`, key }),
    );
    const ad =
      '<div data-text-ad="1"><a href="/goto?url=CAESad"><h3>Ad</h3></a><div jsdata="type;_;ad"></div></div>';
    const after = `<script>var m={"ad":${record("https://ad.example/")},"k2":${record("https://two.example/?a\\u003db").replace("\\\\", "\\")},
      "k3":${record("/goto?url=CAESother")},"k4":[null,"https://short.example/"]};window.W_jd=m;</script>
      <script>window['W_jd']['k1']=${record("https://one.example/")};</script>`;
    expect(urlsOf(googlePage(rows.join("") + ad, { after }))).toEqual([
      "https://one.example/",
      "https://two.example/?a=b",
      ...[2, 3, 4].map((index) => `https://www.google.com/goto?url=CAES${index}`),
    ]);
  });
});

describe("readLink", () => {
  const target = { kind: "target", url: "https://a.example/?a=1&b=2" };
  const hop = { kind: "hop", url: "https://www.google.com/goto?url=CAESnext" };
  const refresh = (content: string) => `<meta content="${content}" http-equiv="refresh">`;

  test.each([
    [302, `${target.url}#:~:text=words`, "", target],
    [302, "/url?q=https://a.example/%3Fa%3D1%26b%3D2", "", target],
    [302, "/goto?url=CAESnext", "", hop],
    [200, undefined, '<script>location.replace("https://a.example/?a\\x3d1\\u0026b=2")</script>', target],
    [200, undefined, `<noscript>${refresh("0;URL='https://a.example/?a=1&amp;b=2'")}</noscript>`, target],
    [200, undefined, refresh("0;url=/goto?url=CAESnext"), hop],
    [200, undefined, refresh("29;url=/goto?url=CAESnext"), { kind: "hold" }],
    [
      200,
      undefined,
      "<script>var delayMillis=900;var redirectUrl='/goto?url\\x3dCAESnext'</script>",
      { kind: "hold" },
    ],
    [302, "https://www.google.com/sorry/index?continue=x", "", { kind: "pushback" }],
    [302, "https://consent.google.de/m", "", { kind: "pushback" }],
    [200, undefined, '<form id="captcha-form"></form>', { kind: "pushback" }],
    [429, undefined, "", { kind: "pushback" }],
    [403, undefined, "", { kind: "pushback" }],
    [302, "https://a.example/sorry/", "", { kind: "target", url: "https://a.example/sorry/" }],
    [400, undefined, "", { kind: "failed" }],
    [302, undefined, "", { kind: "failed" }],
    [302, "/aclk?sa=L", "", { kind: "failed" }],
    [302, "https://ad.doubleclick.net/ddm/clk/1", "", { kind: "failed" }],
    [302, "file:///etc/hosts", "", { kind: "failed" }],
    [200, undefined, '<a href="https://a.example/">Help</a>', { kind: "failed" }],
  ])("%s %s %s", (status, location, body, expected) => {
    expect(
      google().readLink({ url: "https://www.google.com/goto?url=CAES", status, location, body }),
    ).toEqual(expected);
  });
});

test("readHold gives the delay and the second link, and isLink knows a redirect link", () => {
  const url = "https://www.google.com/goto?url=CAES";
  const hold = (content: string) =>
    google().readHold?.({ url, status: 200, body: `<meta content="${content}" http-equiv="refresh">` });
  expect(hold("3;url=/goto?url=CAESnext")).toEqual({ url: `${url}next`, delayMs: 3000 });
  expect(hold("3;url=/aclk?sa=L")).toBeUndefined();
  const links = [url, SEARCH, "https://a.example/goto?url=CAES", "not a URL"];
  expect(links.map((link) => google().isLink?.(link))).toEqual([true, false, false, false]);
});

describe("kinds", () => {
  const changed = '<section><a href="https://a.example/">Title</a></section>';
  const quoting = googleRow({
    snippet: "Unusual traffic. Your search did not match any documents. var delayMillis=1",
  });

  test.each([
    ["results", "snippets that quote other pages", googlePage(quoting)],
    ["results", "a notice above results", googlePage(googleRow(), { top: NOTICE })],
    ["empty", "a notice in any language", googlePage("", { bottom: NOTICE })],
    [
      "empty",
      "a basic notice in any language",
      basicPage("<div><span>query</span><span> に一致する情報はありません</span></div>"),
    ],
    ["unknown", "changed markup", googlePage(changed)],
    ["unknown", "a notice above changed markup", googlePage(changed, { top: NOTICE })],
    ["unknown", "changed basic markup", basicPage(`<div><span>query</span></div><div>${changed}</div>`)],
    [
      "unknown",
      "a query that quotes the notice",
      googlePage("", { top: "<em>did not match any documents</em>" }),
    ],
    ["unknown", "nothing", ""],
    ["pending", "wrappers yet to be filled", googlePage('<div data-snc="a"></div>', { top: NOTICE })],
    ["pending", "the script gate", '<noscript><a href="/httpservice/retry/enablejs">Here</a></noscript>'],
    ["captcha", "a challenge", '<form id="captcha-form"><div class="g-recaptcha"></div></form>'],
  ])("%s: %s", (kind, _, html) => {
    expect(parse(html).kind).toBe(kind);
  });

  const signIn = '<a href="https://accounts.google.com/ServiceLogin?continue=x">Anmelden</a>';
  const demand = "<h1>Sign in to continue</h1><p>Sign in to verify you’re a human and see more results</p>";
  const dialog =
    '<div role="dialog"><iframe src="https://www.google.com/sorry/index?continue=x"></iframe></div>';

  test.each([
    ["login", "the wording alone", demand],
    ["login", "a lone sign-in link in another language", `<p>Weiter mit Anmeldung</p>${signIn}`],
    ["login", "the wall inside the usual page", googlePage("", { top: demand })],
    [
      "login",
      "a wall with the script gate's marks",
      `<noscript>/httpservice/retry/enablejs</noscript>${signIn}`,
    ],
    ["results", "a demand above results", googlePage(googleRow(), { top: demand + signIn })],
    ["empty", "a sign-in offer on an empty page", googlePage("", { top: demand + signIn, bottom: NOTICE })],
    ["unknown", "a demand above changed markup", googlePage(changed, { top: demand + signIn })],
    ["unknown", "the header's sign-in link", `<div id="gb">${signIn}</div><p>Something new</p>`],
    ["unknown", "one sign alone", googlePage("", { top: signIn })],
    [
      "consent",
      "a consent page's sign-in link",
      `${signIn}<form action="https://consent.google.com/save"></form>`,
    ],
    ["results", "a CAPTCHA dialog over results", googlePage(googleRow(), { after: dialog })],
    ["captcha", "a CAPTCHA dialog over nothing", googlePage("", { after: dialog })],
  ])("%s: %s", (kind, _, html) => {
    expect(parse(html).kind).toBe(kind);
  });

  test("a sign-in wall is known with an error status, and by its URL", () => {
    expect(parse(demand, SEARCH, 429).kind).toBe("login");
    expect(parse("<h1>2-Step Verification</h1>", google().signInUrl?.(SEARCH)).kind).toBe("login");
  });

  test("a refusal is blocked only when there is nothing to solve", () => {
    const sorry = "https://www.google.com/sorry/index";
    expect(parse('<form id="captcha-form"></form>', sorry, 429).kind).toBe("captcha");
    expect(parse("<h1>Sorry</h1>", sorry).kind).toBe("blocked");
    expect(parse("No", SEARCH, 403).kind).toBe("blocked");
    expect(parse(googlePage("", { bottom: NOTICE }), SEARCH, 500).kind).toBe("unknown");
  });

  test("a page is incomplete while a script holds one of its results", () => {
    const after = `<script>jsl.dh('slot','\\x3cdiv data-snhf="0">')</script>`;
    expect(parse(googlePage(`${googleRow()}<div id="slot"></div>`, { after })).incomplete).toBe(true);
    const filled = `<div id="slot">${googleRow()}</div>`;
    expect(parse(googlePage(filled, { after })).incomplete).toBeUndefined();
  });
});

describe("controls", () => {
  const first = (html: string, control?: { selector: string }) =>
    load(html)(control?.selector ?? "none").first();

  test("decline picks the form that refuses", () => {
    const form = (value: boolean) =>
      `<form><button id="${value}"></button><input name="set_eom" value="${value}"></form>`;
    const html = form(false) + form(true);
    const page = parse(html, "https://consent.google.com/m");
    expect([page.kind, first(html, page.decline).attr("id")]).toEqual(["consent", "true"]);
  });

  test("a dialog over results can be declined until it is hidden", () => {
    const dialog = (display: string) =>
      `<div id="xe7COe" style="display: ${display}"><button id="W0wltc"></button></div>`;
    expect(parse(googlePage(googleRow(), { after: dialog("block") }))).toMatchObject({
      kind: "results",
      decline: { selector: "#W0wltc" },
    });
    expect(parse(googlePage(googleRow(), { after: dialog("none") })).decline).toBeUndefined();
  });

  test("proceed matches only once the wait is over", () => {
    const html = (state: string) =>
      `<div role="button" ${state}>Weiter</div><script>var delayMillis=900;</script>`;
    const { kind, proceed } = parse(html('disabled=""'));
    expect([kind, first(html('disabled=""'), proceed).length, first(html(""), proceed).length]).toEqual([
      "pending",
      0,
      1,
    ]);
  });

  test("next on the basic page goes forwards only", () => {
    const link = (start: number) => `<a id="s${start}" href="/search?q=cut&amp;start=${start}&amp;sa=N"></a>`;
    const html = basicPage(basicRow("Text."), link(10) + link(30));
    const page = parse(html, `${SEARCH}&start=20`);
    expect([first(html, page.next).attr("id"), page.linkedQuery]).toEqual(["s30", "cut"]);
    expect(parse(html, `${SEARCH}&start=40`).next).toBeUndefined();
  });

  test("the desktop page tells its next link and its corrected query", () => {
    const top = '<a id="fprsl" href="/search?q=quarry&amp;spell=1"><b>quarry</b></a>';
    const bottom = '<a id="pnnext" href="/search?q=quarry&amp;start=10">Next</a>';
    expect(parse(googlePage(googleRow(), { top, bottom }))).toMatchObject({
      next: { selector: "#pnnext" },
      correctedQuery: "quarry",
      linkedQuery: "quarry",
    });
  });
});
