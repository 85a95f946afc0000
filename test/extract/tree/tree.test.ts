import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { textOf } from "../../../src/extract/dom";
import { Page } from "../../../src/extract/page";
import { MAX_DEPTH } from "../../../src/extract/tree/depth";
import { Tree } from "../../../src/extract/tree/tree";
import { shapeByStandard, shapeOfScan } from "./judge";

const pageOf = (text, kind = "html") => new Page({ url: "https://shop.example/", text, kind });
const texts = (html, selector) => [...pageOf(html).select(selector)].map((node) => textOf(node));
const expectStandardTree = (html) => {
  expect(shapeOfScan(Tree.fromHtml(html).root)).toEqual(shapeByStandard(html));
};

const NAMES = (
  "div p span a b i em nobr font ul ol li dl dt dd h1 h2 table tbody thead tr td th caption colgroup col form button " +
  "input img br hr pre section x-card object option optgroup ruby rt rb head body html meta link DIV A TD image"
).split(" ");
// parse5 lets the end tag of a section that is not open close a row, where the standard ignores it.
const CLOSED = NAMES.filter((name) => name !== "thead" && name !== "tbody");
const ATTRIBUTES = [
  "",
  "",
  ' class="a b"',
  " CLASS=a",
  " id='x' id=y",
  " href=/p?a=1&copy=2&amp;b",
  ' title="a>b"',
  "/",
];
const OTHERS = [
  ...["x", "y z", " ", "\n", "\r\n", "&amp; ", "&pound5", "a < b", "<!-- <p> -->", "<!-->", "<?php ?>", "</ x>"],
  ...[
    "<script>a<b;'</div>'</script>",
    "<style>p>a{}</STYLE >",
    "<title>a&amp;<b></title>",
    "<textarea>\n<p></textarea>",
  ],
  ...["<noscript><p>n</noscript>", "<template><td>t</td></template>", "<iframe><p></iframe>", "<input type=hidden>"],
  "<svg viewBox='0 0 1 1'><title>s</title><path/><g><![CDATA[<c>]]></g></svg>",
];
const token = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.tuple(fc.constantFrom(...NAMES), fc.constantFrom(...ATTRIBUTES)).map(([n, a]) => `<${n}${a}>`),
  },
  { weight: 3, arbitrary: fc.constantFrom(...CLOSED).map((name) => `</${name}>`) },
  { weight: 3, arbitrary: fc.constantFrom(...OTHERS) },
);
const soup = fc
  .tuple(fc.constantFrom("", "<!DOCTYPE html>"), fc.array(token, { maxLength: 40, size: "max" }))
  .map(([doctype, tokens]) => doctype + tokens.join(""));

describe("the scan", () => {
  it("builds the HTML standard's tree from any soup of tags", () => {
    fc.assert(fc.property(soup, expectStandardTree), { seed: 5, numRuns: 3000 });
  });

  it.each([
    "<b>1<p>2</b>3</p>",
    "<a href=1><div><a href=2>x</a></div>y</a>",
    "<table>stray<tr><div>d</div><td>1<td>2<tr><th>3</table>",
    "<table><thead><tr><th>a</thead><tr><td><b>b</tbody><tfoot><td>c</table>d",
    "<table><form><tr><td><input></td></tr></form></table>",
    "<select><optgroup><option>a<option>b<optgroup><option>c</select>d",
    "<script><!-- <script>x</script> --></script><p>after",
    "<svg><foreignObject><p>in</p></foreignObject><a href=x><text>t</text></a><p>out",
    "<svg><g><circle></svg>after<math><mi><b>x</b></mi></math>",
    '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN"><p><table></table>',
    "<html lang=de><body class=a><html dir=rtl lang=fr><body id=b></body></html><p>late",
    "<head><title>t</title></head><meta name=a><body>x",
    '<p a b=c d = "e"f=\'g\'/ =h i=j/>k<p title="never closed>',
    "<p>a</>b cut off <b",
    "<plaintext></plaintext><b>",
    "",
  ])("builds the standard's tree of %j", expectStandardTree);

  it("gives every selector the same matches as the full DOM", () => {
    const selectors = [
      "a",
      ".a",
      "#x",
      "body > *",
      "td b",
      "p + *",
      "li ~ li",
      "div:has(> b)",
      ":nth-child(2)",
      "[href]",
      "body > * * > *",
      "* + * > * *, p *",
    ];
    const withoutNoscript = soup.filter((html) => !html.includes("noscript"));
    const property = fc.property(withoutNoscript, (html) => {
      const page = pageOf(html);
      for (const selector of selectors) {
        const full = [...page.document.querySelectorAll(selector)].map((node) => [node.localName, textOf(node)]);
        expect([...page.select(selector)].map((node) => [node.localName, textOf(node)])).toEqual(full);
      }
    });
    fc.assert(property, { seed: 9, numRuns: 300 });
  });

  it("keeps a <noscript> from moving or shadowing what a browser shows", () => {
    const html =
      "<head><noscript><img src=pixel></noscript></head><noscript><h1>Enable scripts</h1></noscript><h1>Lamp";
    expect(texts(html, "h1")).toEqual(["Lamp"]);
    expect(texts(html, "body > :nth-child(2)")).toEqual(["Lamp"]);
    expect(texts(html, "noscript h1")).toEqual(["Enable scripts"]);
  });

  it("bounds the depth, and keeps every element, their order and the innermost structure", () => {
    const cards = Array.from({ length: 2000 }, (_, index) => `<div class=card><b>${index}</b>`).join("");
    const page = pageOf(`<main>${cards}<p class=price><span>9</span></p></main><footer>end`);
    const depthOf = (node) => (node.parentNode ? 1 + depthOf(node.parentNode) : 0);
    expect(Math.max(...page.tree.nodes.map(depthOf))).toBeLessThanOrEqual(MAX_DEPTH);
    expect([...page.select("main .card > b")].map((node) => Number(textOf(node)))).toEqual([...Array(2000).keys()]);
    expect([...page.select(".price > span, body > footer")].map((node) => textOf(node))).toEqual(["9", "end"]);
  });
});

describe("textOf", () => {
  it("gives the text that a reader sees", () => {
    const html = "<div> A<b>b</b>&nbsp;c<script>x</script><p>d</p>e<br>f\u00adg<table><td>1<td>2</table></div>";
    expect(texts(html, "div")).toEqual(["Ab c d e fg 1 2"]);
  });
});
