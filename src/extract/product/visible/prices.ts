import { perPage } from "../per-page";
import { CURRENT_HINT, FORMER_HINT, OTHER_AMOUNT_HINT, PRICE_HINT, REGULAR_HINT } from "../words/markup-words";
import { CURRENT, FORMER, OTHER_AMOUNT, OTHER_AMOUNT_AFTER, WITHOUT_TAX } from "../words/price-words";
import type { Mention } from "./amounts";
import { distanceFrom, type Layout, layoutOf } from "./layout";
import { attributeOf, type Box, holds, lengthOf, lineAround, lineage } from "./outline";

/** `former` is struck out or labelled as past; `other` is shipping, a saving, an instalment or a price per unit. */
export type Role = "price" | "former" | "other";

export type ShownPrice = Mention & {
  role: Role;
  /** Whether the markup or a label calls it a price. */
  marked: boolean;
  /** Whether it has a line to itself, as a price has and an amount in a sentence has not. */
  alone: boolean;
  /** How likely it is to be the main product's price to pay. `PLAUSIBLE` and `CERTAIN` give the scale. */
  score: number;
};

export const PLAUSIBLE = 1.5;
export const CERTAIN = 6;

/** The text of a price block, from its first price to its last label. */
const PAIR_REACH = 70;
const LABEL_REACH = 36;

type Setting = { own: Box[]; label: string; after: string; lineLength: number };

/** The boxes that hold this amount and no other, and the words beside it. */
function settingOf({ outline, mentions }: Layout, mention: Mention, index: number): Setting {
  const [previous, next] = [mentions[index - 1], mentions[index + 1]];
  const sharesBox = (box: Box) =>
    [previous, next].some((other) => other && other.amount !== mention.amount && holds(box, other.box));
  const own = lineage(mention.box, 90).filter((box) => box === mention.box || !sharesBox(box));

  const { before, after } = lineAround(outline, mention.start, mention.end);
  const signLength = mention.sign?.length ?? 0;
  let from = mention.start - before.length;
  // A table puts the label in the cell before.
  if (before.trim().length <= signLength + 1) {
    const above = lineAround(outline, from - 1, from - 1).before;
    const row = own.at(-1);
    if (above.length <= LABEL_REACH && (above.endsWith(":") || (row && row.start < from))) from -= above.length + 1;
  }
  const label = outline.text.slice(Math.max(from, previous?.end ?? 0, mention.start - LABEL_REACH), mention.start);
  const trail = after
    .slice(0, Math.min(LABEL_REACH, (next?.start ?? Number.POSITIVE_INFINITY) - mention.end))
    .trimStart();
  return {
    own,
    label,
    after: mention.sign && trail.startsWith(mention.sign) ? trail.slice(signLength) : trail,
    lineLength: before.length + after.length,
  };
}

function isStruck(box: Box): boolean {
  return (
    /^(?:del|s|strike)$/.test(box.tag) ||
    /line-through/.test(attributeOf(box, "style") ?? "") ||
    attributeOf(box, "data-a-strike") !== null
  );
}

/** Of two labels the nearer counts: "Free shipping, now $20" is a price. */
function lastEnd(pattern: RegExp, label: string): number {
  const match = pattern.exec(label);
  return match ? match.index + match[0].length : -1;
}

function roleOf(mention: Mention, { own, label, after }: Setting): Role {
  if (lineage(mention.box, 60).some(isStruck)) return "former";
  if (OTHER_AMOUNT_AFTER.test(after) || /(?:\d ?[x×](?: de)?|^[+-]|[^\d\s] ?\+) ?\D{0,4}$/i.test(label)) return "other";
  if (lastEnd(OTHER_AMOUNT, label) > lastEnd(CURRENT, label)) return "other";
  if (own.some(({ hint }) => OTHER_AMOUNT_HINT.test(hint))) return "other";
  return own.some(({ hint }) => FORMER_HINT.test(hint)) ? "former" : "price";
}

function placeScore(layout: Layout, { box, start }: Mention): number {
  const { heading, cartButtons } = layout;
  let score = 4 / (1 + distanceFrom(heading, start) / 500);
  const shared = heading && lineage(box).find((outer) => holds(outer, heading.box));
  if (shared) score += 1.5 / (1 + lengthOf(shared) / 2500);
  const toCart = Math.min(...cartButtons.slice(0, 3).map((button) => Math.abs(button.start - start)));
  score += 1.5 / (1 + toCart / 300);
  if (layout.isAside(box)) score -= layout.isInCard(box) ? 6 : 4;
  if (box.hidden) score -= 2.5;
  return score;
}

