import { plainText } from "./facts";
import { SKU_LABEL } from "./words/shop-words";

const MAX_CODE_LENGTH = 80;
const LEADING_LABEL = new RegExp(`^${SKU_LABEL.source}$`, "i");

/** A SKU or part number, without a label that was marked up with it. */
export function codeOf(value: unknown): string | null {
  const text = plainText(value);
  if (
    !text ||
    text.length > MAX_CODE_LENGTH ||
    /(?:\p{L}{3} .*){3}/u.test(text) ||
    /^https?:|^does not apply$/i.test(text)
  )
    return null;
  const labelled = LEADING_LABEL.exec(text)?.[1];
  // "SKU-12" is a code in itself; "SKU: 12" is a label and a code.
  const hasLabel = labelled && /[\s:#]$/.test(text.slice(0, -labelled.length));
  return hasLabel ? plainText(labelled) : text;
}

export function gtinOf(value: unknown): string | null {
  const digits = plainText(value)?.replace(/[\s-]/g, "") ?? "";
  return /^(?:\d{8}|\d{12,14})$/.test(digits) ? digits : null;
}

/** For a number that nothing but a nearby word calls a GTIN. */
export function hasCheckDigit(gtin: string): boolean {
  return [...gtin].reverse().reduce((sum, digit, place) => sum + Number(digit) * (place % 2 ? 3 : 1), 0) % 10 === 0;
}
