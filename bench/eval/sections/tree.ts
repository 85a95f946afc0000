import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { gunzipSync } from "node:zlib";
import { compile } from "css-select";
import { type DefaultTreeAdapterTypes as Parse5, parse } from "parse5";
import { readLinks } from "../../../src/extract/links";
import { Page } from "../../../src/extract/page";
import type { TreeNode } from "../../../src/extract/tree/node";
import { shapeByStandard, shapeOfScan } from "../../../test/extract/tree/judge";
import type { Section } from "../main";

const SELECTORS = [
  "h1",
  "h2",
  "[class*=price]",
  "[itemprop]",
  "li > a",
  "table > tbody > tr > td",
  "p + p",
  "form button",
];
const INSPECTED_PER_PAGE = 40;

const attribute = (element: Parse5.Element, name: string) => element.attrs.find((own) => own.name === name)?.value;
const isElement = (node: Parse5.Node): node is Parse5.Element => "tagName" in node;
const childrenOf = (node: Parse5.Node): Parse5.Node[] => ("childNodes" in node ? node.childNodes : []);
const parentOf = (node: Parse5.Node) => ("parentNode" in node ? node.parentNode : null);
const elementsOf = (node: Parse5.Node): Parse5.Element[] =>
  childrenOf(node).flatMap((child) => (isElement(child) ? [child, ...elementsOf(child)] : []));

// The two trees hold a <noscript>'s content differently on purpose, so its text is left out of both.
const textByStandard = (node: Parse5.Node): string =>
  "value" in node ? node.value : node.nodeName === "noscript" ? "" : childrenOf(node).map(textByStandard).join("");
const textByScan = (node: TreeNode): string =>
  node.nodeType === 3 ? node.data : node.localName === "noscript" ? "" : node.children().map(textByScan).join("");

const matcherOf = (selector: string) =>
  compile<Parse5.Node, Parse5.Element>(selector, {
    adapter: {
      isTag: isElement,
      getAttributeValue: attribute,
      hasAttrib: (element, name) => attribute(element, name) !== undefined,
      getName: (element) => element.tagName.toLowerCase(),
      getParent: parentOf,
      getChildren: childrenOf,
      getSiblings: (node) => childrenOf(parentOf(node) ?? node),
      getText: textByStandard,
      removeSubsets: (nodes) => nodes,
    },
  });

/** The selector that a browser's inspector would copy for an element. */
function inspectorPath(element: Parse5.Element): string {
  const parent = element.parentNode;
  if (!parent || !isElement(parent)) return ":root";
  const position = parent.childNodes.filter(isElement).indexOf(element) + 1;
  return `${inspectorPath(parent)} > ${element.tagName.replace(/[^\w-]/g, "\\$&")}:nth-child(${position})`;
}

/** The links of a browser that runs no scripts, as Pawl runs none. */
function linksByStandard(html: string, url: string): Set<string> {
  const elements = elementsOf(parse(html, { scriptingEnabled: false }));
  const robots = elements.filter((element) => attribute(element, "name")?.toLowerCase() === "robots");
  if (robots.some((tag) => /nofollow|\bnone\b/i.test(attribute(tag, "content") ?? ""))) return new Set();
  const base = elements.find((element) => element.tagName === "base" && attribute(element, "href") !== undefined);
  const baseUrl = new URL((base && attribute(base, "href")) ?? "", url);
  const links = new Set<string>();
  for (const element of elements) {
    const href = /^(?:a|area)$/.test(element.tagName) ? attribute(element, "href") : undefined;
    if (href === undefined || /\bnofollow\b/i.test(attribute(element, "rel") ?? "")) continue;
    const link = URL.parse(href, baseUrl.href);
    if (link && /^https?:$/.test(link.protocol)) links.add(Object.assign(link, { hash: "", username: "" }).href);
  }
  return links;
}

function differencesOn(
  html: string,
  url: string,
): { links: string[]; selectors: string[]; tried: number; tree: boolean } {
  const page = new Page({ url, text: html, kind: "html" });
  const [ours, theirs] = [new Set(readLinks(page).links), linksByStandard(page.text, url)];
  const links = [...ours, ...theirs].filter((link) => ours.has(link) !== theirs.has(link));

  const elements = elementsOf(parse(page.text));
  const inBody = elementsOf(elements.find(({ tagName }) => tagName === "body") ?? parse(""));
  const every = Math.ceil(inBody.length / INSPECTED_PER_PAGE);
  const expected = [
    ...SELECTORS.map((selector) => ({ selector, matches: elements.filter(matcherOf(selector)) })),
    ...inBody
      .filter((_, at) => at % every === 0)
      .map((element) => ({ selector: inspectorPath(element), matches: [element] })),
  ];
  const selectors = expected
    .filter(
      ({ selector, matches }) =>
        !isDeepStrictEqual([...page.select(selector)].map(textByScan), matches.map(textByStandard)),
    )
    .map(({ selector }) => selector);
  const tree = !isDeepStrictEqual(shapeOfScan(page.tree.root), shapeByStandard(page.text));
  return { links, selectors, tried: expected.length, tree };
}

const tree: Section = async (corpora, { misses }) => {
  const totals = { pages: 0, trees: 0, links: 0, tried: 0, selectors: 0 };
  for (const corpus of ["products", "shops", "articles"]) {
    for (const line of readFileSync(join(corpora, corpus, "labels.jsonl"), "utf8")
      .trim()
      .split("\n")) {
      const { file, url } = JSON.parse(line) as { file: string; url: string };
      const found = differencesOn(gunzipSync(readFileSync(join(corpora, corpus, file))).toString(), url);
      totals.pages++;
      totals.trees += Number(found.tree);
      totals.links += Number(found.links.length > 0);
      totals.tried += found.tried;
      totals.selectors += found.selectors.length;
      const shown = [...(found.tree ? ["the tree"] : []), ...found.links.slice(0, 3), ...found.selectors.slice(0, 3)];
      if (misses && shown.length > 0) console.log(`  ${corpus}/${file} differs in: ${shown.join("; ")}`);
    }
  }
  const { pages, trees, links, tried, selectors } = totals;
  console.log(
    `tree: against parse5, the same links on ${pages - links} of ${pages} pages, the same text for ` +
      `${tried - selectors} of ${tried} selectors, and the same whole tree on ${pages - trees} pages`,
  );
  return links === 0 && selectors === 0;
};

export default tree;
