import { beforeEach, describe, expect, it } from "vitest";
import { type Pipeline, startPipeline } from "../../support/pipeline";
import { startSite } from "../../support/site";
import { BY_CSS, BY_CSS_OR_JSON, PAGES, priceOf, routesOf, startShop, upTo } from "./shop";

let pawl: Pipeline;
beforeEach(async () => {
  pawl = await startPipeline();
});

const list = (path) => pawl.list(`/v1/jobs/shop/${path}`);
const refresh = () => pawl.run("shop", { kind: "refresh" });
const priceFill = async (query = "") => (await list(`fields${query}`)).find(({ field }) => field === "price");
const values = async () => (await list("results")).map(({ key, seq, data }) => ({ key, seq, data }));

describe("a price that leaves its element for a script on 60 of 200 products", () => {
  it("is caught once, found again by a draft with the site shut down, and repaired by saving that", async () => {
    const { site, spec } = await startShop(200);
    await pawl.crawl(spec);
    const moved = upTo(200).filter((id) => id % 10 < 3);
    const movedUrls = moved.map((id) => site.url(`/p/${id}`));
    await site.set(routesOf(moved, PAGES.script));

    expect(await refresh()).toMatchObject({ state: "succeeded", openAlerts: 1 });
    const alerts = await list("alerts");
    expect(alerts).toMatchObject([
      { kind: "fill_drop", domain: site.domain, field: "price", run: 2, baseline: 1, observed: 0.7, resolvedAt: null },
    ]);
    expect(alerts[0].examples).toHaveLength(5);
    expect(movedUrls).toEqual(expect.arrayContaining(alerts[0].examples));
    expect(await priceFill()).toMatchObject({
      run: 2,
      sampled: 200,
      fillRate: 0.7,
      baseline: 1,
      strategies: { css: 0.7 },
    });

    await site.close();
    const [broken, changes] = [await list("results"), await list("changes")];
    const draft = await pawl.run("shop", { kind: "replay", extract: BY_CSS_OR_JSON });
    expect(draft.state).toBe("succeeded");
    const diff = (await list("runs/3/diff")).map(({ url, field, before, after }) => [url, field, before, after]);
    expect(diff.sort()).toEqual(moved.map((id) => [site.url(`/p/${id}`), "price", null, priceOf(id)]).sort());
    expect(await priceFill("?run=3")).toMatchObject({
      baseline: 0.7,
      fillRate: 1,
      strategies: { css: 0.7, json: 0.3 },
    });
    expect(await list("results")).toEqual(broken);
    expect(await list("alerts")).toEqual(alerts);
    expect(await priceFill()).toMatchObject({ run: 2 });

    const repair = await pawl.crawl({ ...spec, extract: BY_CSS_OR_JSON });
    expect(repair).toMatchObject({ kind: "replay", state: "succeeded", openAlerts: 0 });
    expect((await values()).map(({ data }) => data.price).sort()).toEqual(
      upTo(200)
        .map((id) => priceOf(id))
        .sort(),
    );
    expect(await list("alerts")).toEqual([{ ...alerts[0], resolvedAt: expect.any(String) }]);
    expect(await list("changes")).toEqual(changes);
    expect(await pawl.violations("shop")).toEqual([]);

    const history = await list("fields?history=true&limit=1");
    expect(history.map(({ run, field, fillRate }) => `${run} ${field} ${fillRate}`)).toEqual([
      ...["1 name 1", "1 price 1", "2 name 1", "2 price 0.7", "4 name 1", "4 price 1"],
    ]);
  });
});

