import type { Page } from "../page";
import type { Candidate } from "../strategy";
import { decimalMarkOf } from "../values/locale";
import { parsePrice } from "../values/price";
import { candidatesOf } from "./facts";
import { localeOf } from "./page-locale";
import { perPage } from "./per-page";
import { CERTAIN, formerPriceBeside, shownPricesOf } from "./visible/prices";

const WITHOUT_CENTS = new Set("CLP COP HUF IDR ISK JPY KRW PYG VND".split(" "));

/** A price that markup or JSON states for machines. It should have a decimal point, but is often written for people. */
export function statedAmount(page: Page, value: unknown, currency: string | null = null): number | null {
  if (typeof value !== "string" && typeof value !== "number") return null;
  const text = String(value).trim();
  let amount = Number(text);
  if (!/^\d+(?:\.\d+)?$/.test(text)) {
    amount = Number(parsePrice(value, { language: page.language, currency }));
  } else if (/^[1-9]\d{0,2}\.\d{3}$/.test(text)) {
    const thousands = Number(text.replace(".", ""));
    const groupsByDots = typeof value === "string" && decimalMarkOf(page.language) === ",";
    const grouped = groupsByDots && (!text.endsWith("0") || isWritten(page, thousands));
    if (grouped || WITHOUT_CENTS.has(currency ?? "")) amount = thousands;
  }
  return amount > 0 && Number.isFinite(amount) ? amount : null;
}

/** A cheap look, with no tree, at whether an amount stands in some element's text. */
export function isWritten(page: Page, amount: number): boolean {
  const [whole = "", cents = "00"] = amount.toFixed(2).split(".");
  if (!/^\d{1,12}$/.test(whole)) return false;
  const grouped = whole.replace(/\B(?=(?:\d{3})+$)/g, String.raw`(?:[.,'’\s]|&nbsp;)?`);
  const ending = cents === "00" ? "(?:[.,]00)?" : `[.,]${cents.replace(/0$/, "0?")}`;
  return new RegExp(String.raw`(?<![\d.,])${grouped}${ending}(?![.,]?\d)(?<=>\s{0,200}[^<>{"]{1,60})`).test(page.text);
}

const SALE_MARKUP =
  /<(?:del|s|strike)[\s>]|line-through|strike|(?:old|was|regular|compare|list|original|special|sale)(?:[-_]at)?[-_ ]{0,2}price|price[-_ ]{0,2}(?:old|was|regular|compare|list|original|before)|class="(?:was|old|rrp)\b|>\s{0,40}(?:was|rrp|msrp|uvp|statt)\b/i;

/** Whether the page may show a former price, judged with no tree. */
export const mayShowSale = perPage((page) => SALE_MARKUP.test(page.text));

/** Rates of VAT and sales tax in wide use, in per cent. */
const TAX_RATES = [5, 5.5, 6, 7, 7.7, 8, 8.1, 9, 10, 12, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 25.5, 27];

/**
 * Shops state a price for machines and then show another: the stated one is struck out, lacks tax, or is in cents.
 * Only those known faults count, since a mere difference is as likely to be a misreading of the visible page.
 */
function isOverruled(page: Page, stated: number): boolean {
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

const OVERRULED_CONFIDENCE = 0.15;

export function statedPriceCandidates(
  page: Page,
  strategy: string,
  confidence: number,
  price?: number | null,
): Candidate[] {
  if (!price) return [];
  return candidatesOf(strategy, isOverruled(page, price) ? OVERRULED_CONFIDENCE : confidence, { price });
}
