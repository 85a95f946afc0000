import type { TreeNode } from "./node";

const KEPT_TOP = 256;
const KEPT_BOTTOM = 128;
/** No tree is deeper than this, so code that walks one may recurse. */
export const MAX_DEPTH = KEPT_TOP + KEPT_BOTTOM + 1;

/**
 * Browsers flatten whatever lies deeper than about 500 levels. This flattens the middle instead: the top levels and
 * the innermost ones, where the content is, keep their shape. No node is lost, and their order stays.
 * `nodes` is the whole tree in document order.
 */
export function flattenMiddle(nodes: readonly TreeNode[]): void {
  const depths = new Int32Array(nodes.length);
  const heights = new Int32Array(nodes.length);
  const heightOf = (node: TreeNode) => heights[node.index] ?? 0;
  for (const { index, parentNode } of nodes) if (parentNode) depths[index] = (depths[parentNode.index] ?? 0) + 1;
  for (const node of nodes.toReversed()) {
    const parent = node.parentNode;
    if (parent) heights[parent.index] = Math.max(heightOf(parent), heightOf(node) + 1);
  }

  for (const container of nodes) {
    if (depths[container.index] !== KEPT_TOP) continue;
    for (let child = container.firstChild; child; child = child.nextSibling) {
      let tall = child.firstChild;
      while (tall && heightOf(tall) < KEPT_BOTTOM) tall = tall.nextSibling;
      while (tall?.parentNode === child && child.lastChild)
        container.insert(child.lastChild.detach(), child.nextSibling);
    }
  }
}
