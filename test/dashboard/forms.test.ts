import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ExtractSpec, PRESETS, presetOf } from "../../src/contract/extract-spec";
import { formatExtractor, parseExtractor } from "../../src/dashboard/forms/extractor-text";
import { NEW_JOB, parseJob, withScheme } from "../../src/dashboard/forms/job-text";

const sent = (value) => JSON.parse(JSON.stringify(value));

describe("the extractor's form", () => {
  it("gives back any extractor that it was filled with", () => {
    const text = fc.string({ unit: fc.constantFrom(..."ab =[]{}\"'\\\n\r\t.é\u2028"), minLength: 1, maxLength: 8 });
    const source = fc.oneof(text, fc.record({ css: text, attr: text }));
    const specs = fc.record(
      {
        preset: fc.constantFrom(...PRESETS),
        include: fc.array(
          text.map((rest) => `/${rest}`),
          { maxLength: 3 },
        ),
        items: source,
        key: fc.array(text, { minLength: 1, maxLength: 3 }),
        fields: fc.dictionary(text, source, { minKeys: 1, maxKeys: 4 }),
      },
      { requiredKeys: ["include"] },
    );
    fc.assert(
      fc.property(specs, (spec) => {
        const again = ExtractSpec.parse(sent(parseExtractor(formatExtractor(spec))));
        expect(sent(again)).toEqual(sent({ ...spec, preset: presetOf(spec) }));
      }),
      { seed: 8, numRuns: 500 },
    );
  });

  it("splits a line at its first equals sign, and takes a field in JSON", () => {
    const fields = '\n our sku = [itemprop="sku"] \nprice={"css": ".p", "type": "price"}\n';
    expect(sent(parseExtractor({ "extract.preset": "none", "extract.fields": fields }))).toEqual({
      fields: { "our sku": '[itemprop="sku"]', price: { css: ".p", type: "price" } },
    });
  });

  it.each([
    ["h1", /NAME = SELECTOR/],
    ["a[rel=next]", /NAME = SELECTOR/],
    ["a = h1\na = h2", /a is given twice/],
    ['a = {"css": }', /Not valid JSON/],
    ["", /at least one field/],
  ])("refuses the fields %j and says why", (fields, why) => {
    expect(() => parseExtractor({ "extract.preset": "none", "extract.fields": fields })).toThrow(why);
  });
});

describe("the job's form", () => {
  it("describes only what was filled in", () => {
    expect(sent(parseJob({ ...NEW_JOB, url: " shop.example/a ", name: "", "scope.exclude": "*?sort=*\n" }))).toEqual({
      urls: ["https://shop.example/a"],
      scope: { exclude: ["*?sort=*"] },
      follow: { maxDepth: 10 },
      limits: { maxPages: 1000 },
      extract: { preset: "page" },
    });
  });

  it("follows no link at depth 0", () => {
    expect(sent(parseJob({ url: "http://a.example", "follow.maxDepth": "0" }))).not.toHaveProperty("follow");
  });

  it("names a number that is none", () => {
    expect(() => parseJob({ url: "a.example", "limits.maxPages": "many" })).toThrow('"many" is not a number');
  });

  it.each([
    ["shop.example:8080/a", "https://shop.example:8080/a"],
    ["//shop.example", "https://shop.example"],
    ["HTTP://shop.example", "HTTP://shop.example"],
    ["mailto:a@shop.example", "mailto:a@shop.example"],
  ])("reads %s as %s", (typed, url) => expect(withScheme(typed)).toBe(url));
});
