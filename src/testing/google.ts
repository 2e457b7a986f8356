import type { Challenges } from "./challenges.js";
import { GoogleLinks, SESSION_COOKIE } from "./google-links.js";
import * as pages from "./google-pages.js";
import { GoogleSignIn, SIGN_IN_PATH } from "./google-sign-in.js";
import { type Html, href, html, page } from "./html.js";
import { changedMarkup, PAGE_SIZE } from "./results.js";
import type { Scenario } from "./scenario.js";
import { localTarget, type MockCall, type MockReply, type MockRoute, numberParam } from "./server.js";
import type { MockMode } from "./types.js";

const OVERLAYS: Partial<Record<MockMode, Html>> = {
  consent_overlay: pages.consentOverlay,
  captcha_dialog: pages.captchaDialog,
};

export function googleRoute(scenario: Scenario, challenges: Challenges): MockRoute {
  const options = scenario.options.google ?? {};
  const links = new GoogleLinks(options);
  const signIn = new GoogleSignIn(scenario, challenges);

  async function search(call: MockCall): Promise<MockReply> {
    const { params } = call.request;
    const offset = numberParam(call, "start");
    const isNews = params.tbm === "nws";
    const category = isNews ? "news" : "web";
    const mode = await scenario.search(call, offset, category);
    const here = call.origin + href("/search", params);
    const listing = scenario.listing(
      params.q ?? "",
      offset,
      mode === "empty_no_notice" ? "empty" : mode,
      category,
    );
    switch (mode) {
      case "challenge":
        return { location: href("/sorry/index", { continue: here, q: challenges.open(call) }) };
      case "consent":
        return { location: href("/ml", { continue: here }) };
      case "sign_in":
        return { body: signIn.wall(call, here) };
      case "blocked":
        return { status: 403, body: pages.blockedPage };
      case "js_gate":
        return { body: pages.scriptGate(listing.query, scenario.grant(call, "scripts")) };
      case "wait_page": {
        const cookie = scenario.grant(call, "scripts");
        return { body: pages.waitPage(scenario.delayMs(call), `${here}&sg_hc=1`, cookie) };
      }
      case "changed_markup":
        return { body: changedMarkup(listing) };
    }
    const next = href("/search", { ...params, q: listing.linkedQuery, start: offset + PAGE_SIZE, sa: "N" });
    const body = (options.layout === "basic" && !isNews ? pages.basicPage : pages.desktopPage)({
      ...listing,
      links: links.forPage(),
      siteUrl: scenario.siteUrl,
      next: listing.hasNext ? next : undefined,
      overlay: OVERLAYS[mode],
      isNews,
      hasNotice: mode !== "empty_no_notice",
    });
    return { body, cookie: `${SESSION_COOKIE}; Path=/; HttpOnly` };
  }

  function sorry(call: MockCall): MockReply {
    const { q: id = "", continue: target } = call.request.params;
    const next = localTarget(call, target);
    if (challenges.isSolved(id)) return { location: next, cookie: scenario.grant(call, "solved") };
    const widget = challenges.widget(id, html`document.getElementById("captcha-form").submit()`);
    return { status: 429, body: pages.sorryPage(id, next, widget) };
  }

  return (call) => {
    const { request } = call;
    const { params } = request;
    switch (request.path) {
      case "/":
        return { body: page("Google", html`<form action="/search" role="search"><input name="q"></form>`) };
      case "/search":
        return search(call);
      case "/goto":
        return links.follow(call);
      case "/url":
        request.kind = "link";
        return params.q ? { location: params.q } : { status: 204 };
      case "/aclk":
        request.kind = "ad";
        return { location: `${scenario.siteUrl}/advert` };
      case "/sorry/index":
        return sorry(call);
      case SIGN_IN_PATH:
        return signIn.route(call);
      case "/ml":
        return { body: pages.consentPage(localTarget(call, params.continue)) };
      case "/save":
        return {
          ...scenario.consent(call, params.set_eom === "true"),
          ...(params.continue && { status: 303, location: localTarget(call, params.continue) }),
        };
      case "/httpservice/retry/enablejs":
        return { body: pages.enableScriptsPage };
      default:
        return undefined;
    }
  };
}
