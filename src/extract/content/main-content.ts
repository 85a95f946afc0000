import { tagSet } from "../dom";
import { anyWord, namesOf } from "./names";
import { attribute, type Box, findBox, HEADINGS, lineage, prune, visit } from "./outline";
import { oneLine } from "./plain-text";

const SECTIONS = tagSet("article section main figure blockquote");
const VERBATIM = tagSet("pre code");
const CHROME_ROLES = tagSet("navigation banner contentinfo search menu menubar dialog alertdialog tooltip");
/** Never content, whatever they hold. */
const OVERLAYS = anyWord(`
  cookie_banner cookie_bar cookie_notice cookie_consent cookie_popup cookie_law cookiebanner cookiebar cookieconsent
  onetrust cookiebot didomi modal popup drawer minicart mini_cart offcanvas skip_link skip_to skiplink
  breadcrumb* ad ads advert advertisement adsbygoogle editsection headerlink linenos line_numbers_rows
`);
const CONSENT = anyWord("cookie* consent gdpr privacy");
const CONSENT_TEXT =
  /\b(?:use[sd]?|accept|verwende[nt]|utilis\w+|utiliza\w*|usa\w*|gebruik\w*)\b.{0,60}\bcookie|\bcookies\b.{0,200}\b(?:accept|agree|consent)/i;
/** Chrome if they are mostly links, or small. */
const LINK_BARS = anyWord(
  "nav navbar navigation menu megamenu sidebar toc topbar toolbar pagination pager share sharing social",
);
const SIGN_UPS = anyWord("newsletter subscribe");
const PAGE_EDGES = anyWord("header footer masthead colophon announcement");
/** A `main` with less of the page's text than this is a shell, and the content is elsewhere. */
const MIN_MAIN_SHARE = 0.2;

/**
 * The page without its navigation, footer and overlays. It errs towards keeping: a listing is all links and a home
 * page has no running text, so an element goes only if the markup says what it is. Changes `page`.
 */
export function mainContent(page: Box): Box {
  const main = declaredMain(page);
  const heading = findBox(main ?? page, (box) => box.tag === "h1" && box.linkChars < box.chars);
  const kept = new Set([main, heading].flatMap((box) => (box ? lineage(box) : [])));
  const plainChars = page.chars - page.linkChars;
  const chrome = new Set<Box>();
  let chromeChars = 0;
  visit(page, (box) => {
    if (VERBATIM.has(box.tag) && box.tag !== "pre") return false;
    if (kept.has(box) || !isChrome(box, plainChars)) return true;
    chrome.add(box);
    chromeChars += box.chars;
    return false;
  });
  // A page that is all chrome, such as a bare menu, is better given whole than empty.
  if (chromeChars === page.chars) return page;
  prune(page, (box) => chrome.has(box));
  return main && main.chars >= page.chars * MIN_MAIN_SHARE ? main : page;
}

function declaredMain(page: Box): Box | undefined {
  const mains: Box[] = [];
  visit(page, (box) => {
    const isMain = box.tag === "main" || attribute(box, "role") === "main";
    if (isMain && box.chars > 0) mains.push(box);
    return !isMain;
  });
  return mains.length === 1 ? mains[0] : undefined;
}

function isChrome(box: Box, plainChars: number): boolean {
  if (box.tag === "button") return !isDisclosure(box);
  // An unclosed tag or a loosely named wrapper can hold the whole page.
  const holdsPage = box.chars - box.linkChars > Math.max(plainChars * 0.6, 500);
  if (holdsPage) return false;
  if (box.tag === "nav" || box.tag === "dialog" || CHROME_ROLES.has(attribute(box, "role"))) return true;
  if (box.tag === "header" || box.tag === "footer") return !isInSection(box) && (box.tag === "footer" || isLinky(box));
  if (box.tag === "aside" || attribute(box, "role") === "complementary") return isLinky(box);
  if (box.chars === 0 || HEADINGS.has(box.tag)) return false;
  const names = namesOf(box);
  if (!names || isNamedForItsHeading(box)) return false;
  if (OVERLAYS.test(names)) return box.tag !== "a" || !/ (modal|popup|drawer) /.test(names);
  if (!box.breaks) return false;
  if (CONSENT.test(names) && box.chars < 3000 && CONSENT_TEXT.test(oneLine(box))) return true;
  if (SIGN_UPS.test(names) && box.chars < 500 && findBox(box, ({ tag }) => tag === "input")) return true;
  if (LINK_BARS.test(names) && isLinky(box) && !findBox(box, ({ tag }) => tag === "article")) return true;
  return PAGE_EDGES.test(names) && isPageEdge(box) && !isInSection(box);
}

/** The question of an accordion is a button, and content. */
function isDisclosure(button: Box): boolean {
  if (button.parent && HEADINGS.has(button.parent.tag)) return true;
  if (findBox(button, ({ tag }) => HEADINGS.has(tag))) return true;
  return attribute(button, "aria-expanded") !== "" && attribute(button, "aria-haspopup") === "" && button.chars > 10;
}

/** Documentation makes a section's id from its heading, so a section about modals has the id `modal`. */
function isNamedForItsHeading(box: Box): boolean {
  const id = attribute(box, "id");
  const first = id ? box.children.find((child) => typeof child !== "string" && child.chars > 0) : undefined;
  if (typeof first !== "object" || !HEADINGS.has(first.tag)) return false;
  const letters = (text: string) => text.toLowerCase().replace(/[^a-z]/g, "");
  return box.tag === "section" && letters(oneLine(first)) === letters(id);
}

/** `site-footer` and `#header` are the page's own; `card-footer` is not. */
function isPageEdge(box: Box): boolean {
  const edge =
    /(?:^|\s)(?:(?:site|page|global|main|top)[-_]*)?(?:header|footer|masthead|colophon|announcement-bar)(?:[-_]*(?:wrap|wrapper|container))?(?:\s|$)/i;
  const name = edge.exec(`${attribute(box, "id")} ${attribute(box, "class")}`)?.[0];
  return name !== undefined && (!/header/i.test(name) || (isLinky(box) && !findBox(box, isEntryHeading)));
}

function isEntryHeading({ tag }: Box): boolean {
  return tag !== "h1" && HEADINGS.has(tag);
}

function isLinky(box: Box): boolean {
  return box.linkChars >= box.chars * 0.4;
}

function isInSection(box: Box): boolean {
  return lineage(box).some(
    (outer) => outer !== box && (SECTIONS.has(outer.tag) || attribute(outer, "role") === "main"),
  );
}
