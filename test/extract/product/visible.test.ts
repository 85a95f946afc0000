import { describe, expect, it } from "vitest";
import { card, dataOf, html, itemsOf, jsonLd, productOf } from "./pages";

const CART = "<button>Add to cart</button>";
const CARDS = `<ul>${card("Desk Fan", "$12.00")}${card("Floor Lamp", "$89.00")}${card("Bulb", "$3.00")}</ul>`;
const shop = (main, options = {}) =>
  html(
    `<header><p>Free shipping over $50</p><a href="/cart">Cart $7.00</a></header><main><h1>Arc Lamp</h1>${main}</main>`,
    options,
  );

describe("a page with no structured data", () => {
  it("is a product with only a heading and a price", () => {
    const item = productOf('<h1>Arc Lamp</h1><span class="price">$49.90</span>');
    expect(item.data).toMatchObject({
      name: "Arc Lamp",
      price: "49.90",
      currency: "USD",
      sku: null,
      availability: null,
    });
    expect(item.sources.price.strategy).toBe("visible");
  });

  it.each([
    ["no class", "<div>$49.90</div>"],
    ["no sign", '<span class="price">49.90</span>'],
    ["a label", "<p>Price: 49.90 EUR</p>"],
    ["raised cents", '<p class="x1">$49<sup>90</sup></p>'],
    ["cents after the euro sign", '<p class="prix">49<span>€</span><sup>90</sup></p>'],
    ["a box for each part", '<div class="price"><div>$</div><div>49</div><div class="cents">90</div></div>'],
    ["a box for the mark", '<p class="price"><span>49<span>,</span></span><span>90</span> zł</p>'],
    ["shipping first", '<p>Shipping: <span class="price">$4.95</span></p><p class="price">$49.90</p>'],
    ["an instalment first", '<p class="price">$12.48/mo</p><p class="price">4 x $12.48</p><p class="price">$49.90</p>'],
    ["a saving first", '<p class="price">You save $10.00</p><p class="price">$49.90</p>'],
    ["a unit price first", '<p class="price">9,98 € / 100 g</p><p class="price">49,90 €</p>'],
    ["the price without tax first", '<p class="price">£41.58 ex VAT</p><p class="price">£49.90 inc VAT</p>'],
    ["free delivery beside it", '<p class="price">Free delivery</p><p class="price">$49.90 Free shipping</p>'],
    ["a hidden price first", '<p class="price" hidden>$1.00</p><p class="price">$49.90</p>'],
    ["a members' price", '<p class="price">$49.90</p><p class="price">Member price $44.90</p>'],
    ["a price for many", '<p class="price">$49.90</p><p class="price">$44.90 each for 10+</p>'],
    ["a second currency", '<p class="price"><span>49,90 лв.</span> <span>25,51 €</span></p>'],
    ["a long description first", `<p>${"A fine lamp. ".repeat(300)}</p><span class="price">$49.90</span>`],
    ["only an attribute", `<div data-price="49.90">${CART}</div>`],
    ["a range", '<p class="price"><span>$49.90</span> – <span>$79.90</span></p>'],
    ["related products after it", `<b>$49.90</b>${CART}<h2>Others</h2>${CARDS}`],
    ["related products before it", `${CARDS}<p class="price">$49.90</p>${CART}`],
  ])("gives the price to pay with %s", (_, main) => {
    expect(dataOf(shop(main))).toMatchObject({ price: "49.90", regularPrice: null });
  });

  it.each([
    ['<p class="price"><del>$60.00</del><ins>$49.90</ins></p>'],
    ['<p><span style="text-decoration: line-through">$60</span> <b>$49.90</b></p>'],
    ['<span class="price-old">$60.00</span><span class="price-new">$49.90</span>'],
    ['<p class="price">Was $60.00, now $49.90</p>'],
    ["<table><tr><td>UVP:</td><td>60,00 €</td></tr><tr><td>Preis:</td><td>49,90 €</td></tr></table>"],
    ['<div><span class="a1">$60.00</span> <span class="b2">$49.90</span></div>'],
    ['<p class="price">原價 60元</p><p class="price">特價 49.90元</p>'],
  ])("tells the former price from the present one in %s", (main) => {
    expect(dataOf(shop(main + CART))).toMatchObject({ price: "49.90", regularPrice: "60.00" });
  });

  it.each([
    ["de", "1.499 €", "1499.00", "EUR"],
    ["fr", "2 450,00 €", "2450.00", "EUR"],
    ["de-CH", "CHF 1’250.50", "1250.50", "CHF"],
    ["en", "$1,499", "1499.00", "USD"],
    ["sv", "1 299 kr", "1299.00", "SEK"],
    ["ar", "٩٩ ر.س", "99.00", "SAR"],
  ])("reads a price in %s", (language, shown, price, currency) => {
    expect(dataOf(shop(`<p class="price">${shown}</p>`, { language }))).toMatchObject({ price, currency });
  });

  it.each([
    ["<p>SKU: AL-100</p>", "AL-100"],
    ['<p class="sku">SKU-100</p>', "SKU-100"],
    ["<p>SKU: SKU-100</p>", "SKU-100"],
    ["<p>SKU: 7</p>", "7"],
    ["<p>SKU: LAMP</p>", "LAMP"],
    ["<dl><dt>Art.-Nr.</dt><dd>100.22</dd></dl>", "100.22"],
    ["<p>Артикул: <b>77012</b></p>", "77012"],
    ["<p>商品番号：ab-12</p>", "ab-12"],
    ["<p>Use code: SAVE10 at checkout</p>", null],
  ])("reads the SKU in %s", (line, sku) => {
    expect(dataOf(shop(`<p class="price">$5</p>${line}`)).sku).toBe(sku);
  });

  it.each([
    ["<p>Out of stock</p>", "OutOfStock"],
    ["<p>Not in stock</p>", "OutOfStock"],
    ["<button disabled>Ausverkauft</button>", "OutOfStock"],
    ['<p class="stock">В наличии</p>', "InStock"],
    [`<select><option>S (sold out)</option></select>${CART}`, "InStock"],
  ])("reads the stock in %s", (line, availability) => {
    expect(dataOf(shop(`<p class="price">$5</p>${line}`)).availability).toBe(availability);
  });

  it("takes no other product's price when its own is gone", () => {
    const data = dataOf(
      shop(`<p class="stock">Currently unavailable</p><p>SKU: AL-100</p><h2>Similar items</h2>${CARDS}`),
    );
    expect(data).toMatchObject({ price: null, availability: "OutOfStock", sku: "AL-100" });
  });

  it("takes an id in the URL for the SKU only if the markup has it too", () => {
    const options = { url: "https://shop.example/arc-lamp-p480213.html" };
    const price = '<p class="price">$5</p>';
    expect(dataOf(shop(`${price}<input type="hidden" name="product" value="480213">`), options).sku).toBe("480213");
    expect(dataOf(shop(price), options).sku).toBeNull();
  });

  it("gives the details that it prints", () => {
    const details = `<nav class="breadcrumb"><a href="/">Home</a> › <a href="/lamps">Lamps</a></nav><img src="/arc.jpg" alt="Arc Lamp">
      <p>4.5 out of 5 (1,204 reviews)</p><p class="price">$5</p><p>Brand: Lumen</p><p>EAN: 4006381333931</p><p>MPN: M77</p>
      <div class="description"><h2>About</h2><p>Brass and glass, with a marble foot.</p></div>`;
    expect(dataOf(shop(details))).toMatchObject({
      breadcrumbs: ["Home", "Lamps"],
      image: "https://shop.example/arc.jpg",
      rating: 4.5,
      reviewCount: 1204,
      brand: "Lumen",
      gtin: "4006381333931",
      mpn: "M77",
      description: "Brass and glass, with a marble foot.",
    });
  });

  it("does not take the shop's own heading for the name", () => {
    const page = html('<h1><a href="/">Lumen</a></h1><h2>Arc Lamp</h2><p class="price">$5</p>');
    expect(dataOf(page).name).toBe("Arc Lamp");
  });

  it("finds a price under 20,000 nested elements", () => {
    expect(dataOf(`<h1>Arc Lamp</h1>${"<div>".repeat(20_000)}<span class="price">$49.90</span>`).price).toBe("49.90");
  });
});

