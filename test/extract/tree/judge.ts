// parse5 follows the HTML standard to the letter, so it is the judge of the scan. The eval's `tree` section shares this.
import { type DefaultTreeAdapterTypes as Parse5, parse } from "parse5";
import type { TreeNode } from "../../../src/extract/tree/node";

export type Shape = string | { name: string; attributes: Record<string, string>; children: Shape[] };

function tidied(name: string, attributes: Record<string, string>, shapes: Shape[]): Shape {
  const children: Shape[] = [];
  for (const shape of shapes) {
    if (typeof shape === "string" && typeof children.at(-1) === "string") children[children.length - 1] += shape;
    else if (shape !== "") children.push(shape);
  }
  // The scan keeps no white space outside the body, and it parses what a <noscript> holds.
  const kept = children.filter((child) => typeof child !== "string" || (name !== "head" && name !== "html"));
  return { name, attributes, children: name === "noscript" ? [] : kept };
}

export function shapeOfScan(node: TreeNode): Shape {
  if (node.nodeType === 3) return node.data;
  if (node.nodeType === 8) return "";
  const attributes = node.nodeType === 1 ? Object.fromEntries(node.attributes()) : {};
  return tidied(node.localName, attributes, node.children().map(shapeOfScan));
}

function shapeOfParse5(node: Parse5.Node): Shape {
  if ("value" in node) return node.value;
  if (!("childNodes" in node)) return "";
  const attributes = ("attrs" in node ? node.attrs : []).map(({ prefix, name, value }) => [
    (prefix ? `${prefix}:${name}` : name).toLowerCase(),
    value,
  ]);
  return tidied(node.nodeName.toLowerCase(), Object.fromEntries(attributes), node.childNodes.map(shapeOfParse5));
}

export const shapeByStandard = (html: string): Shape => shapeOfParse5(parse(html));
