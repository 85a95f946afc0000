import { parseJSON } from "linkedom";
import { type Document, ELEMENT_NODE, TEXT_NODE } from "../dom";
import { MAX_DOCUMENT_NODES, refuseOver } from "../limits";
import { DOCUMENT_NODE, type TreeNode } from "./node";
import type { Tree } from "./tree";

const ATTRIBUTE_NODE = 2;
const END = -1;

/** The scan as a linkedom document. linkedom's own parser is not used: its tree is not a browser's. */
export function toDocument({ root }: Tree): Document {
  const flat: (string | number)[] = [DOCUMENT_NODE];
  let count = 0;
  const write = (parent: TreeNode): void => {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      refuseOver(++count, MAX_DOCUMENT_NODES, "elements, texts and attributes for a full DOM");
      if (node.nodeType === TEXT_NODE) flat.push(TEXT_NODE, node.data);
      if (node.nodeType !== ELEMENT_NODE) continue;
      flat.push(ELEMENT_NODE, node.localName);
      for (const [name, value] of node.attributes()) {
        flat.push(ATTRIBUTE_NODE, name, value);
        count++;
      }
      write(node);
      flat.push(END);
    }
  };
  write(root);
  return parseJSON(flat) as unknown as Document;
}
