import { describe, expect, it } from "vitest";
import { dataOf, html, itemsOf, jsonLd, LAMP_URL, productOf } from "./pages";

const offer = (price, more = {}) => ({ "@type": "Offer", price, priceCurrency: "EUR", ...more });
const lamp = (more = {}) => ({ "@type": "Product", name: "Arc Lamp", offers: offer(49.9), ...more });
const LAMP = JSON.stringify(lamp());

describe("structured data", () => {
  it("gives every field of the preset", () => {
    const listPrice = {
      "@type": "UnitPriceSpecification",
      priceType: "https://schema.org/StrikethroughPrice",
      price: 60,
    };
    const product = lamp({
      sku: "AL-1",
      gtin13: "4006381333931",
      mpn: "M77",
      brand: { "@id": "#maker" },
      image: [{ "@type": "ImageObject", url: "/lamp.jpg" }],
      description: "<p>Brass &amp; glass.</p>",
      aggregateRating: { ratingValue: "4,5", reviewCount: "1,204" },
      offers: offer("49.90", { availability: "https://schema.org/InStock", priceSpecification: listPrice }),
    });
    const steps = [
      { position: 2, item: { name: "Lamps" } },
      { position: 1, name: "Home" },
    ];
    const graph = [product, { "@id": "#maker", name: "Lumen" }, { "@type": "BreadcrumbList", itemListElement: steps }];
    const item = productOf(jsonLd({ "@graph": graph }));
    expect(item.data).toEqual({
      name: "Arc Lamp",
      price: "49.90",
      regularPrice: "60.00",
      currency: "EUR",
      availability: "InStock",
      sku: "AL-1",
      gtin: "4006381333931",
      mpn: "M77",
      brand: "Lumen",
      image: "https://shop.example/lamp.jpg",
      description: "Brass & glass.",
      rating: 4.5,
      reviewCount: 1204,
      breadcrumbs: ["Home", "Lamps"],
      variants: [],
    });
    expect(item).toMatchObject({ key: "shop.example:AL-1", keyKind: "identifier" });
  });

  it.each([
    ["a trailing comma", jsonLd(`${LAMP.slice(0, -1)},}`)],
    ["a raw line break", jsonLd(`${LAMP.slice(0, -1)},"description":"one\ntwo"}`)],
    ["a comment round it", jsonLd(`<!-- ${LAMP} -->`)],
    ["a CDATA wrapper", jsonLd(`//<![CDATA[\n${LAMP}\n//]]>`)],
    ["two objects in a script", jsonLd(`{"@type":"WebSite"}${LAMP}`)],
    ["a broken block before it", jsonLd('{"@type": ]]') + jsonLd(LAMP)],
  ])("is read with %s", (_, script) => {
    expect(dataOf(html(script))).toMatchObject({ name: "Arc Lamp", price: "49.90" });
  });

  it("makes a product of a page that has nothing else, even at a site's root", () => {
    const page = jsonLd({ "@type": "Product", name: "Arc Lamp" });
    expect(dataOf(page, { url: "https://shop.example/" })).toMatchObject({ name: "Arc Lamp", price: null });
  });

  const agreeing =
    html(`${jsonLd(LAMP)}<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Arc Lamp</h1>
    <p itemprop="offers" itemscope><span itemProp="price">49.90</span> €</p><b id="member">39.90</b></div>`);

  it("agrees on one amount however it is written, and JSON-LD wins", () => {
    const item = productOf(agreeing);
    expect(item.data.price).toBe("49.90");
    expect(item.sources.price.strategy).toBe("jsonld");
    expect(item.candidates.price.map(({ strategy }) => strategy)).toContain("microdata");
  });

  it("yields to the user's selector", () => {
    expect(dataOf(agreeing, { fields: { price: "#member" } }).price).toBe("39.90");
  });

  it("picks the page's product from among related ones", () => {
    const others = ["Arc Lamp Shade", "Desk Fan"].map((name) => lamp({ name, offers: offer(5) }));
    expect(dataOf(html(`${jsonLd([...others, lamp()])}<h1>Arc Lamp</h1>`)).price).toBe("49.90");
  });

  it("loses to the visible page when its price is struck out, lacks tax or is zero", () => {
    const page = (stated, shown) =>
      html(`${jsonLd(lamp({ offers: offer(stated) }))}<h1>Arc Lamp</h1><p class="price">${shown}</p>`);
    expect(dataOf(page(60, "<del>€60.00</del> €45.00"))).toMatchObject({ price: "45.00", regularPrice: "60.00" });
    expect(dataOf(page(100, "€119.00")).price).toBe("119.00");
    expect(dataOf(page(0, "€45.00")).price).toBe("45.00");
    expect(dataOf(page(52, "€45.00")).price).toBe("52.00");
  });

  it.each([
    ["1.499", "EUR", "de", "1499.00"],
    ["12.500", "EUR", "de", "12.50"],
    ["19.990", "CLP", "es", "19990.00"],
    ["1.250", "KWD", "en", "1.25"],
    ["1.234,50", "EUR", "en", "1234.50"],
  ])("reads the stated price %s %s in %s as %s", (price, priceCurrency, language, expected) => {
    expect(dataOf(html(jsonLd(lamp({ offers: { price, priceCurrency } })), { language })).price).toBe(expected);
  });

  it("yields to the printed SKU only where its own is printed nowhere", () => {
    const page = (lines) => html(`${jsonLd(lamp({ sku: "90017" }))}<h1>Arc Lamp</h1>${lines}`);
    expect(dataOf(page("<p>Product code: AL-1</p>")).sku).toBe("AL-1");
    expect(dataOf(page("<p>Product code: AL-1</p><p>Web number 90017.</p>")).sku).toBe("90017");
    expect(dataOf(page("<p>Manufacturer item no.: AL-1</p>")).sku).toBe("90017");
  });

  it("yields to the heading where its name is written for search engines", () => {
    const page = html(`${jsonLd(lamp({ name: "Arc Lamp | Free delivery | Lumen" }))}<h1>Arc Lamp</h1>`);
    expect(dataOf(page).name).toBe("Arc Lamp");
  });

  it("gives the low end of a range unless the page shows one price", () => {
    const offers = { "@type": "AggregateOffer", lowPrice: 20, highPrice: 40 };
    const page = (shown) => html(`${jsonLd(lamp({ offers }))}<h1>Arc Lamp</h1><p class="price">${shown}</p>`);
    expect(productOf(page("€20 – €40"))).toMatchObject({
      data: { price: "20.00" },
      sources: { price: { strategy: "jsonld" } },
    });
    expect(dataOf(page("€30")).price).toBe("30.00");
  });

  it("takes no placeholder for a SKU", () => {
    expect(productOf(html(jsonLd(lamp({ sku: "N/A" }))))).toMatchObject({ keyKind: "url", data: { sku: null } });
  });

  it("reads Open Graph's product tags", () => {
    const tags = {
      "og:type": "product",
      "og:title": "Arc Lamp",
      "product:price:amount": "49,90",
      "product:price:currency": "EUR",
      "product:availability": "out of stock",
    };
    const head = Object.entries(tags)
      .map(([name, value]) => `<meta property="${name}" content="${value}">`)
      .join("");
    const item = productOf(html("", { head }));
    expect(item.data).toMatchObject({ name: "Arc Lamp", price: "49.90", currency: "EUR", availability: "OutOfStock" });
    expect(item.sources.price.strategy).toBe("meta");
  });
});