describe("an alert", () => {
  it("warns of a shop that drops its JSON-LD and keeps its prices", async () => {
    const shown = (id) =>
      `<main><h1>Lamp ${id}</h1><p class="price">$${priceOf(id)}</p><button>Add to cart</button></main>`;
    const offers = (id) => ({ "@type": "Offer", price: priceOf(id), priceCurrency: "USD" });
    const described = (id) =>
      `<script type="application/ld+json">${JSON.stringify({ "@type": "Product", name: `Lamp ${id}`, offers: offers(id) })}</script>${shown(id)}`;
    const { site, spec } = await startShop(20, described, { preset: "product" });
    await pawl.crawl(spec);
    await site.set(routesOf(upTo(20), shown));
    await refresh();

    expect((await values()).map(({ data }) => data.price).sort()).toEqual(upTo(20).map((id) => priceOf(id)));
    const alerts = (await list("alerts")).filter(({ field }) => field === "price");
    expect(alerts).toMatchObject([{ kind: "strategy_shift", strategy: "jsonld", baseline: 1, observed: 0 }]);
    expect(alerts[0].examples).toHaveLength(5);
  });

  it("fires in the middle of a refresh, and names pages that lost the field, not ones that never had it", async () => {
    const { site, spec } = await startShop(80, (id) => (id < 20 ? PAGES.script(id) : PAGES.element(id)));
    await pawl.crawl(spec);
    await site.set({ ...routesOf(upTo(79), PAGES.script), "/p/79": { hold: "last", body: PAGES.element(79) } });
    await pawl.post("/v1/jobs/shop/runs", { kind: "refresh" });
    await pawl.drive(async () => (await priceFill("?run=2"))?.sampled >= 50);
    pawl.offsetMs += 11_000;
    await pawl.drive(async () => (await list("alerts")).length > 0);
    expect(await pawl.get("/v1/jobs/shop/runs/2")).toMatchObject({ state: "running", openAlerts: 1 });

    await site.release("last");
    await pawl.drive();
    const alerts = await list("alerts");
    expect(alerts).toMatchObject([{ kind: "fill_drop", baseline: 0.75, observed: 1 / 80 }]);
    expect(Math.min(...alerts[0].examples.map((url) => Number(url.split("/").at(-1))))).toBeGreaterThanOrEqual(20);
  });

  it.each([
    ["are blank", ""],
    ["have no values", `<p>${"We are redecorating the shop and will be back with you soon. ".repeat(10)}</p>`],
  ])("counts pages that %s now, and resolves when their old bytes are back", async (_, body) => {
    const { site, spec } = await startShop(40);
    await pawl.crawl(spec);
    await site.set(routesOf(upTo(20), () => ({ body })));
    await refresh();
    await refresh();
    expect(await priceFill()).toMatchObject({ run: 3, sampled: 40, fillRate: 0.5, baseline: 1 });
    expect((await list("alerts?open=true")).map(({ field, run }) => `${field} ${run}`).sort()).toEqual([
      "name 2",
      "price 2",
    ]);

    expect(await pawl.run("shop", { kind: "replay", apply: true })).toMatchObject({ openAlerts: 2 });

    await site.set(routesOf(upTo(20), (id) => PAGES.element(id)));
    expect(await refresh()).toMatchObject({ state: "succeeded", openAlerts: 0 });
    expect(await priceFill()).toMatchObject({ run: 5, fillRate: 1 });
  });

  it("stays open while lists stay empty, and is resolved by an extractor that reads them again", async () => {
    const cards = (kind) => (page) =>
      upTo(20)
        .map((at) => `<div class="${kind}">${PAGES.element(20 * page + at)}</div>`)
        .join("");
    const { site, spec } = await startShop(5, cards("card"), { ...BY_CSS, items: ".card", key: ["name"] });
    await pawl.crawl(spec);
    await site.set(routesOf([0, 1], cards("tile")));
    await refresh();
    expect(await refresh()).toMatchObject({ openAlerts: 2 });
    expect(await priceFill()).toMatchObject({ sampled: 100, fillRate: 0.6 });

    await pawl.crawl({ ...spec, extract: { ...spec.extract, items: ".card, .tile" } });
    expect(await refresh()).toMatchObject({ openAlerts: 0 });
    expect(await list("alerts")).toHaveLength(2);
  });

  it("can be mended from the archive when the lost field was the job's only one", async () => {
    const only = ({ fields: { price } }) => ({ fields: { price } });
    const { site, spec } = await startShop(40, undefined, only(BY_CSS));
    await pawl.crawl(spec);
    await site.set(routesOf(upTo(20), PAGES.script));
    expect(await refresh()).toMatchObject({ state: "succeeded", openAlerts: 1 });
    expect(await pawl.crawl({ ...spec, extract: only(BY_CSS_OR_JSON) })).toMatchObject({ openAlerts: 0 });
  });

  it("ends with its field, or when the user accepts the new rate", async () => {
    const extract = { fields: { ...BY_CSS.fields, sku: ".sku" } };
    const { site, spec } = await startShop(40, undefined, extract);
    await pawl.crawl(spec);
    await site.set(routesOf(upTo(20), (id) => `<h1>Lamp ${id}</h1>`));
    await refresh();
    await pawl.crawl({ ...spec, extract: BY_CSS });
    expect(await list("alerts?open=true")).toMatchObject([{ field: "price" }]);
    expect(await list("alerts?open=false")).toMatchObject([{ field: "sku" }]);

    const accepted = await pawl.post("/v1/jobs/shop/alerts/accept", { domain: site.domain });
    expect(accepted.items).toMatchObject([{ field: "price" }]);
    expect(await refresh()).toMatchObject({ openAlerts: 0 });
    expect(await priceFill()).toMatchObject({ fillRate: 0.5, baseline: 0.5 });
  });

  it("is not raised by an extractor that is narrowed to fewer pages, whose sample they then leave", async () => {
    const { spec } = await startShop(40);
    await pawl.crawl(spec);
    await pawl.crawl({ ...spec, extract: { ...BY_CSS, include: ["/p/1*"] } });
    await refresh();
    expect(await list("alerts")).toEqual([]);
    expect(await priceFill()).toMatchObject({ sampled: 11, fillRate: 1, baseline: 1 });
  });
});

it("keeps each domain's fill rates apart, and shows each one's latest", async () => {
  const { site, spec } = await startShop(2);
  await pawl.crawl(spec);
  const other = await startSite({ "/p/0": PAGES.script(0) });
  await pawl.post("/v1/jobs/shop/urls", { urls: [other.url("/p/0")] });
  await pawl.drive();
  const rates = (await list("fields?limit=1")).map(
    ({ domain, run, field, fillRate }) => `${domain} ${run} ${field} ${fillRate}`,
  );
  expect(rates.sort()).toEqual(
    [
      `${site.domain} 1 name 1`,
      `${site.domain} 1 price 1`,
      `${other.domain} 2 name 1`,
      `${other.domain} 2 price 0`,
    ].sort(),
  );
  expect(await list(`fields?domain=${other.domain}`)).toHaveLength(2);
  expect((await pawl.request("GET", "/v1/jobs/shop/fields?run=9")).status).toBe(404);
});
