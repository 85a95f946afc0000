import { BACK_ORDER, IN_STOCK, OUT_OF_STOCK, PRE_ORDER, STOCK_DENIED } from "./words/shop-words";

const SCHEMA_NAMES = `BackOrder Discontinued InStock InStoreOnly LimitedAvailability MadeToOrder OnlineOnly OutOfStock
  PreOrder PreSale Reserved SoldOut`.split(/\s+/);

const NAMES = new Map([
  ...SCHEMA_NAMES.map((name) => [name.toLowerCase(), name] as const),
  ...["true", "yes", "available", "lowstock"].map((word) => [word, "InStock"] as const),
  ...["false", "no", "oos", "unavailable", "notavailable", "nostock"].map((word) => [word, "OutOfStock"] as const),
  ["availablefororder", "BackOrder"],
  ["onbackorder", "BackOrder"],
]);

/** The schema.org name for a schema.org URL, a feed's word, a flag, or a shop's own phrase. */
export function availabilityOf(value: unknown): string | null {
  if (typeof value !== "string" && typeof value !== "boolean") return null;
  const text = String(value).trim().slice(0, 200);
  const word = text.split(/[/:#]/).findLast(Boolean) ?? "";
  return NAMES.get(word.toLowerCase().replace(/[\s_-]/g, "")) ?? availabilityInWords(text);
}

export function availabilityInWords(text: string): string | null {
  // "Not in stock" holds "in stock", so the denials go first.
  if (OUT_OF_STOCK.test(text) || STOCK_DENIED.test(text)) return "OutOfStock";
  if (/^availability: ?(?:unavailable|not available)\b/i.test(text)) return "OutOfStock";
  if (PRE_ORDER.test(text)) return "PreOrder";
  if (IN_STOCK.test(text)) return "InStock";
  return BACK_ORDER.test(text) ? "BackOrder" : null;
}

export function isUnavailable(availability: unknown): boolean {
  return availability === "OutOfStock" || availability === "SoldOut" || availability === "Discontinued";
}
