import { decodeHTML } from "entities";
import type { Page } from "../../page";
import type { Candidate, Strategy } from "../../strategy";
import { isObject, type JsonObject, listOf, objectsIn, parseLoosely } from "../../structured/json";
import { candidatesOf, isSettled, plainText } from "../facts";
import { codeOf } from "../identifiers";
import { fitToTitle, shareWithin } from "../names";
import { statedPriceCandidates } from "../overruling";
import { perPage } from "../per-page";
import { isWritten } from "../stated-price";
import { MAX_VARIANTS, type Offer, shownOffer, variantsOf } from "../variants";
import { headingOf } from "../visible/heading";
import { type Fields, fieldsOf, hasPriceKey, NAME_KEYS, offerOf, pick } from "./record";

/** `declared`: a convention says that this is the page's own product, as a data layer's `detail` does. */
export type ProductRecord = { fields: Fields; declared: boolean };

const MIN_FIT = 0.6;
const MAX_RECORDS = 3000;
const PRODUCT_KEY = /price|pricing|^variants$|sku/i;
const WOO_VARIATIONS = /data-product_variations=(?:"(\[[^"]+)"|'(\[[^']+)')/;

/** What analytics and shop platforms name as the product being viewed. */
function viewedIn(object: JsonObject, holder: string): unknown[] {
  const { detail, event, ecommerce, product, page } = object;
  if (isObject(detail)) return listOf(detail.products);
  if (event === "view_item") return listOf(isObject(ecommerce) ? ecommerce.items : object.items);
  if (isObject(page) && /^product$/i.test(String(page.pageType ?? page.type))) return listOf(product);
  return /^ProductJson/i.test(holder) && "handle" in object ? [object] : [];
}

function nameOf(fields: Fields): string | null {
  return pick(fields, NAME_KEYS, (value) =>
    typeof value === "string" && value.length < 400 ? plainText(value) : null,
  );
}

/** The objects in the page's JSON that describe its own product, the likeliest first. */
export const recordsOf = perPage((page): ProductRecord[] => {
  const declared = new Set<unknown>();
  const objects: JsonObject[] = [];
  for (const { name, value } of page.embeddedJson) {
    for (const object of objectsIn(value)) {
      const viewed = viewedIn(object, name);
      if (viewed.length === 1) declared.add(viewed[0]);
      if (!("@type" in object) && Object.keys(object).some((key) => PRODUCT_KEY.test(key))) objects.push(object);
    }
  }
  const heading = objects.length > 0 ? headingOf(page)?.name : undefined;
  const fitOf = (name: string) =>
    Math.max(fitToTitle(page, name) * 0.9, heading ? shareWithin(name, heading) * shareWithin(heading, name) : 0);

  const ranked = objects.slice(0, MAX_RECORDS).flatMap((object) => {
    const fields = fieldsOf(object);
    const name = nameOf(fields);
    const fit = name ? fitOf(name) : 0;
    const isDeclared = declared.has(object);
    const isOffered = hasPriceKey(fields) || fields.has("variants") || fields.has("sku");
    if (!isOffered || (fit < MIN_FIT && !isDeclared)) return [];
    return [{ fields, declared: isDeclared, score: isDeclared ? Math.max(fit, 0.9) : fit }];
  });
  const best = Math.max(0, ...ranked.map(({ score }) => score));
  return ranked.filter(({ score }) => score > best - 0.11).sort((a, b) => b.score - a.score);
});

function variantOffersOf(page: Page, fields: Fields): Offer[] {
  const stated = fields.get("variants") ?? fields.get("variations") ?? fields.get("skus");
  // GraphQL wraps a list in `nodes` or `edges`.
  const members = listOf(isObject(stated) ? (stated.nodes ?? stated.edges) : stated)
    .slice(0, MAX_VARIANTS)
    .filter(isObject);
  const names = listOf(fields.get("options")).map((option) => plainText(isObject(option) ? option.name : option) ?? "");
  return members.map((member) => {
    const inCents =
      "public_title" in member || "option1" in member || (fields.has("handle") && "compare_at_price" in member);
    return offerOf(page, fieldsOf(isObject(member.node) ? member.node : member), inCents, names);
  });
}

/** WooCommerce keeps a product's variations in an attribute of its form. */
function wooOffersOf(page: Page): Offer[] {
  const [, doubleQuoted, singleQuoted] = WOO_VARIATIONS.exec(page.text) ?? [];
  const json = doubleQuoted ?? singleQuoted;
  const variations = json ? listOf(parseLoosely(decodeHTML(json))).filter(isObject) : [];
  return variations.slice(0, MAX_VARIANTS).map((variation) => offerOf(page, fieldsOf(variation)));
}

function propose(page: Page): Candidate[] {
  const records = recordsOf(page).slice(0, 20);
  const priced = (offers: Offer[]) => offers.some(({ price }) => price !== null);
  const detail = (offers: Offer[]) => offers.filter(({ availability }) => availability).length;
  const lists = [wooOffersOf(page), ...records.map(({ fields }) => variantOffersOf(page, fields))].filter(priced);
  const [members = []] = lists.sort((a, b) => Math.sign(detail(b)) - Math.sign(detail(a)));
  const wholes = records.map(({ fields }) => offerOf(page, fields, fields.has("handle") && fields.has("pricemin")));
  const shown = shownOffer(page, members, null);
  const offers = shown ? [shown, ...wholes] : wholes;
  const first = <K extends keyof Offer>(key: K) => offers.find((offer) => offer[key] !== null)?.[key];
  const find = <T>(keys: string, read: (value: unknown) => T | null) =>
    records.map(({ fields }) => pick(fields, keys, read)).find(Boolean);

  const offer = offers.find(({ price }) => price !== null);
  const price = offer?.price;
  return [
    ...statedPriceCandidates(page, "json", shown || (price && isWritten(page, price)) ? 0.6 : 0.45, price),
    ...candidatesOf("json", 0.6, {
      regularPrice: offer?.regularPrice,
      currency: first("currency"),
      gtin: first("gtin"),
      mpn: find("mpn", codeOf),
      brand: find("brand brandname vendor manufacturer", (value) => plainText(isObject(value) ? value.name : value)),
      variants: variantsOf(members),
    }),
    ...candidatesOf("json", 0.4, { name: records.map(({ fields }) => nameOf(fields)).find(Boolean) }),
    ...candidatesOf("json", 0.5, { sku: first("sku") }),
    ...candidatesOf("json", shown ? 0.6 : 0.4, { availability: first("availability") }),
    ...candidatesOf("json", 0.3, { sku: first("sku") ? null : find("code id", codeOf) }),
  ];
}

export const embeddedStrategy: Strategy = {
  name: "json",
  propose(page, earlier) {
    // Parsing every script is costly, and adds to structured data only a missing price, SKU or list of variants.
    const mayAddVariants = !isSettled(earlier, "variants") && /variants\\?"?\s?:|product_variations/.test(page.text);
    return isSettled(earlier, "price") && isSettled(earlier, "sku") && !mayAddVariants ? [] : propose(page);
  },
};
