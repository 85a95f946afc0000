import { tagSet } from "../dom";
import { isClutter } from "./article-clutter";
import { type Box, findBox, HEADINGS, prune } from "./outline";
import { oneLine } from "./plain-text";

const VERBATIM = tagSet("pre code table blockquote");

/** Removes from an article's container what is not its text. The boxes in `core` are known to hold that text. */
export function trimArticle(body: Box, core: ReadonlySet<Box>, title: string): void {
  const whole = body.chars;
  prune(body, (box) => !core.has(box) && box.chars < whole / 2 && isClutter(box));
  prune(body, (box) => !core.has(box) && (isTitle(box, title) || isLinkList(box)));
}

function isTitle(box: Box, title: string): boolean {
  return HEADINGS.has(box.tag) && oneLine(box) === title;
}

function isLinkList(box: Box): boolean {
  return box.breaks && box.linkChars > box.chars * 0.7 && !findBox(box, ({ tag }) => VERBATIM.has(tag));
}
