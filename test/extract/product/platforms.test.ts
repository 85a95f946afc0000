import { describe, expect, it } from "vitest";
import { dataOf, html, itemsOf } from "./pages";

const GOODS = [
  ["Desk Fan", "12.00"],
  ["Floor Lamp", "89.00"],
  ["Bulb", "3.00"],
];

/** How common shop software lays out a product in a grid, and the product's own page. */
const PLATFORMS = {
  WooCommerce: {
    card: (
      [name, price],
      n,
    ) => `<li class="product post-${n} ${n ? "" : "first"}"><a href="/product/${n}/"><img src="/${n}.jpg"><h2>${name}</h2>
      <span class="price"><bdi><span>$</span>${price}</bdi></span></a><a href="?add-to-cart=${n}" class="button add_to_cart_button">Add to cart</a></li>`,
    own: `<div class="summary"><h1 class="product_title">Arc Lamp</h1><p class="price"><del><bdi><span>$</span>60.00</bdi></del>
      <span class="screen-reader-text">Original price was: $60.00.</span><ins><bdi><span>$</span>49.90</bdi></ins></p>
      <button name="add-to-cart">Add to cart</button><span class="sku_wrapper">SKU: <span class="sku">AL-1</span></span></div>`,
  },
  Shopify: {
    card: (
      [name, price],
      n,
    ) => `<li class="grid__item"><div class="card"><img src="/${n}.jpg"><h3><a href="/products/${n}">${name}</a></h3>
      <span class="badge">Sold out</span><div class="price"><span>Regular price</span><span class="price-item price-item--regular">$${price}</span></div></div></li>`,
    own: `<div class="product__info"><h1>Arc Lamp</h1><p class="product__sku"><span class="visually-hidden">SKU:</span>AL-1</p><div class="price price--on-sale">
      <div class="price__regular"><span>Regular price</span><span class="price-item--regular">$49.90 USD</span></div>
      <div class="price__sale"><span>Regular price</span><s class="price-item--regular">$60.00 USD</s><span>Sale price</span>
      <span class="price-item--sale">$49.90 USD</span></div><span class="badge price__badge-sold-out">Sold out</span></div><button>Add to cart</button></div>`,
  },
  Magento: {
    card: (
      [name, price],
      n,
    ) => `<div class="item product-item"><a href="/${n}.html"><img src="/${n}.jpg"></a><strong><a href="/${n}.html">${name}</a></strong>
      <div class="price-box"><span data-price-type="finalPrice"><span class="price">$${price}</span></span></div><button>Add to Cart</button></div>`,
    own: `<div class="product-info-main"><h1 class="page-title"><span>Arc Lamp</span></h1><div class="price-box">
      <span class="special-price"><span class="price-label">Special Price</span><span class="price">$49.90</span></span>
      <span class="old-price"><span class="price-label">Regular Price</span><span class="price">$60.00</span></span></div>
      <div class="stock available"><span>In stock</span></div><div class="sku"><strong>SKU</strong><div class="value">AL-1</div></div><button>Add to Cart</button></div>`,
  },
  "a table": {
    card: ([name, price], n) =>
      `<table><tr><td>${n}0${n}1</td><td><a href="/item.php?id=${n}">${name}</a></td><td>$${price}</td><td>In stock</td></tr></table>`,
    own: `<h1>Arc Lamp</h1><table><tr><th>Item no.</th><td>AL-1</td></tr><tr><th>List price</th><td>$60.00</td></tr>
      <tr><th>Our price</th><td>$49.90</td></tr><tr><th>Shipping</th><td>$4.00</td></tr></table><input type="submit" value="Add to basket">`,
  },
};

describe.each(Object.entries(PLATFORMS))("a shop laid out as by %s", (_, { card, own }) => {
  const grid = `<ul>${GOODS.map(card).join("")}</ul>`;

  it("gives the page's own product beside a grid of others", () => {
    expect(dataOf(html(own + grid))).toMatchObject({
      name: "Arc Lamp",
      price: "49.90",
      regularPrice: "60.00",
      sku: "AL-1",
      availability: "InStock",
    });
  });

  it.each([
    [
      "under a heading",
      `<h1>Lamps</h1><label><input type="checkbox">In stock</label><p>The highest price is $89.00</p>${grid}`,
    ],
    [
      "above its heading",
      `${grid}<h1>Lamps</h1><p>Lamps from $3 for every room of the house, sent on the day that you order.</p>`,
    ],
    ["with no heading", grid],
  ])("gives no product of the grid %s", (_, body) => {
    expect(itemsOf(html(body, { title: "Lamps" }), { url: "https://shop.example/products/lamps" })).toEqual([]);
  });
});
