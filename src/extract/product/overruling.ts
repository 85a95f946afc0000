// Where what a page states for machines is known to go wrong, and what it shows to people is to be believed.

import type { Page } from "../page";
import type { Candidate } from "../strategy";
import { candidatesOf } from "./facts";
import { isTitleLike, shareWithin } from "./names";
import { localeOf } from "./page-locale";
import { perPage } from "./per-page";
import { isWritten } from "./stated-price";
import { LABELLED, shownCodes } from "./visible/codes";
import { headingOf } from "./visible/heading";
import { outlineOf } from "./visible/outline";
import { CERTAIN, formerPriceBeside, shownPricesOf } from "./visible/prices";
import { SKU_WORD } from "./words/shop-words";

/** Low enough that three overruled strategies together lose to the visible page. */
export const OVERRULED = 0.15;

const SALE_MARKUP = new RegExp(
  [
    /<(?:del|s)[\s>]|line-through|strike/,
    /(?:old|was|regular|compare|list|original|special|sale)(?:[-_]at)?[-_ ]{0,2}price/,
    /price[-_ ]{0,2}(?:old|was|regular|compare|list|original|before)|class="(?:was|old|rrp)\b/,
    />\s{0,40}(?:(?:was|rrp|msrp|uvp|statt)\b|[-−] ?\d\d? ?%|\d\d?% off)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);

/** Whether the page may show a former price, judged with no tree. */
export const mayShowSale = perPage((page) => SALE_MARKUP.test(page.text));

/** Rates of VAT and sales tax in wide use, in per cent. */
const TAX_RATES = [5, 5.5, 6, 7, 7.7, 8, 8.1, 9, 10, 12, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 25.5, 27];

/**
 * Shops state a price for machines and then show another: the stated one is struck out, lacks tax, or is in cents.
 * Only those known faults count, since a mere difference is as likely to be a misreading of the visible page.
 */
function isPriceOverruled(page: Page, stated: number): boolean {
  if (!mayShowSale(page) && isWritten(page, stated)) return false;
  const prices = shownPricesOf(page);
  const [best] = prices;
  if (!best || best.score < CERTAIN || best.amount === stated) return false;
  const same = prices.filter(({ amount }) => Math.abs(amount - stated) < 0.006);
  if (same.some(({ role, score }) => role === "price" && score > best.score - 2)) return false;

  const former = formerPriceBeside(prices, best);
  if (former && Math.abs(former.amount - stated) < 0.006) return true;
  if (same.length > 0) return false;
  const sameCurrency = !!best.sign || !localeOf(page).currency;
  const factors = [0.01, 1000, ...TAX_RATES.map((rate) => 1 + rate / 100)];
  return sameCurrency && factors.some((factor) => Math.abs(stated * factor - best.amount) < 0.011);
}

export function statedPriceCandidates(
  page: Page,
  strategy: string,
  confidence: number,
  price?: number | null,
): Candidate[] {
  if (!price) return [];
  return candidatesOf(strategy, isPriceOverruled(page, price) ? OVERRULED : confidence, { price });
}

/** The stated SKU is a database's own id: the page prints it nowhere, and prints another under that label. */
export function isSkuOverruled(page: Page, stated: string): boolean {
  if ([">", ": ", "#"].some((before) => page.text.includes(`${before}${stated}<`))) return false;
  if (!SKU_WORD.test(page.text) || outlineOf(page).text.includes(stated)) return false;
  return shownCodes(page).sku?.confidence === LABELLED;
}

/** The stated name was written for search engines, and the heading has the plain one. */
export function isNameOverruled(page: Page, stated: string): boolean {
  if (!isTitleLike(stated) || page.text.includes(`>${stated}</h1>`)) return false;
  const heading = headingOf(page);
  return (
    heading?.box.tag === "h1" && shareWithin(stated, heading.name) < 0.85 && shareWithin(heading.name, stated) >= 0.5
  );
}
