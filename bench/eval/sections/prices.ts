import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parsePrice } from "../../../src/extract/values/price";
import type { Section } from "../main";

type Label = { price_raw: string | null; amount: string | null };

const TARGET = 1100;

/** Each string is read alone: with no language, and without the corpus's hints of currency and decimal mark. */
const prices: Section = async (corpora, { misses }) => {
  const lines = readFileSync(join(corpora, "prices/prices.jsonl"), "utf8").trim().split("\n");
  let right = 0;
  for (const { price_raw: raw, amount } of lines.map((line): Label => JSON.parse(line))) {
    const found = parsePrice(raw ?? "", { language: null });
    if (found === null || amount === null ? found === amount : Number(found) === Number(amount)) right++;
    else if (misses) console.log(`  ${JSON.stringify(raw)}: ${found}, labelled ${amount}`);
  }
  console.log(`prices: ${right} of ${lines.length} amounts (target ${TARGET})`);
  return right >= TARGET;
};

export default prices;
