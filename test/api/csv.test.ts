import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, it } from "vitest";
import { csvHeader, csvRow } from "../../src/api/export/csv";

const result = {
  key: "shop.example:1",
  url: "https://shop.example/1",
  meta: { ours: 1 },
  keyKind: "url",
  seq: 3,
  goneAt: null,
};
const fileOf = (data) => csvHeader(Object.keys(data)) + csvRow({ ...result, data }, Object.keys(data));
const cellOf = (value) => parse(fileOf({ value }), { bom: true, columns: true })[0].value;

it("starts with a byte order mark, and has the same columns whatever a result holds", () => {
  expect(csvHeader(["name", "url"])).toBe("\ufeffkey,_url,name,url,meta,keyKind,seq,goneAt,fetchedAt,provenance\r\n");
  expect(csvRow({ ...result, data: { other: 1, name: "Lämp" } }, ["name", "constructor"])).toBe(
    'shop.example:1,https://shop.example/1,Lämp,,"{""ours"":1}",url,3,,,\r\n',
  );
});

it.each([
  "=1+1",
  "+1+1",
  "-1+1",
  "-A1",
  "@SUM(A1)",
  "\t=1",
  "\r=1",
  "  =1",
  "\u200b=1",
  "＝1",
  "-2+3+cmd|' /C calc'!A0",
])("keeps the formula %j from running", (text) => expect(cellOf(text)).toBe(`'${text}`));

it.each([-5, "-5", "-49.90", "-1,250.50", -1e-7, "-12%", "a=b"])("leaves %j alone", (value) => {
  expect(cellOf(value)).toBe(String(value));
});

it("guards a column's name like any cell", () => {
  expect(csvHeader(["=cmd"])).toContain(",'=cmd,");
});

it("cuts a cell at Excel's limit, and not inside a character", () => {
  const cell = cellOf(`a${"💡".repeat(20_000)}`);
  expect(cell).toBe(`a${"💡".repeat(16_382)}…`);
});

it("gives any other text back as it was", () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab,;"\r\n\t é=-') }).map((tail) => `x${tail}`);
  fc.assert(
    fc.property(text, (value) => cellOf(value) === value),
    { seed: 8 },
  );
});
