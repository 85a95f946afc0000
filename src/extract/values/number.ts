import { formatDecimal } from "./decimal";
import { withAsciiDigits } from "./digits";
import { decimalMarkOf, type Locale } from "./locale";
import { numeralsIn, readNumeral } from "./numeral";

/** The first number in the text. Where the language is unknown, `1,499` and `1.499` are read as in English. */
export function parseNumber(raw: string | number, locale: Locale): number | null {
  if (typeof raw === "number") return Number.isFinite(raw) ? raw : null;
  const text = withAsciiDigits(raw);
  if (/^[+-]?\d+(?:\.\d+)?e[+-]?\d+$/i.test(text)) return parseNumber(Number(text), locale);

  for (const numeral of numeralsIn(text)) {
    const value = readNumeral(numeral.text, (mark) => mark === (decimalMarkOf(locale.language) ?? "."));
    if (!value) continue;
    // The hyphen of "A-4" is no minus sign.
    const negative = /(?<![\p{L}\d-])-\p{Sc}?$/u.test(text.slice(Math.max(0, numeral.start - 3), numeral.start));
    const magnitude = Number(formatDecimal(value));
    return negative && magnitude > 0 ? -magnitude : magnitude;
  }
  return null;
}
