import { startSite } from "../../support/site";

export const priceOf = (id, raise = 0) => `${10 + id + raise}.50`;

/** A product's page, by where its price is. */
export const PAGES = {
  element: (id, raise = 0) => `<h1>Lamp ${id}</h1><p class="sku">L${id}</p><p class="price">$${priceOf(id, raise)}</p>`,
  script: (id) =>
    `<h1>Lamp ${id}</h1><p class="sku">L${id}</p><script type="application/json">{"product":{"cents":${10 + id}50}}</script>`,
};

export const BY_CSS = { fields: { name: "h1", price: { css: ".price", type: "price" } } };
export const BY_CSS_OR_JSON = {
  fields: { name: "h1", price: { type: "price", from: [".price", { json: "$..product.cents", scale: 0.01 }] } },
};

export const upTo = (length) => Array.from({ length }, (_, id) => id);
export const routesOf = (ids, pageOf) => Object.fromEntries(ids.map((id) => [`/p/${id}`, pageOf(id)]));

export async function startShop(size, pageOf = (id) => PAGES.element(id), extract = BY_CSS) {
  const site = await startSite(routesOf(upTo(size), pageOf));
  return { site, spec: { name: "shop", urls: upTo(size).map((id) => site.url(`/p/${id}`)), extract } };
}
