import type { ExtractSpec } from "../contract/extract-spec";
import type { Change } from "../contract/reports";
import type { Result } from "../contract/shapes";

/** A price from this moment on. Null while the page showed none. */
export type PricePoint = { at: string; price: string | null };
export type PriceSeries = { field: string; variant: string | null; points: PricePoint[] };

function priceFields({ fields = {} }: ExtractSpec): string[] {
  const typed = Object.entries(fields).filter(([, field]) => typeof field !== "string" && field.type === "price");
  return [...new Set(["price", ...typed.map(([name]) => name)])];
}

const priceOf = (value: unknown): string | null =>
  (typeof value === "string" || typeof value === "number") && /^-?\d+(\.\d+)?$/.test(String(value))
    ? String(value)
    : null;

/** One series for each price of a result, and for each variant whose price has moved. `changes` are oldest first. */
export function priceHistory(
  extract: ExtractSpec,
  result: Result,
  changes: Change[],
  firstSeen: string,
): PriceSeries[] {
  const series = priceFields(extract).flatMap((field) => {
    const moves = changes.filter((change) => change.kind === "changed" && change.field === field);
    return [...new Set([null, ...moves.map(({ variant }) => variant)])].map((variant) => {
      const own = moves.filter((change) => change.variant === variant);
      const [first] = own;
      const start = first
        ? { at: first.at < firstSeen ? first.at : firstSeen, price: priceOf(first.before) }
        : { at: firstSeen, price: priceOf(result.data[field]) };
      return { field, variant, points: [start, ...own.map(({ at, after }) => ({ at, price: priceOf(after) }))] };
    });
  });
  return series.filter(({ points }) => points.some(({ price }) => price !== null));
}
