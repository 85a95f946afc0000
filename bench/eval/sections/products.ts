import { isUnavailable } from "../../../src/extract/product/availability";
import type { Section } from "../main";
import { pagesOf, productOf } from "../product-pages";

const TARGETS = { price: 0.9, sku: 0.8, availability: 0.95 };
type Scored = keyof typeof TARGETS;
const FIELDS = Object.keys(TARGETS) as Scored[];

const products: Section = async (corpora, { misses }) => {
  const tallies = FIELDS.map((field) => ({ field, right: 0, wrong: 0, missed: 0 }));
  for (const page of pagesOf<Record<Scored, string[]>>(corpora, "products")) {
    const item = productOf(page.url, page.html);
    const { price, sku, availability } = item?.data ?? {};
    const found = { price, sku, availability: isUnavailable(availability) ? "OutOfStock" : "InStock" };
    for (const tally of tallies) {
      const [value, accepted] = [found[tally.field] ?? null, page[tally.field]];
      const equals = (label: string) => (tally.field === "price" ? Number(label) === Number(value) : label === value);
      if (value !== null && accepted.some(equals)) tally.right++;
      else if (value !== null || accepted.length > 0) {
        if (value !== null) tally.wrong++;
        if (accepted.length > 0) tally.missed++;
        const source = item ? (item.sources[tally.field]?.strategy ?? "no strategy") : "no product";
        if (misses) console.log(`  ${page.file} ${tally.field}: ${value} (${source}), labelled [${accepted}]`);
      }
    }
  }
  const met = tallies.map(({ field, right, wrong, missed }) => {
    const f1 = (2 * right) / (2 * right + wrong + missed);
    console.log(
      `products: ${field} F1 ${f1.toFixed(3)} (target ${TARGETS[field]}; TP ${right}, FP ${wrong}, FN ${missed})`,
    );
    return f1 >= TARGETS[field];
  });
  return met.every(Boolean);
};

export default products;
