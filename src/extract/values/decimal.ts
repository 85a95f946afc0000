/** The exact value `units / 10 ** places`. */
export type Decimal = { units: bigint; places: number };

export function decimalOf(whole: string, fraction = ""): Decimal {
  return { units: BigInt(`${whole || "0"}${fraction}`), places: fraction.length };
}

/** Fifteen digits are what a double holds for certain; the rest is float error, as in 19.989999999999998. */
export function decimalOfNumber(value: number): Decimal {
  const [mantissa = "0", exponent = "0"] = value.toExponential(14).split("e");
  const places = 14 - Number(exponent);
  const units = BigInt(mantissa.replace(".", ""));
  return places >= 0 ? { units, places } : { units: units * 10n ** BigInt(-places), places: 0 };
}

export function multiply(a: Decimal, b: Decimal): Decimal {
  return { units: a.units * b.units, places: a.places + b.places };
}

/** At least two places and no more than the value needs, so that equal values give equal strings. */
export function formatDecimal({ units, places }: Decimal): string {
  const digits = (units < 0n ? -units : units).toString().padStart(places + 1, "0");
  const point = digits.length - places;
  const fraction = digits.slice(point).replace(/0+$/, "").padEnd(2, "0");
  return `${units < 0n ? "-" : ""}${digits.slice(0, point)}.${fraction}`;
}
