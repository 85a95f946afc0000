import { Parser } from "htmlparser2";
import { MAX_NODES, MAX_XML_NESTING, refuseOver } from "../limits";
import { TreeNode } from "./node";
import { plainTag, type Tag } from "./tags";

/** Reads XML into `root`. Names keep their prefixes and, as in HTML, lose their case. */
export function readXml(text: string, root: TreeNode): void {
  const tags = new Map<string, Tag>();
  let current = root;
  let nodes = 0;
  let depth = 0;
  const append = (node: TreeNode) => {
    refuseOver(++nodes, MAX_NODES, "nodes");
    current.insert(node);
  };
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        refuseOver(++depth, MAX_XML_NESTING, "levels of nested XML elements");
        const tag = tags.get(name) ?? plainTag(name);
        const element = TreeNode.element(tag);
        const entries = Object.entries(attributes);
        if (entries.length > 0) element.addAttributes(entries);
        tags.set(name, tag);
        append(element);
        current = element;
      },
      ontext: (data) => append(TreeNode.literal(data)),
      onclosetag() {
        depth--;
        current = current.parentNode ?? root;
      },
    },
    { xmlMode: true, lowerCaseTags: true, lowerCaseAttributeNames: true },
  );
  parser.end(text);
}
