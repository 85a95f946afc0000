import { tagSet } from "../dom";
import { anyWord, namesOf } from "./names";
import { attribute, type Box } from "./outline";

const CLUTTER_TAGS = tagSet("nav aside footer button dialog figcaption label input menu");
const CLUTTER_ROLES = tagSet("navigation complementary contentinfo banner dialog alertdialog search menu toolbar");
const CLUTTER_PROPERTIES = /\b(?:author|datePublished|dateModified|headline|caption|comment|keywords|publisher)\b/;

const COMMENTS = anyWord("comment comments commentlist disqus* respond replies comentario* kommentar* commentaire*");
const CLUTTER = anyWord(`
  nav navbar navigation menu breadcrumb* pagination pager toolbar masthead footer sidebar* rail skip
  share* sharing social* follow like likes rating print
  *related* recommend* popular trending recirc* teaser* read_more readmore read_next more_stories also prev next
  ad ads adv advert* adsense dfp sponsor* promo* banner outbrain taboola cta
  newsletter* subscri* signup sign_up login paywall donate cookie* consent gdpr modal popup
  byline* author* bio meta metadata date dateline timestamp tags tag categories topics copyright disclaimer
  *caption* credit credits gallery slideshow carousel
  sr_only screen_reader* visually_hidden visuallyhidden nocontent noprint
`);

/** Whether the markup says that this is something around an article, or set into it, and not its text. */
export function isClutter(box: Box): boolean {
  if (CLUTTER_TAGS.has(box.tag) || CLUTTER_ROLES.has(attribute(box, "role"))) return true;
  if (CLUTTER_PROPERTIES.test(attribute(box, "itemprop"))) return true;
  const names = namesOf(box);
  return names !== "" && (CLUTTER.test(names) || COMMENTS.test(names));
}

export function isComments(box: Box): boolean {
  return COMMENTS.test(namesOf(box));
}