function judge(layout: Layout, mention: Mention, setting: Setting): ShownPrice {
  const { own, label, after, lineLength } = setting;
  const hinted = lineage(mention.box, 200).some(({ hint }, level) => level < 4 && PRICE_HINT.test(hint));
  const labelled = CURRENT.test(label);
  const role = roleOf(mention, setting);
  let score = placeScore(layout, mention);
  if (hinted) score += 2;
  if (labelled) score += hinted ? 0.3 : 1;
  if (own.some(({ tag, hint }) => tag === "ins" || (hinted && CURRENT_HINT.test(hint)))) score += 0.7;
  if (!mention.sign) score -= 1.2;
  if (lineLength > 70) score -= hinted ? 1 : 2.5;
  if (own.some(({ tag }) => tag === "option" || tag === "label")) score -= 1.2;
  if (layout.heading && holds(layout.heading.box, mention.box) && !hinted) score -= 2;
  if (WITHOUT_TAX.test(after.slice(0, 16)) || WITHOUT_TAX.test(label)) score -= 1.2;
  if (role !== "price") score -= 6;
  return { ...mention, role, marked: hinted || (labelled && lineLength < 40), alone: lineLength < 20, score };
}

/**
 * "Regular price" is the price to pay until a lower one stands beside it. Two bare prices side by side are most often
 * the old and the new, struck out by a style sheet that is not here to read; but a dash between them makes a range.
 */
function demoteHigherOfPairs({ outline }: Layout, prices: ShownPrice[], settings: Setting[]): void {
  prices.forEach((price, index) => {
    const setting = settings[index];
    if (price.role !== "price" || !setting) return;
    const named = FORMER.test(setting.label) || setting.own.some(({ hint }) => REGULAR_HINT.test(hint));
    const isOutbid = (other: ShownPrice, at: number) => {
      if (other.role !== "price" || other.amount >= price.amount || other.box.hidden !== price.box.hidden) return false;
      const between = outline.text.slice(Math.min(price.end, other.end), Math.max(price.start, other.start));
      if (named) return between.length <= PAIR_REACH && other.score > price.score - 2.5;
      const bare = between.replaceAll(price.sign ?? "", "").trim() === "" || CURRENT.test(between.slice(-12));
      const block = lineage(price.box, PAIR_REACH).find((box) => holds(box, other.box));
      const untaxed = WITHOUT_TAX.test(`${settings[at]?.label} ${settings[at]?.after}`);
      return bare && !!block && !untaxed && other.sign === price.sign && other.amount > price.amount / 5;
    };
    const outbid = [index - 2, index - 1, index + 1, index + 2].some((at) => prices[at] && isOutbid(prices[at], at));
    if (outbid) Object.assign(price, { role: "former", score: price.score - 6 });
    else if (FORMER.test(setting.label)) price.score -= 1;
  });
}

/** The page's amounts, the likeliest to be the main product's price first. */
export const shownPricesOf = perPage((page): ShownPrice[] => {
  const layout = layoutOf(page);
  const settings = layout.mentions.map((mention, index) => settingOf(layout, mention, index));
  const prices = layout.mentions.map((mention, index) => judge(layout, mention, settings[index] as Setting));
  demoteHigherOfPairs(layout, prices, settings);

  // A page repeats its own price: in the buy box, a sticky bar, a layout for small screens.
  const repeats = new Map<number, number>();
  for (const { amount, role, box } of prices) {
    if (role === "price" && !layout.isAside(box)) repeats.set(amount, (repeats.get(amount) ?? 0) + 1);
  }
  for (const price of prices) price.score += 0.3 * Math.min(3, (repeats.get(price.amount) ?? 1) - 1);
  return prices.sort((a, b) => b.score - a.score);
});

/** The higher, struck-out price that stands beside a price. */
export function formerPriceBeside(prices: ShownPrice[], price: ShownPrice): ShownPrice | undefined {
  const gap = (other: ShownPrice) => Math.abs(other.start - price.start);
  return prices
    .filter((other) => other.role === "former" && other.amount > price.amount && gap(other) <= 2 * PAIR_REACH)
    .filter((other) => other.score > price.score - 10)
    .sort((a, b) => gap(a) - gap(b))[0];
}
