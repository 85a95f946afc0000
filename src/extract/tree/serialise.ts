import { escapeAttribute, escapeText } from "entities";
import { ELEMENT_NODE, TEXT_NODE } from "../dom";
import type { TreeNode } from "./node";
import { RAW, VOID } from "./tags";

export function outerHtml(element: TreeNode): string {
  let html = `<${element.localName}`;
  for (const [name, value] of element.attributes()) html += ` ${name}="${escapeAttribute(value)}"`;
  return element.tag.flags & VOID ? `${html}>` : `${html}>${innerHtml(element)}</${element.localName}>`;
}

/** The markup of a node's content, as a browser's `innerHTML` gives it, without comments. */
export function innerHtml(parent: TreeNode): string {
  const { flags, name } = parent.tag;
  const literal = flags & RAW && name !== "title" && name !== "textarea" && name !== "noscript";
  let html = "";
  for (let node = parent.firstChild; node; node = node.nextSibling) {
    if (node.nodeType === TEXT_NODE) html += literal ? node.data : escapeText(node.data);
    else if (node.nodeType === ELEMENT_NODE) html += outerHtml(node);
  }
  return html;
}
