import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseCurrency } from "../../../src/extract/values/currency";
import { parseNumber } from "../../../src/extract/values/number";
import { parsePrice } from "../../../src/extract/values/price";

const unknown = { language: null };
const LANGUAGES = ["en-US", "de", "de-CH", "fr", "en-IN", "pt-BR", "ru", "ar-EG", "fa", "bn", "ja", "sv"];

describe("a price", () => {
  it.each([
    ["2 450,00 €", null, "2450.00"],
    ["2\u202f450,00\u00a0€", "fr", "2450.00"],
    ["CHF 1’250.50", null, "1250.50"],
    ["1.499 €", "de", "1499.00"],
    ["$1,499", null, "1499.00"],
    ["$1,499", "de", "1499.00"],
    ["Rp 31.500", "en", "31500.00"],
    ["1,799 €", "de", "1.799"],
    ["$0.125", null, "0.125"],
    ["1万2800円", "ja", "12800.00"],
    ["1.5万元", "zh", "15000.00"],
    ["KD 12.750", "en", "12.75"],
    ["₹1,23,456.50", null, "123456.50"],
    ["Rs.99", null, "99.00"],
    ["$.99", null, "0.99"],
    ["1.299,-", "da", "1299.00"],
    ["35€ 99", "fr", "35.99"],
    ["119. 95", null, "119.95"],
    ["١٬٢٣٤٫٥٠ ر.س", "ar", "1234.50"],
    ["１，９８０円", "ja", "1980.00"],
    ["3 for £10", "en", "10.00"],
    ["20% off: 15,90 zł", "pl", "15.90"],
    ["-$5", null, "-5.00"],
    ["Free", null, "0.00"],
    ["40% off", null, null],
    ["15.08.2017", null, null],
    ["Call us", null, null],
    ["9,90 €", "not a language tag!", "9.90"],
  ])("reads %s on a page in %s as %s", (raw, language, price) => {
    expect(parsePrice(raw, { language })).toBe(price);
  });

  it("is the same string for equal amounts", () => {
    const forms = [49.9, "49.9", "49.90", "49.9000", "049,90 €"];
    expect(new Set(forms.map((raw) => parsePrice(raw, unknown)))).toEqual(new Set(["49.90"]));
  });

  it("has no float error, the site's or its own", () => {
    expect(parsePrice(0.1 + 0.2, unknown)).toBe("0.30");
    expect(parsePrice(1999, unknown, 0.01)).toBe("19.99");
    expect(parsePrice("12345678901234567890.15", unknown)).toBe("12345678901234567890.15");
    expect(parsePrice(Number.NaN, unknown)).toBeNull();
  });

  it("reads back whatever a locale writes", () => {
    const property = fc.property(fc.nat(1e11), fc.constantFrom(...LANGUAGES), (cents, language) => {
      const written = new Intl.NumberFormat(language, { style: "currency", currency: "EUR" }).format(cents / 100);
      expect(parsePrice(written, { language })).toBe((cents / 100).toFixed(2));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("is a decimal or null for any text", () => {
    const text = fc.string({ unit: fc.constantFrom(..."0159.,' -€$%e٣") });
    const property = fc.property(text, (raw) => {
      expect(String(parsePrice(raw, unknown))).toMatch(/^(-?\d+\.\d{2,}|null)$/);
    });
    fc.assert(property, { seed: 2, numRuns: 500 });
  });
});

describe("a number", () => {
  it.each([
    ["4.5 out of 5", null, 4.5],
    ["(1,234 reviews)", "en", 1234],
    ["1.234 Bewertungen", "de", 1234],
    ["1,234 kg", "de", 1.234],
    ["−3,5 °C", "fr", -3.5],
    ["Model A-4", null, 4],
    ["15%", null, 15],
    ["1.5e3", null, 1500],
    ["۱۲۳", "fa", 123],
    ["none", null, null],
  ])("reads %s on a page in %s as %s", (raw, language, number) => {
    expect(parseNumber(raw, { language })).toBe(number);
  });
});

describe("a currency", () => {
  it.each([
    ["€", null, "EUR"],
    ["usd", null, "USD"],
    ["$", "en", "USD"],
    ["$", "en-CA", "CAD"],
    ["kr", "sv", "SEK"],
    ["kr", "en", null],
    ["¥", "zh", "CNY"],
    ["pieces", null, null],
  ])("reads %s on a page in %s as %s", (raw, language, code) => {
    expect(parseCurrency(raw, { language })).toBe(code);
  });
});

it("reads an amount in cents as a part of the unit", () => {
  const prices = ["99¢", "Only 5 ¢ each", "0.99¢"].map((text) => parsePrice(text, { language: "en" }));
  expect(prices).toEqual(["0.99", "0.05", "0.99"]);
});
