import { compile, type Options } from "css-select";
import { isTraversal, parse, type Selector, SelectorType } from "css-what";
import { cached } from "../../frontier/cache";
import { ELEMENT_NODE } from "../dom";
import type { TreeNode } from "./node";
import type { Tree } from "./tree";

const isElement = (node: TreeNode): node is TreeNode => node.nodeType === ELEMENT_NODE;

const childLists = new WeakMap<TreeNode, TreeNode[]>();

function childrenOf(node: TreeNode): TreeNode[] {
  const children = childLists.get(node) ?? node.children();
  childLists.set(node, children);
  return children;
}

const adapter: Options<TreeNode, TreeNode>["adapter"] = {
  isTag: isElement,
  getAttributeValue: (element, name) => element.getAttribute(name) ?? undefined,
  hasAttrib: (element, name) => element.getAttribute(name) !== null,
  getName: (element) => element.tag.name,
  getParent: (element) => element.parentNode,
  getChildren: childrenOf,
  getSiblings: (node) => (node.parentNode ? childrenOf(node.parentNode) : [node]),
  getText: (node) => node.content(),
  removeSubsets: (nodes) => nodes,
  prevElementSibling(node) {
    let previous = node.previousSibling;
    while (previous && previous.nodeType !== ELEMENT_NODE) previous = previous.previousSibling;
    return previous;
  },
};

/** css-select binds `:scope` when it compiles. Under another name, one compiled selector serves every item. */
const SCOPE = "pawl-scope";

class Query {
  scope: TreeNode | null = null;
  readonly test: (element: TreeNode) => boolean;
  /** Whether a match may be the scope itself or lie beside it. */
  usesScope = false;
  readonly seesNoscript: boolean;

  constructor(selector: string) {
    const alternatives = parse(selector);
    if (alternatives.length === 0) throw new Error("The selector is empty");
    for (const tokens of alternatives) {
      const [first, last] = [tokens[0], tokens.at(-1)];
      if (last && isTraversal(last)) throw new Error("The selector ends in a combinator");
      if (first && isTraversal(first)) tokens.unshift({ type: SelectorType.Pseudo, name: "scope", data: null });
    }
    this.renameScope(alternatives);
    this.seesNoscript = /noscript/i.test(selector);
    this.test = compile<TreeNode, TreeNode>(alternatives, {
      adapter,
      cacheResults: !this.usesScope,
      pseudos: { [SCOPE]: (element) => element === this.scope },
    });
  }

  private renameScope(alternatives: Selector[][]): void {
    for (const token of alternatives.flat()) {
      if (token.type !== SelectorType.Pseudo) continue;
      if (token.name === "scope") [token.name, this.usesScope] = [SCOPE, true];
      else if (Array.isArray(token.data) && token.name !== "has") this.renameScope(token.data);
    }
  }
}

/** Throws if the selector is not valid. */
export const compileSelector = cached(200_000, (selector) => new Query(selector));

/**
 * The elements under `scope` that match, in document order. As in a browser, the content of a `<noscript>` is out of
 * sight, unless the selector names it.
 */
export function* select(tree: Tree, selector: string, scope = tree.root): Generator<TreeNode> {
  const query = compileSelector(selector);
  const element = scope === tree.root ? scope.firstChild : scope;
  const end = query.usesScope && /[+~]/.test(selector) ? (scope.parentNode ?? scope).after : scope.after;
  let node = nextMatch(tree, query, element, query.usesScope ? scope.index : scope.index + 1, end);
  for (; node; node = nextMatch(tree, query, element, node.index + 1, end)) yield node;
}

function nextMatch({ nodes }: Tree, query: Query, scope: TreeNode | null, from: number, end: number): TreeNode | null {
  let found: TreeNode | null = null;
  query.scope = scope;
  for (let index = from; index < end && !found; index++) {
    const node = nodes[index];
    if (node?.nodeType !== ELEMENT_NODE) continue;
    const parent = node.parentNode;
    if (parent?.tag.name === "noscript" && !query.seesNoscript && parent !== scope) index = parent.after - 1;
    else if (query.test(node)) found = node;
  }
  // A compiled selector outlives the page, and must not keep it in memory.
  query.scope = null;
  return found;
}
