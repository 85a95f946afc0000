import { readdirSync, rmSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { afterAll, beforeAll, expect, it } from "vitest";
import { WARCParser } from "warcio";
import { cleanUp, type PawlProcess, servePawl } from "../support/pawl-process";
import { type Site, startSite } from "../support/site";
import { until } from "../support/until";

// Pages of over a megabyte each that do not compress, so that every format takes more than one slice.
const PAGES = 8;
const noise = (seed) =>
  Buffer.from(Uint8Array.from({ length: 1_050_000 }, () => (seed = (seed * 48271) % 2147483647))).toString("base64");
const htmlOf = (at) => `<h1>Lämp ${at}</h1><p>${noise(at + 1)}</p>`;

let pawl: PawlProcess;
let site: Site;
const urlOf = (format) => `${pawl.url}/v1/jobs/shop/export?format=${format}`;
const blobs = () =>
  readdirSync(join(pawl.data, "v3/r2/pawl-archive/blobs")).map((name) =>
    join(pawl.data, "v3/r2/pawl-archive/blobs", name),
  );

/** A connection of its own, since a busy workerd may close an idle one just as it is used again. */
const request = (url, init = {}) => fetch(url, { ...init, headers: { connection: "close" } });

/** As plain curl does: with no content coding. */
const plainGet = (url) =>
  new Promise((resolve, reject) =>
    get(url, { agent: false }, (response) => resolve(buffer(response))).on("error", reject),
  );

async function importPages(numbers) {
  const { number } = await pawl.client.importPages(
    "shop",
    numbers.map((at) => ({ url: site.url(`/p/${at}`), html: htmlOf(at) })),
  );
  await until(
    async () => (await (await request(`${pawl.url}/v1/jobs/shop/runs/${number}`)).json()).state === "succeeded",
  );
}

beforeAll(async () => {
  [pawl, site] = await Promise.all([servePawl(), startSite()]);
  const spec = { urls: [site.url("/")], extract: { fields: { name: "h1", text: "p" } } };
  await request(`${pawl.url}/v1/jobs/shop?start=false`, { method: "PUT", body: JSON.stringify(spec) });
  await importPages([...Array(PAGES).keys()]);
});
afterAll(cleanUp);

it("streams files that other programs read", async () => {
  const lines = (await (await request(urlOf("jsonl"))).text()).trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line).data.text.length)).toEqual(Array(PAGES).fill(1_400_000));
  expect(parse(await plainGet(urlOf("csv")), { bom: true, columns: true })).toHaveLength(PAGES);

  const records = [];
  for await (const record of new WARCParser((await request(urlOf("warc"))).body)) {
    const whole = record.warcType === "response" && (await record.contentText()) === htmlOf(records.length - 1);
    records.push([record.warcType, record.warcTargetURI, record.httpHeaders?.statusCode, whole]);
  }
  expect(records[0][0]).toBe("warcinfo");
  expect(records.slice(1)).toEqual([...Array(PAGES).keys()].map((at) => ["response", site.url(`/p/${at}`), 200, true]));
});

it("shows every kind of client that an export broke off", async () => {
  const sound = new Set(blobs());
  await importPages([9]);
  for (const blob of blobs()) if (!sound.has(blob)) rmSync(blob);

  const response = await request(urlOf("jsonl"));
  expect(response.status).toBe(200);
  await Promise.all([
    expect(response.text()).rejects.toThrow(),
    expect(buffer(pawl.client.export("shop", "jsonl"))).rejects.toThrow("broke off"),
    expect(plainGet(urlOf("jsonl")).then((bytes) => String(bytes).split("\n").at(-1))).resolves.toMatch(
      /^"The export broke off[^"]*$/,
    ),
    expect(plainGet(urlOf("csv")).then((bytes) => parse(bytes, { bom: true }))).rejects.toThrow("Quote Not Closed"),
    expect(plainGet(urlOf("warc")).then(gunzipSync)).rejects.toThrow("invalid block type"),
  ]);
});