describe("variants", () => {
  const offers = [20, 30, 40].map((price, index) =>
    offer(price, { sku: `AL-${"SML"[index]}`, url: `${LAMP_URL}?variant=${price}1` }),
  );
  const page = (list, body = "") => html(`${jsonLd(lamp({ offers: list }))}<h1>Arc Lamp</h1>${body}`);

  it("are one result, priced as the variant that the page shows", () => {
    const items = itemsOf(page(offers, '<p class="price">€30.00</p>'));
    expect(items).toHaveLength(1);
    expect(items[0].data).toMatchObject({ price: "30.00", sku: "AL-M" });
    expect(items[0].sources.price.strategy).toBe("jsonld");
    expect(items[0].data.variants.map(({ id, price }) => `${id} ${price}`)).toEqual([
      "AL-S 20.00",
      "AL-M 30.00",
      "AL-L 40.00",
    ]);
  });

  it("follow the URL, or else the selected option", () => {
    expect(dataOf(page(offers), { url: `${LAMP_URL}?variant=401` }).price).toBe("40.00");
    const select = '<select><option value="AL-S">S: €20</option><option value="AL-M" selected>M: €30</option></select>';
    expect(dataOf(page(offers, select)).price).toBe("30.00");
  });

  it("keep their ids, and the product its key, when they are reordered and repriced", () => {
    const before = productOf(page(offers));
    const after = productOf(page(offers.map((old) => ({ ...old, price: old.price + 1 })).reverse()));
    expect(after.key).toBe(before.key);
    expect(after.data.variants.map(({ id }) => id).reverse()).toEqual(before.data.variants.map(({ id }) => id));
  });

  it("are read from a ProductGroup, and named by their options if by nothing else", () => {
    const hasVariant = ["Red", "Blue"].map((color) => ({ "@type": "Product", color, offers: offer(20) }));
    const { variants } = dataOf(html(jsonLd({ "@type": "ProductGroup", name: "Arc Lamp", hasVariant })));
    expect(variants).toMatchObject([
      { id: "color=Red", options: { color: "Red" } },
      { id: "color=Blue", price: "20.00" },
    ]);
  });

  it("are not made of several sellers' offers for one thing", () => {
    expect(dataOf(page([offer(25), offer(22)]))).toMatchObject({ price: "22.00", variants: [] });
  });
});

