import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { ExtractSpec } from "../../src/contract/extract-spec";
import type { Item } from "../../src/contract/extraction";
import { extract } from "../../src/extract/extract";

export type LabelledPage<Label> = Label & { file: string; url: string; html: string };

export function* pagesOf<Label>(corpora: string, corpus: string): Generator<LabelledPage<Label>> {
  for (const line of readFileSync(join(corpora, corpus, "labels.jsonl"), "utf8")
    .trim()
    .split("\n")) {
    const label = JSON.parse(line);
    yield { ...label, html: gunzipSync(readFileSync(join(corpora, corpus, label.file))).toString("utf8") };
  }
}

const spec = ExtractSpec.parse({ preset: "product" });

/** What a crawl with the `product` preset would store for this page. */
export function productOf(url: string, text: string): Item | undefined {
  const domain = new URL(url).hostname;
  const output = extract({ url, canonicalUrl: url, domain, text, kind: "html", extract: spec });
  return "items" in output ? output.items[0] : undefined;
}