describe("no product comes of", () => {
  const listed = ["Desk Fan", "Floor Lamp"].map((name) => ({ "@type": "Product", name, offers: { price: 12 } }));
  const category = (body) => html(`<h1>Lamps</h1>${body}`, { title: "Lamps" });
  const plan = (name, price) =>
    `<section><h2>${name}</h2><p class="price">${price}</p><button>Buy now</button></section>`;
  const prose =
    "<p>The brass lamp that we tested last winter now costs $49.90 in most shops, which is a fair sum for it.</p>";

  it.each([
    ["a category page", category(CARDS)],
    ["a category page of one product", category(`<ul>${card("Desk Fan", "$12.00")}</ul>`)],
    [
      "a category page of plain links",
      category('<a href="/p/1">Fan</a> <b class="price">$12</b><br><a href="/p/2">Bulb</a> <b class="price">$3</b>'),
    ],
    [
      "a category page with a price filter",
      category(`<div class="price-filter"><span>$3</span> to <span>$89</span></div>${CARDS}`),
    ],
    [
      "a category page with a list in JSON-LD",
      category(jsonLd({ "@type": "ItemList", itemListElement: listed }) + CARDS),
    ],
    ["a category page with each product in JSON-LD", category(jsonLd(listed) + CARDS)],
    [
      "a category page that calls itself a product",
      category(
        jsonLd({ "@type": "Product", name: "Lamps", offers: { "@type": "AggregateOffer", lowPrice: 3 } }) + CARDS,
      ),
    ],
    [
      "a category page whose products are named like it",
      category(jsonLd(["Red", "Blue"].map((colour) => ({ "@type": "Product", name: `Lamps ${colour}` }))) + CARDS),
    ],
    ["a table of plans", category(plan("Basic", "$5") + plan("Plus", "$9"))],
    ["an article", category(prose.repeat(3))],
    ["a review", category(jsonLd({ "@type": "Review", itemReviewed: listed[0] }) + prose)],
    [
      "a cart",
      html('<h1>Your cart</h1><p>Total: <span class="price">$49.90</span></p><button>Checkout</button>', {
        title: "Cart",
      }),
    ],
    ["a page about shipping", html("<h1>Delivery</h1><p>Standard shipping: $4.95</p>", { title: "Delivery" })],
    [
      "a list with no heading but its entries'",
      html(
        ["Fan", "Cup"]
          .map((name) => `<div><h2><a href="/p/${name}">${name}</a></h2><b class="price">$3</b></div>`)
          .join(""),
        { title: "Fan" },
      ),
    ],
    ["an empty page", ""],
  ])("%s", (_, page) => {
    expect(itemsOf(page, { url: "https://shop.example/lamps" })).toEqual([]);
  });

  it("a home page with a featured product", () => {
    const page = html(`${jsonLd(listed[0])}<h1>Light for every room</h1>${CARDS}`, { title: "Lumen" });
    expect(itemsOf(page, { url: "https://shop.example/" })).toEqual([]);
  });
});

it.each([
  ["/cart", '<h1>Basket</h1><p>Arc Lamp<br>SKU: L-1</p><p class="price">$20.00</p>'],
  ["/blog/best-lamps", '<h1>Best lamps</h1><p>We like the Arc at $449.</p><a href="https://o.example/">Buy now</a>'],
])("finds no product at %s, which only speaks of one", (path, body) => {
  expect(itemsOf(html(body), { url: `https://shop.example${path}` })).toEqual([]);
});