describe("embedded JSON", () => {
  it("finds the page's product in a framework's state", () => {
    const state = {
      related: [{ name: "Desk Fan", price: 5 }],
      product: { name: "Arc Lamp", sku: "AL-1", price: { centAmount: 4990, currencyCode: "EUR" } },
    };
    const item = productOf(html(`<h1>Arc Lamp</h1><script>window.__STATE__ = ${JSON.stringify(state)};</script>`));
    expect(item.data).toMatchObject({ price: "49.90", currency: "EUR", sku: "AL-1" });
    expect(item.sources.price.strategy).toBe("json");
  });

  it("reads a data layer's viewed item", () => {
    const push =
      "dataLayer.push({event: 'view_item', ecommerce: {items: [{item_id: 'AL-1', item_name: 'Lamp, arc', price: 49.9}]}})";
    expect(dataOf(html(`<script>${push}</script>`))).toMatchObject({ price: "49.90", sku: "AL-1" });
  });

  it.each([
    'var product = {"id": 7, "price": "49.90"}',
    'window.__DATA__ = {"page": {"product": {"cents": 4990}}}',
    'var google_tag_params = {ecomm_prodid: "AL-1", ecomm_pagetype: "product", ecomm_totalvalue: 49.9}',
    "fbq('track', 'ViewContent', {content_ids: ['AL-1'], content_type: 'product', value: 49.9})",
    'var utag_data = {product_name: ["Arc Lamp"], product_price: ["49.90"]}',
  ])("reads the price in %s", (script) => {
    expect(dataOf(html(`<h1>Arc Lamp</h1><script>${script}</script>`)).price).toBe("49.90");
  });

  it("reads Shopify's variants, which are in cents", () => {
    const variant = (id, size, price, available) => ({
      id,
      title: size,
      option1: size,
      options: [size],
      price,
      compare_at_price: 5000,
      available,
    });
    const product = {
      title: "Arc Lamp",
      handle: "arc-lamp",
      options: ["Size"],
      variants: [variant(11, "S", 2000, false), variant(12, "M", 3000, true)],
    };
    const data = dataOf(html(`<h1>Arc Lamp</h1><script type="application/json">${JSON.stringify(product)}</script>`));
    expect(data).toMatchObject({ price: "30.00", regularPrice: "50.00", availability: "InStock" });
    expect(data.variants[0]).toMatchObject({
      id: "11",
      options: { Size: "S" },
      price: "20.00",
      availability: "OutOfStock",
    });
  });

  it("reads WooCommerce's variations", () => {
    const variations = ["s", "m"].map((size, index) => ({
      variation_id: index + 7,
      attributes: { attribute_pa_size: size },
      display_price: 20 + index,
      is_in_stock: true,
    }));
    const form = `<form data-product_variations="${JSON.stringify(variations).replaceAll('"', "&quot;")}"><button>Add to cart</button></form>`;
    expect(dataOf(html(`<h1>Arc Lamp</h1>${form}`)).variants[1]).toMatchObject({
      id: "8",
      options: { size: "m" },
      price: "21.00",
    });
  });
});

describe("a stated name that starts the heading", () => {
  const WHOLE = "Arc Floor Lamp in Brushed Brass (Dimmable, 180 cm) with a Marble Base and a Linen Shade";
  const nameFor = (name) => dataOf(html(`${jsonLd(lamp({ name }))}<h1>${WHOLE}</h1>`)).name;

  it.each([
    "Arc Floor Lamp in Brus",
    "Arc Floor Lamp in Brushed...",
    "Arc Floor Lamp in Brushed Brass (Dimmable,",
    "Arc Floor Lamp in Brushed Brass (Dimmable, 180 cm) with a Marble",
  ])("loses to it if it was cut off: %s", (name) => {
    expect(nameFor(name)).toBe(WHOLE);
  });

  it("stays if it is whole", () => {
    expect(nameFor("Arc Floor Lamp in Brushed Brass")).toBe("Arc Floor Lamp in Brushed Brass");
  });
});
