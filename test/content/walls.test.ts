import { detectWall } from "searchwright";
import { expect, test } from "vitest";
import { prose, site } from "./support.js";

const LOGIN =
  '<form method="post"><label>Name <input name="user"></label><input type="password"><button>Go</button></form>';
const WIDGET = '<div class="g-recaptcha" data-sitekey="k"></div>';
const COMMENT = `<form><textarea name="comment"></textarea>${WIDGET}<button>Post</button></form>`;
const step = (heading: string, field: string) =>
  `<h1>${heading}</h1><form><input ${field}><button>Next</button></form>`;

const pages: Record<string, [name: string, html: string, status?: number][]> = {
  captcha: [
    ["Cloudflare", "<title>Un instant…</title><script>window._cf_chl_opt = {}</script>", 403],
    ["Turnstile", '<h1>Einen Augenblick</h1><div class="cf-turnstile"></div>'],
    [
      "hCaptcha in a site's frame",
      site('<main><p>Please verify you are a human.</p><form><div class="h-captcha"></div></form></main>'),
    ],
    ["reCAPTCHA under an explanation", `<h1>Are you a robot?</h1>${prose("Why", 8)}${WIDGET}`],
    [
      "a widget that has been drawn",
      `<h1>Bitte warten</h1><form>${WIDGET}<textarea name="g-recaptcha-response" style="display:none"></textarea></form>`,
    ],
    ["a frame alone", '<iframe src="https://www.google.com/recaptcha/api2/anchor?k=1"></iframe>'],
    ["an image to read", '<form><img src="/captcha.png"><input name="answer"><button>OK</button></form>'],
    ["DataDome", '<script src="https://ct.captcha-delivery.com/c.js"></script>', 403],
    [
      "Cloudflare without its scripts",
      "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue</p>",
    ],
    ["DataDome before its frame", "<script>var dd={'t':'fe','host':'geo.captcha-delivery.com'}</script>"],
    [
      "PerimeterX before its widget",
      "<title>Access to this page has been denied</title><script>window._pxAppId='a'</script>",
    ],
    ["Akamai's interstitial", '<script>post("/_sec/verify?provider=interstitial")</script>'],
    [
      "Imperva's notice",
      `<title>Pardon Our Interruption</title><p>We think you are a bot.</p>${prose("Why", 6)}`,
    ],
    ["SiteGround", '<meta http-equiv="refresh" content="0;/.well-known/sgcaptcha/?r=%2F">', 202],
    ["Imunify360", '<h1>Please wait</h1><form id="wsidchk-form"></form>'],
    ["a request without a widget", "<p>Please complete the CAPTCHA to continue</p><button>Go</button>"],
    ["PerimeterX", '<div id="px-captcha"></div>'],
    ["Akamai", '<div id="sec-if-cpt-container"></div>'],
    ["Imperva", '<iframe src="/_Incapsula_Resource?SWUDNSAI=31"></iframe>'],
    [
      "AWS WAF",
      '<script src="https://a.token.awswaf.com/challenge.js"></script><div id="challenge-container"></div>',
      202,
    ],
    ["Anubis", `<script id="anubis_challenge" type="application/json">{}</script>${prose("Why", 10)}`],
    [
      "a check of a site's own making",
      "<title>Security check</title><h1>Verify you are human</h1><button>I am</button>",
    ],
    [
      "a check inside an article tag",
      `<article><h1>Verify you are human</h1>${prose("Why", 1)}${WIDGET}</article>`,
    ],
  ],
  blocked: [
    ["Cloudflare", '<div id="cf-error-details"><h1>Sorry, you have been blocked</h1></div>', 403],
    ["DataDome", "<script>var dd={'rt':'c','t':'bv'}</script>"],
    ["Akamai", "<h1>Access Denied</h1>You don't have permission.<p>Reference&#32;&#35;18&#46;2d35ab", 403],
    ["Cloudflare's bare code", "error code: 1020", 403],
    ["Cloudflare's firewall", "<title>Access denied | a.example used Cloudflare to restrict access</title>"],
    ["CloudFront", "<title>ERROR: The request could not be satisfied</title><p>Request blocked.</p>", 403],
    ["Reddit", "<div>You've been blocked by network security.</div>"],
    ["an engine", "<h1>We're sorry...</h1><p>Your network may be sending automated queries.</p>", 403],
  ],
  login: [
    [
      "a first step whose path has the letters of a search",
      '<h1>Portal</h1><form action="/research/login"><input name="user"><button>Next</button></form>',
    ],
    ["a bare form", LOGIN],
    ["a form with 401", site(`<main>${prose("Members", 6)}${LOGIN}</main>`), 401],
    ["a form in a site's frame", site(`<main><h1>Sign in</h1>${prose("Members", 6)}${LOGIN}</main>`)],
    [
      "a form in a language without a wording rule",
      `<h1>Ingia</h1><p>Tafadhali weka nenosiri lako.</p>${LOGIN}`,
    ],
    ["a form with a CAPTCHA", `<h1>ログイン</h1>${LOGIN}${WIDGET}`],
    [
      "a form in an article tag",
      `<article><h1>Members</h1><p>Please sign in to read this page. It is for members of the club and for their guests.</p>${LOGIN}</article>`,
    ],
    ["email first", step("Войти", 'type="email"')],
    ["a user name first", step("Karibu", 'autocomplete="username"')],
    ["a one-time code", step("Karibu", 'autocomplete="one-time-code"')],
    ["a code by its heading", step("Enter the verification code", 'name="pin"')],
    ["a form in a side panel", `<title>Log in | Harbour</title><aside>${LOGIN}</aside><p>Boats for all.</p>`],
    ["single sign-on", '<h1>Sign in to continue</h1><a href="/oauth">Continue with Acme</a>'],
  ],
  none: [
    ["an empty page", ""],
    ["one sentence", "<p>Hello.</p>"],
    [
      "a short article with a login in its header",
      `<header>${LOGIN}</header><h1>Tides</h1><p>High at six.</p>`,
    ],
    [
      "a short article with a login in its comments",
      `<h1>Tides</h1><p>High at six.</p><div id="comments"><h2>Log in</h2>${LOGIN}</div>`,
    ],
    [
      "a short article above a login",
      `<article><h1>Tides</h1>${prose("High", 1)}</article><h2>Log in to comment</h2>${LOGIN}`,
    ],
    ["a short text above a login", `<h1>Tides</h1>${prose("High", 3)}<h2>Log in to comment</h2>${LOGIN}`],
    ["a short article with a CAPTCHA in its comments", `<h1>Tides</h1><p>High at six.</p>${COMMENT}`],
    [
      "an article about CAPTCHAs",
      `<title>Are you a robot?</title><article><h1>Are you a robot?</h1>${prose("Verify you are human", 4)}<pre>&lt;div class="g-recaptcha"></pre></article>${COMMENT}`,
    ],
    ["a note about CAPTCHAs", "<h1>CAPTCHAs</h1><p>They ask you to verify you are human.</p>"],
    [
      "a guide to signing in",
      `<h1>How to sign in</h1>${prose("Open the app", 4)}<a href="/login">Sign in</a>`,
    ],
    ["a greeting after signing in", '<h1>Welcome back</h1><a href="/out">Déconnexion</a>'],
    [
      "an index with a login box",
      `<h1>Files</h1>${'<a href="/f">A long name of one of the files</a>'.repeat(40)}${LOGIN}`,
    ],
    [
      "a text about logins above one",
      `<h1>What is wrong with most login forms today</h1>${prose("Much", 9)}${LOGIN}`,
    ],
    ["a contact form", `<h1>Contact</h1><form><input name="name"><input type="email">${WIDGET}</form>`],
    [
      "a form with a vendor's id",
      '<h1>Puzzle 3</h1><form id="challenge-form"><textarea name="solution"></textarea></form>',
    ],
    ["a poem", "<title>Just a moment</title><p>By the sea.</p>"],
    ["a newsletter", '<h1>Coming soon</h1><form><input type="email"><button>Subscribe</button></form>'],
    ["a change of password", `<nav><a href="/out">Log out</a></nav><h1>Settings</h1>${LOGIN}`],
    [
      "a page with vendors' passive scripts",
      '<p>Hello.</p><script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script><script src="https://www.google.com/recaptcha/api.js?render=k"></script>',
    ],
    ["an app that has yet to draw", `<div id="root"></div><div hidden>${LOGIN}</div>`],
    ["a 404 with a login box", `<h1>Not found</h1>${LOGIN}`, 404],
    ["a 500 with a CAPTCHA", `<h1>Error</h1>${WIDGET}`, 500],
    ["a bare 403", "<h1>403 Forbidden</h1><hr>nginx", 403],
    ["a 403 with a login in its header", `<header>${LOGIN}</header><h1>Forbidden</h1>`, 403],
    ["a 503", "<h1>Down for maintenance</h1><p>Back in just a moment.</p>", 503],
    [
      "Cloudflare's page for a server that is down",
      '<div id="cf-error-details"><h1>Web server is down</h1>Error code 521</div>',
      521,
    ],
    ["a page past the limits", "<div>".repeat(10_000)],
  ],
};

for (const [wall, cases] of Object.entries(pages)) {
  test.each(cases)(`${wall}: %s`, (_name, html, status = undefined) => {
    expect(detectWall({ url: "https://site.example/page", html, status }) ?? "none").toBe(wall);
  });
}

test("bad input is named", () => {
  expect(() => detectWall({ url: "https://site.example/" } as never)).toThrow("html must be a string");
});
