import { parseHttpUrl } from "../../frontier/url";
import type { Page } from "../page";
import { recordsOf } from "./embedded/strategy";
import { hasType } from "./schema/entity";
import { jsonLdProductOf, microdataProductOf } from "./schema/strategy";
import { shownCodes } from "./visible/codes";
import { distanceFrom, layoutOf } from "./visible/layout";
import { CERTAIN, PLAUSIBLE, shownPricesOf } from "./visible/prices";
import { shownStock } from "./visible/stock";

const HOME_PATH = /^\/(?:[a-z]{2}(?:[-_][a-z]{2})?\/?)?(?:(?:index|default|home)\.\w+)?$/i;
const MIN_LISTED = 2;

function isHome(page: Page): boolean {
  const url = parseHttpUrl(page.url);
  return !!url && HOME_PATH.test(url.pathname) && !/id=|product/i.test(url.search);
}

function isEditorial(page: Page): boolean {
  const declared = page.jsonLd.some((entity) => hasType(entity, /Article$|^BlogPosting$|^Recipe$/));
  return declared || page.meta("og:type")[0] === "article";
}

/** Other products follow the heading, and no price or cart button of the page's own comes before them. */
function isListing(page: Page): boolean {
  const { cards, heading, cartButtons } = layoutOf(page);
  const listed = cards.filter((card) => !card.hidden && card.start >= (heading?.box.end ?? 0));
  const [first] = listed;
  if (!first || listed.length < MIN_LISTED) return false;
  const ownPrice = shownPricesOf(page).some(({ score, marked }) => score >= CERTAIN && marked);
  return !ownPrice && !cartButtons.some((button) => !button.hidden && button.start < first.start);
}

/** Several prices of one rank, each under a heading or with a button of its own, as in a table of plans. */
function hasRivalOffers(page: Page): boolean {
  const { outline, heading } = layoutOf(page);
  const [best, ...others] = shownPricesOf(page).filter(({ role, box }) => role === "price" && !box.hidden);
  const subheadings = outline.boxes.filter(
    ({ tag, start }) => /^h[2-4]$/.test(tag) && start > (heading?.box.start ?? 0),
  );
  const titleOf = (start: number) => subheadings.findLast((box) => box.end <= start && start - box.end < 200);
  const title = best && titleOf(best.start);
  if (!best || !title) return false;
  return others.slice(0, 10).some(({ box, start }) => {
    const other = titleOf(start);
    return (
      other &&
      other !== title &&
      other.tag === title.tag &&
      other.parent?.hint === title.parent?.hint &&
      box.hint === best.box.hint &&
      box.tag === best.box.tag
    );
  });
}

function looksLikeProduct(page: Page, data: Record<string, unknown>): boolean {
  const { heading, cartButtons, cards, outline } = layoutOf(page);
  const [best] = shownPricesOf(page);
  const canBuy = cartButtons.some(({ start }) => distanceFrom(heading, start) < 8000);
  const hasSku = (shownCodes(page).sku?.confidence ?? 0) > 0.5;
  const tellsStock = (shownStock(page)?.confidence ?? 0) > 0.5;
  const signs = [canBuy, hasSku, tellsStock].filter(Boolean).length;

  if (isHome(page) && (cards.length > 0 || !best || best.score < CERTAIN)) return false;
  if (!best || best.score < PLAUSIBLE) {
    const identified = data.sku !== null || data.gtin !== null;
    return data.price !== null
      ? signs > 0 || !isEditorial(page)
      : signs >= 2 || (signs === 1 && identified && !isEditorial(page));
  }
  if (hasRivalOffers(page)) return false;
  if (isEditorial(page)) return signs > 0 && best.marked && best.score >= CERTAIN;
  if (signs > 0) return true;
  return best.score >= CERTAIN && (best.marked || (best.alone && (outline.text.length < 3000 || data.sku !== null)));
}

/** A category page, a home page or an article may name products and prices, and is still no product. */
export function isProductPage(page: Page, data: Record<string, unknown>): boolean {
  const main = jsonLdProductOf(page) ?? microdataProductOf(page);
  if (main) {
    // Some shops describe a whole category as one product with a range of prices, to get stars in search results.
    const specific = main.fitsPage && !isHome(page) && (data.sku !== null || !page.text.includes("AggregateOffer"));
    if (specific) return true;
    const featured =
      !main.fitsPage &&
      !!layoutOf(page).heading &&
      (isHome(page) || isEditorial(page) || layoutOf(page).cards.length > 0);
    return featured
      ? looksLikeProduct(page, { ...data, price: null, sku: null, gtin: null }) && !isListing(page)
      : !isListing(page);
  }
  if (data.name === null || isListing(page)) return false;
  const tagged = /product/i.test(page.meta("og:type")[0] ?? "") && (data.price !== null || data.sku !== null);
  if (!isHome(page) && (tagged || recordsOf(page).some(({ declared }) => declared))) return true;
  return looksLikeProduct(page, data);
}
