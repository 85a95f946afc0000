import fc from "fast-check";
import { expect, it } from "vitest";
import { acceptsType, decodeBody } from "../../src/fetch/decode";

it.each([
  ["application/xhtml+xml", "<html/>", "html"],
  ["TEXT/HTML, text/html; charset=utf-8", "<p>", "html"],
  ["application/rss+xml", "<rss>", "xml"],
  ["application/ld+json", "{}", "json"],
  ["text/html", ' {"a": 1}', "json"],
  ["text/plain", "<p>", "text"],
  [null, "\n<!doctype html><p>", "html"],
  [null, '<?xml version="1.0"?><feed>', "xml"],
  [null, "[1]", "json"],
  ["rubbish", "[a note]", "text"],
])("takes %j with %j for %s", (type, body, kind) => {
  expect(acceptsType(type, Buffer.from(body))).toBe(true);
  expect(decodeBody(Buffer.from(body), type).kind).toBe(kind);
});

it.each([
  ["application/pdf", undefined],
  ["image/svg+xml", undefined],
  ["application/octet-stream", undefined],
  ["text/event-stream", undefined],
  ["text/html", Buffer.from("%PDF-1.4")],
  [null, Buffer.from([0, 0, 0, 24, 102])],
])("turns down %j", (type, firstBytes) => {
  expect(acceptsType(type, firstBytes)).toBe(false);
});

it("lets a byte order mark outrank the header and the document", () => {
  const property = fc.property(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("utf8", "utf16le"),
    (text, encoding) => {
      const page = `<meta charset=koi8-r>${text}`;
      expect(decodeBody(Buffer.from(`\uFEFF${page}`, encoding), "text/html; charset=gbk").text).toBe(page);
    },
  );
  fc.assert(property, { seed: 5 });
});

it("is not misled by a declaration in a late script or comment", () => {
  const page = `${" ".repeat(2000)}<script>"<meta charset=gbk>"</script><!-- <meta charset=gbk> -->é`;
  expect(decodeBody(Buffer.from(page), "text/html")).toMatchObject({ text: page, encoding: "utf-8" });
});

it("gives some text for any bytes under any label", () => {
  const label = fc.oneof(fc.string(), fc.constantFrom("iso-2022-kr", "utf-16", "big5", "utf-7"));
  const property = fc.property(fc.uint8Array({ minLength: 4 }), label, (bytes, charset) => {
    expect(decodeBody(bytes, `text/html; charset=${charset}`).text).not.toBe("");
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});
