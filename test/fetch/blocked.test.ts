import { expect, it } from "vitest";
import { blockOf } from "../../src/fetch/blocked";

const judge = (status, html, headers = {}) =>
  blockOf({ status, headers: { "content-type": "text/html", ...headers }, body: Buffer.from(html) });
const WIDGET = '<div class="g-recaptcha" data-sitekey="k"></div>';

it.each([
  ["a waiting room", 403, "<title>Just a moment...</title>", "Just a moment"],
  ["a title with the service's name", 200, "<title>Attention Required! | Shield</title>", "Attention"],
  ["a denial", 200, "<HTML><H1>Access Denied</H1>You may not see this.<p>Reference 18.2f", "Access Denied"],
  ["a denial in German", 403, "<h1>Zugriff verweigert</h1>", "Zugriff"],
  ["bare words", 403, "Access denied.", "Access denied"],
  ["a question", 200, `<title>Lamps</title><p>Please verify that you’re a human</p>${WIDGET}`, "human"],
  ["typed characters", 200, "<h4>Enter the characters you see below</h4><input name=answer>", "characters"],
  ["a lone widget", 200, `<title>Lamps</title><form>${WIDGET}<button>Go</button></form>`, "CAPTCHA"],
  ["a widget under a vague heading", 200, `<h1>One more step</h1><form>${WIDGET}</form>`, "CAPTCHA"],
  ["a service's markup", 200, "<script>window._cf_chl_opt={}</script>", "Cloudflare"],
  ["Imperva's bare script", 200, '<script src="/_Incapsula_Resource?SWJIYLWA=50a7,719d"></script>', "Imperva"],
  ["Akamai's interstitial", 200, '<meta http-equiv="refresh" content="5; URL=/?bm-verify=AAQ">', "Akamai"],
  ["Kasada's script", 429, '<script>window.KPSDK={}</script><script src="/a/b/ips.js?x=1"></script>', "Kasada"],
  ["a button that is a CAPTCHA", 200, '<form action="/check/captcha"><button>Continue</button></form>', "CAPTCHA"],
  ["a CDN's refusal", 403, "<h2>The request could not be satisfied.</h2>Request blocked. Try later.", "blocked"],
  ["a denial under a shop's banner", 200, "<p>Free shipping over $50</p><h1>Access denied</h1>", "denied"],
  ["a refusal with status 200", 200, "<title>403 Forbidden</title><h1>Forbidden</h1>", "refusal"],
  ["a block with large styles", 200, `<title>Robot Check</title><style>${"a{}".repeat(30_000)}</style>`, "Robot"],
])("reports %s", (_, status, html, detail) => {
  expect(judge(status, html)).toContain(detail);
});

it("believes a service's own header", () => {
  expect(judge(202, "", { "x-amzn-waf-action": "challenge" })).toContain("AWS WAF");
});

it.each([
  ["a contact form", 200, `<form><input type=email><textarea></textarea>Prove you are human${WIDGET}</form>`],
  ["a login form", 200, `<form><input name=u><input type=password>${WIDGET}</form>`],
  ["a small product page with a widget", 200, `<h1>Lamp</h1><p>20.00</p>${WIDGET}`],
  ["a book called Access Denied", 200, '<h1>Access Denied</h1><script>{"@type": "Book"}</script>'],
  ["a game called Access Denied", 200, "<h1>Access Denied</h1><p>$19.99</p>"],
  ["a poem", 200, "<h1>Just a Moment</h1><p>The kettle sings."],
  ["a bank's advice", 200, "<h1>Declined?</h1><p>We may have seen unusual activity from your account."],
  [
    "a page that Imperva let through",
    200,
    '<h1>Lamp</h1><script src="/_Incapsula_Resource?SWJIYLWA=71&ns=1"></script>',
  ],
  ["a help page", 200, "<title>How to mend access denied errors</title><p>Check the owner."],
  ["an essay", 200, `<h1>CAPTCHA</h1><p>${"They ask: verify you are human. ".repeat(60)}`],
  ["an app's shell", 200, '<div id=root></div><script src="/recaptcha/api.js"></script>'],
  ["a plain refusal", 403, "<title>403 Forbidden</title><h1>Forbidden</h1>"],
  ["a missing page", 404, "<h1>Access denied</h1>"],
  ["maintenance", 503, "<h1>Back soon</h1>"],
  ["data", 200, '{"message": "verify you are human"}'],
])("does not take %s for a block", (_, status, html) => {
  expect(judge(status, html)).toBeNull();
});
