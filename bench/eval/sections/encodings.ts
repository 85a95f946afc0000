import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeBody } from "../../../src/fetch/decode";
import type { Section } from "../main";

type Case = { id: string; data_base64: string; encoding: string };

const encodings: Section = async (corpora, { misses }) => {
  const lines = readFileSync(join(corpora, "encodings/cases.jsonl"), "utf8").trim().split("\n");
  const wrong = lines
    .map((line): Case => JSON.parse(line))
    .map((c) => ({ ...c, found: decodeBody(Buffer.from(c.data_base64, "base64"), "text/html").encoding }))
    .filter(({ found, encoding }) => found !== encoding.toLowerCase());
  console.log(`encodings: ${lines.length - wrong.length} of ${lines.length} right (target: all)`);
  if (misses) for (const { id, encoding, found } of wrong) console.log(`  ${id} is ${encoding}, not ${found}`);
  return wrong.length === 0;
};

export default encodings;
