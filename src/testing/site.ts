import type { Challenges } from "./challenges.js";
import { docsReply } from "./docs-site.js";
import { type Html, html, page } from "./html.js";
import { resultTitle } from "./results.js";
import type { Scenario } from "./scenario.js";
import type { MockCall, MockReply, MockRoute } from "./server.js";

const PASSWORD = "demo";

function article(title: string, topic: string): Html {
  return page(
    title,
    html`<nav><a href="/">Home</a> <a href="/captcha">Behind a CAPTCHA</a> <a href="/members">For members</a></nav>
      <main><article><h1>${title}</h1>
      <p>This article about ${topic} is made up. The mock engine wrote it so that there is a page to read behind each result, with no network.</p>
      <h2>Background</h2>
      <p>People have discussed ${topic} for a long time, and they agree on little. Most accounts begin with a simple case, add one difficulty after another, and stop when the reader has had enough.</p>
      <h2>In practice</h2>
      <p>Those who work with ${topic} every day tend to give the same advice, whatever their tools and however large the job at hand:</p>
      <ul><li>Start with the smallest case that could work.</li><li>Measure before you change anything.</li><li>Write down what surprised you.</li></ul>
      <h2>Summary</h2>
      <p>None of this is true of ${topic} in particular. It has headings, paragraphs and a list, as a real article would, and the <a href="/">front page</a> says where it comes from.</p>
      </article></main><footer>The mock site of searchwright</footer>`,
  );
}

function loginPage(failed: boolean): Html {
  return page(
    "Sign in",
    html`<main><h1>Sign in to continue</h1>${failed && html`<p role="alert">Wrong password.</p>`}
      <form action="/login" method="post">
      <p><label>User <input name="username" autocomplete="username" autofocus></label></p>
      <p><label>Password <input name="password" type="password" placeholder="${PASSWORD}"></label></p>
      <button type="submit">Sign in</button></form></main>`,
  );
}

/** The site that results link to. */
export function siteRoute(scenario: Scenario, challenges: Challenges): MockRoute {
  function behindCaptcha(call: MockCall): MockReply {
    if (scenario.hasCookie(call, "solved")) return { body: article("Behind the CAPTCHA", "challenges") };
    const widget = challenges.widget(challenges.open(call), html`location.reload()`);
    const wall = html`<h1>Verify you are human</h1><form id="challenge-form"><div class="cf-turnstile" data-sitekey="mock">${widget}</div></form>`;
    return { status: 403, body: page("Just a moment...", wall) };
  }

  function login(call: MockCall): MockReply {
    const { method, params } = call.request;
    if (method === "POST" && params.password === PASSWORD) {
      return { status: 303, location: "/members", cookie: scenario.grant(call, "login") };
    }
    return scenario.hasCookie(call, "login")
      ? { location: "/members" }
      : { body: loginPage(method === "POST") };
  }

  return (call) => {
    const { request } = call;
    request.kind = request.path === "/advert" ? "ad" : "page";
    const [, slug, rank] = /^\/articles\/([^/]+)\/([1-9]\d*)$/.exec(request.path) ?? [];
    if (slug) {
      const topic = decodeURIComponent(slug).replaceAll("-", " ");
      return { body: article(resultTitle(topic, Number(rank)), topic) };
    }
    switch (request.path) {
      case "/":
        return { body: article("The mock site", "testing") };
      case "/captcha":
        return behindCaptcha(call);
      case "/members":
        if (!scenario.hasCookie(call, "login")) return { location: "/login?next=%2Fmembers" };
        return { body: article("For members only", "membership") };
      case "/login":
        return login(call);
      default:
        return docsReply(call);
    }
  };
}
