import { tagSet } from "../dom";
import { isClutter, isComments } from "./article-clutter";
import { trimArticle } from "./article-trim";
import { anyWord, namesOf } from "./names";
import { attribute, type Box, countChars, lineage } from "./outline";

/** For one box, leaving out the clutter within: characters in running text, and all others. */
type Tally = { prose: number; noise: number; nearProse: number };

const PARAGRAPHS = tagSet("p li dd dt pre blockquote ul ol dl h1 h2 h3 h4 h5 h6 tr tbody thead");
const BODY_NAMES = anyWord(`
  article_body articlebody article_content article_text entry_content entry_body post_content post_body post_text
  story_body story_content story_text content_body body_text
`);
const MIN_PROSE_CHARS = 40;
/** The share of a box's score that its parent inherits. */
const DECAY = 0.5;
const CLUTTER_WEIGHT = 0.4;
const COMMENTS_WEIGHT = 0.1;
const BODY_WEIGHT = 1.5;
/** To take the place of a box, an ancestor must add this much prose, net of noise, for each character held. */
const MIN_GAIN = 0.25;

/**
 * Finds the box richest in running text, widens it while that gains much more of the same, and prunes the result.
 * Names only weigh on the first step, so that a wrapper called `has-ads` cannot lose the article. Changes `page`.
 */
export function articleBody(page: Box, title: string): Box {
  const { tallies, richest } = survey(page);
  const body = widen(richest, tallies);
  trimArticle(body, new Set(lineage(richest)), title);
  return body;
}

function isDeclaredBody(box: Box): boolean {
  return /\barticleBody\b/.test(attribute(box, "itemprop"));
}

function survey(page: Box): { tallies: Map<Box, Tally>; richest: Box } {
  const tallies = new Map<Box, Tally>();
  let richest = page;
  let topScore = 0;
  const tally = (box: Box, weight: number): Tally => {
    const sum = { prose: 0, noise: 0, nearProse: 0 };
    let chars = 0;
    let linkChars = 0;
    for (const child of box.children) {
      if (typeof child === "string") {
        chars += countChars(child);
      } else if (!child.breaks || child.linkChars === child.chars) {
        if (child.breaks) sum.noise += child.chars;
        else [chars, linkChars] = [chars + child.chars, linkChars + child.linkChars];
      } else if (isClutter(child)) {
        tally(child, weight * (isComments(child) ? COMMENTS_WEIGHT : CLUTTER_WEIGHT));
      } else {
        const inner = tally(child, weight);
        sum.prose += inner.prose;
        sum.noise += inner.noise;
        const passesOn = PARAGRAPHS.has(child.tag) || !child.children.some(isFilledBlock);
        sum.nearProse += inner.nearProse * (passesOn ? 1 : DECAY);
      }
    }
    const prose = chars - linkChars >= MIN_PROSE_CHARS && linkChars < chars / 2 ? chars - linkChars : 0;
    sum.prose += prose;
    sum.nearProse += prose;
    sum.noise += prose > 0 ? 0 : chars;
    if (sum.prose === 0) return sum;
    tallies.set(box, sum);
    if (PARAGRAPHS.has(box.tag)) return sum;
    const named = isDeclaredBody(box) || BODY_NAMES.test(namesOf(box));
    const score = sum.nearProse * weight * (named ? BODY_WEIGHT : 1) * (sum.prose / (sum.prose + sum.noise / 2));
    if (score > topScore) [richest, topScore] = [box, score];
    return sum;
  };
  tally(page, 1);
  return { tallies, richest };
}

function isFilledBlock(node: Box | string): boolean {
  return typeof node !== "string" && node.breaks && node.chars > 0;
}

function widen(richest: Box, tallies: Map<Box, Tally>): Box {
  let body = richest;
  for (const ancestor of lineage(richest)) {
    const held = tallies.get(body);
    const offered = tallies.get(ancestor);
    if (!held || !offered) break;
    const gain = offered.prose - held.prose - (offered.noise - held.noise);
    if (gain > held.prose * MIN_GAIN) body = ancestor;
    if (ancestor.tag === "article" || ancestor.tag === "main" || isClutter(ancestor)) break;
  }
  return body;
}
