import { describe, expect, it } from "vitest";
import { extracted, fieldValue, jsonLd } from "./extracted";

const GRAPH = {
  "@graph": [
    {
      "@type": ["https://schema.org/Product"],
      name: "Tom &amp; Co lamp",
      brand: { "@id": "#brand" },
      image: [{ "@type": "ImageObject", url: "/a.jpg" }, "/b.jpg"],
      offers: [{ price: "1.250" }, { price: 7 }],
      isRelatedTo: { "@type": "Product", sku: "OTHER" },
      review: { "@type": "Review", author: "Kim" },
    },
    { "@id": "#brand", "@type": "Brand", name: "Lumen" },
  ],
};

const PAGE = `<html lang="de"><base href="/static/"><meta property="og:Title" content="Lampe">
${jsonLd(GRAPH)}
<script id="__NEXT_DATA__" type="application/json">{"props":{"product":{"cents":4990,"id":9007199254740993}}}</script>
<script>window.__STATE__ = {stock: {left: 3, live: !0}, note: 'it\\'s new'}; var item = {"colour": "red"};
  dataLayer.push({'event': 'view', 'list': [{"tag": "a1"}, {"tag": "b2"}]});
  start(function () { setup({ready: function () {}, size: {"cm": 40}}); });
  window.more = JSON.parse("{\\"weight\\":\\"2 \\u006bg\\"}");</script>
<script>self.__next_f.push([1,"5:{\\"stream"])</script><script>self.__next_f.push([1,"ed\\":1}\\n"])</script>
<h1> Messing<br>Lampe </h1><span class="price"></span><span class="price" data-value="1.499">1.499 €</span>
<p class="sale"><del>20,00 €</del> 15<sup>99</sup> €</p><p class="offer">Ausverkauft</p><p class="offer">5 €</p>
<div class="about" data-json='{"a":[1,2]}'><b>Art.-Nr. 77-A</b> &amp; <a href="more?x=1&amp;y=2">mehr</a></div>
<img src="data:image/gif;base64,AA" data-src="l.jpg"><time datetime="2025-03-04T10:00:00+01:00">gestern</time>
<input name="qty" value="4" disabled><i class="flag">No</i><u></u><a class="js" href="javascript:go()">go</a>
<div itemscope itemtype="http://schema.org/Product" itemref="far"><a itemprop="brand" href="/b">Lumen</a></div>
<b id="far" itemprop="sku">L-1</b>
<div vocab="https://schema.org/" typeof="Book"><span property="offers" typeof="Offer"><b property="price">12,50</b>`;

describe("a field", () => {
  it.each([
    ["h1", "Messing Lampe"],
    ["h2", null],
    [{ css: "h2", many: true }, []],
    [{ css: ".offer", many: true }, ["Ausverkauft", "5 €"]],
    [{ css: ".price", type: "price" }, "1499.00"],
    [{ css: ".price", attr: "DATA-value", type: "number" }, 1.499],
    [{ css: ".sale", type: "price" }, "15.99"],
    [{ css: ".offer", type: "price" }, null],
    [{ css: "p:contains(Ausverkauft) + p", type: "number", scale: 0.07 }, 0.35],
    [{ css: ".about", type: "html" }, '<b>Art.-Nr. 77-A</b> &amp; <a href="more?x=1&amp;y=2">mehr</a>'],
    [{ css: ".about a", type: "markdown" }, expect.stringContaining("mehr")],
    [{ css: ".about", type: "url" }, "https://shop.example/static/more?x=1&y=2"],
    [{ css: "img", type: "url" }, "https://shop.example/static/l.jpg"],
    [{ css: ".js", type: "url" }, null],
    [{ css: "time", type: "date" }, expect.stringMatching(/^2025-03-04T09:00:00/)],
    [{ css: "[name=qty]", type: "number" }, 4],
    [{ css: "u", type: "boolean" }, true],
    [{ css: "input", attr: "disabled", type: "boolean" }, true],
    [{ css: ".flag", type: "boolean" }, false],
    [{ css: "q", type: "boolean" }, null],
    [{ xpath: "//b[contains(., 'Nr.')]/following-sibling::a/@href" }, "more?x=1&y=2"],
    [{ xpath: "//h1/text()", many: true }, ["Messing", "Lampe"]],
    [{ xpath: "count(//p)", type: "number" }, 3],
    [{ xpath: "//input", attr: "name" }, "qty"],
    [{ jsonld: "Product.name" }, "Tom & Co lamp"],
    [{ jsonld: "Product.brand" }, "Lumen"],
    [{ jsonld: "Product.offers.price", type: "price", many: true }, ["1.25", "7.00"]],
    [{ jsonld: "Product.offers[1].price", type: "number" }, 7],
    [{ jsonld: "Product.image", type: "url" }, "https://shop.example/a.jpg"],
    [{ jsonld: "Product.sku" }, null],
    [{ jsonld: "Review.author" }, "Kim"],
    [{ microdata: "Product.brand" }, "Lumen"],
    [{ microdata: "Product.sku" }, "L-1"],
    [{ microdata: "Book.offers.price", type: "price" }, "12.50"],
    [{ meta: "og:title" }, "Lampe"],
    [{ json: "$..product.cents", type: "price", scale: 0.01 }, "49.90"],
    [{ json: "$.props.product.id" }, "9007199254740993"],
    [{ json: "$.stock.left", type: "number" }, 3],
    [{ json: "$.__STATE__.stock.live", type: "boolean" }, true],
    [{ json: "$.note" }, "it's new"],
    [{ json: "$..item.colour" }, "red"],
    [{ json: "$.list[?match(@.tag, 'b[0-9]')].tag" }, "b2"],
    [{ json: "$..cm" }, "40"],
    [{ json: "$.weight" }, "2 kg"],
    [{ json: "$.streamed" }, "1"],
    [{ css: ".about", attr: "data-json", json: "$.a", type: "number", many: true }, [1, 2]],
    [{ css: "#__NEXT_DATA__", json: "$..cents" }, "4990"],
    [{ regex: 'data-value="([^"]+)' }, "1.499"],
    [{ css: ".about", regex: "\\d+-[A-Z]" }, "77-A"],
    [{ url: "/lamps/(\\w+)" }, "brass"],
    [{ from: [{ css: "h1", include: ["//other.example/*"] }, { meta: "og:title" }] }, "Lampe"],
  ])("%j gives %j", (field, expected) => {
    expect(fieldValue(PAGE, field)).toEqual(expected);
  });

  it("reads microdata's numbers in the page's locale only where they are shown", () => {
    const price = (markup) =>
      fieldValue(`<html lang=de><p itemscope itemtype=Offer>${markup}`, { microdata: "Offer.price", type: "price" });
    expect(price("<b itemprop=price>1.499</b>")).toBe("1499.00");
    expect(price("<meta itemprop=price content=1.499>")).toBe("1.499");
  });

  it("runs a pattern that would make a backtracking engine hang", () => {
    const text = `${"a".repeat(5000)}!`;
    expect(fieldValue(text, { regex: "^(a+)+$" }, { kind: "text" })).toBeNull();
    expect(fieldValue(`["${text}"]`, { json: "$[?match(@, '(a+)+')]" }, { kind: "json" })).toBeNull();
  });

  it.each([
    ["json", '\ufeff{"a": 1}'],
    ["json", ')]}\'\n{"a": 1}'],
    ["html", ' {"a": 1}'],
    ["text", 'callback({"a": 1});'],
  ])("reads JSON served as %s: %j", (kind, text) => {
    expect(fieldValue(text, { json: "$.a" }, { kind })).toBe("1");
  });
});

