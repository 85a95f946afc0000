import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { blockOf } from "../../../src/fetch/blocked";
import type { Section } from "../main";

const blocked: Section = async (corpora, { misses }) => {
  const files = ["products", "shops", "articles"].flatMap((corpus) =>
    readdirSync(join(corpora, corpus, "html")).map((file) => join(corpus, "html", file)),
  );
  const headers = { "content-type": "text/html" };
  const wrong = files
    .map((file) => ({
      file,
      block: blockOf({ status: 200, headers, body: gunzipSync(readFileSync(join(corpora, file))) }),
    }))
    .filter(({ block }) => block !== null);
  console.log(`blocked: ${wrong.length} of ${files.length} ordinary pages taken for a block (target 0)`);
  if (misses) for (const { file, block } of wrong) console.log(`  ${file}: ${block}`);
  return wrong.length === 0;
};

export default blocked;
