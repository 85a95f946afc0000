import { COMMENT_NODE, TreeNode } from "../tree/node";
import type { Tree } from "../tree/tree";

/** `index` lies between its element's and the next node's, so that nodes of both kinds sort together. */
export type Attribute = { owner: TreeNode; name: string; value: string; index: number };
export type XNode = TreeNode | Attribute;
/** A list of nodes is in document order, and has no repeats. */
export type XValue = XNode[] | string | number | boolean;

/** What stays the same throughout one evaluation. `root` is what a leading `/` means. */
export type World = { tree: Tree; root: TreeNode; seesNoscript: boolean };
export type Context = { world: World; node: XNode; position: number; size: number };

export function stringOf(value: XValue | XNode | undefined): string {
  if (typeof value !== "object") return String(value ?? "");
  if (Array.isArray(value)) return stringOf(value[0]);
  if (!(value instanceof TreeNode)) return value.value;
  return value.nodeType === COMMENT_NODE ? value.data : value.content();
}

export function numberOf(value: XValue | XNode | undefined): number {
  if (typeof value === "number" || typeof value === "boolean") return Number(value);
  const text = stringOf(value).trim();
  return /^-?(?:\d+(?:\.\d*)?|\.\d+)$/.test(text) ? Number(text) : Number.NaN;
}

export const booleanOf = (value: XValue | undefined): boolean =>
  Array.isArray(value) ? value.length > 0 : Boolean(value);

export const nodesOf = (value: XValue | undefined): XNode[] => (Array.isArray(value) ? value : []);

export function inDocumentOrder(nodes: Iterable<XNode>): XNode[] {
  return [...nodes].sort((a, b) => a.index - b.index).filter((node, at, all) => node.index !== all[at - 1]?.index);
}

type Atom = string | number | boolean;

function compareAtoms(operator: string, left: Atom, right: Atom): boolean {
  if (operator === "=" || operator === "!=") {
    const types = [typeof left, typeof right];
    const convert = types.includes("boolean") ? booleanOf : types.includes("number") ? numberOf : stringOf;
    return (convert(left) === convert(right)) === (operator === "=");
  }
  const [a, b] = [numberOf(left), numberOf(right)];
  return (operator.startsWith("<") ? a < b : a > b) || (operator.endsWith("=") && a === b);
}

/** A comparison with a list of nodes holds if it holds for any one of them. */
export function compare(operator: string, left: XValue, right: XValue): boolean {
  const atoms = (value: XValue, other: XValue): Atom[] => {
    if (!Array.isArray(value)) return [value];
    return typeof other === "boolean" ? [value.length > 0] : value.map(stringOf);
  };
  const rights = atoms(right, left);
  return atoms(left, right).some((a) => rights.some((b) => compareAtoms(operator, a, b)));
}