describe("items", () => {
  const rows = (text, spec, more) => extracted(text, spec, more).items.map(({ data }) => Object.values(data));

  it("are read one by one, and a source may look at the item itself, beside it, or at the page", () => {
    const html = `<h1>Lamps</h1><dl><dt data-n=1><b>A</b><p><b>inner</b></dt><dd>first</dd><dt data-n=2><b>B</b><dd>second`;
    const fields = {
      name: "> b",
      n: { css: ":scope", attr: "data-n" },
      sameN: { attr: "data-n" },
      next: ":scope + dd",
      inner: { xpath: "//p/b" },
      shelf: { css: "h1", scope: "page" },
    };
    expect(rows(html, { items: "dt", fields })).toEqual([
      ["A", "1", "1", "first", "inner", "Lamps"],
      ["B", "2", "2", "second", null, "Lamps"],
    ]);
  });

  it("leave out a match with no value, unless no match has any", () => {
    const html = "<table><tr><th>Name<tr><td>A<tr><td>B";
    expect(rows(html, { items: "tr", fields: { name: "td" } })).toEqual([["A"], ["B"]]);
    expect(rows(html, { items: "tr", fields: { name: ".gone" } })).toEqual([[null]]);
  });

  it.each(["$.data", "$.data[*]"])("come from JSON by %s", (json) => {
    const text = JSON.stringify({
      currency: "EUR",
      data: [
        { title: "A", cost: 1.5 },
        { title: "B", cost: "2" },
      ],
    });
    const fields = {
      name: { json: "$.title" },
      price: { json: "$.cost", type: "price" },
      currency: { json: "$.currency", scope: "page" },
    };
    expect(rows(text, { items: { json }, fields }, { kind: "json" })).toEqual([
      ["A", "1.50", "EUR"],
      ["B", "2.00", "EUR"],
    ]);
  });

  it("come from XML, whose prefixes need no declaring", () => {
    const feed = `<?xml version="1.0"?><rss xmlns:g="urn:g"><item><title>A &amp; B</title><link>https://shop.example/a</link>
      <g:price>5.00 EUR</g:price><pubDate>2025-01-02</pubDate><description><![CDATA[<b>bold</b>]]></description></item></rss>`;
    const fields = {
      name: "title",
      price: { xpath: "g:price", type: "price" },
      at: "pubDate",
      about: { css: "description", type: "markdown" },
    };
    const [item] = extracted(feed, { items: "item", fields }, { kind: "xml" }).items;
    expect(item).toMatchObject({
      url: "https://shop.example/a",
      data: { name: "A & B", price: "5.00", at: "2025-01-02", about: "**bold**" },
    });
  });
});
