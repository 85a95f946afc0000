import { ELEMENT_NODE } from "../dom";
import { TreeNode } from "../tree/node";
import type { World, XNode } from "./values";

type Walk = (node: XNode, world: World) => Iterable<XNode>;

const ownerOf = (node: XNode) => (node instanceof TreeNode ? node : node.owner);
const parentOf = (node: XNode) => (node instanceof TreeNode ? node.parentNode : node.owner);
const isShut = (node: TreeNode, world: World) => node.tag.name === "noscript" && !world.seesNoscript;

function* chain(first: TreeNode | null, link: "parentNode" | "nextSibling" | "previousSibling"): Generator<TreeNode> {
  for (let node = first; node; node = node[link]) yield node;
}

function* range(world: World, from: number, end: number): Generator<TreeNode> {
  for (let node = world.tree.nodes[from]; node && node.index < end; ) {
    yield node;
    node = world.tree.nodes[isShut(node, world) ? node.after : node.index + 1];
  }
}

/** Each axis gives its nodes nearest first, which is the order in which positions count. */
export const AXES = {
  self: (node) => [node],
  parent: (node) => [parentOf(node) ?? []].flat(),
  child: (node, world) =>
    node instanceof TreeNode && !isShut(node, world) ? chain(node.firstChild, "nextSibling") : [],
  descendant: (node, world) => (node instanceof TreeNode ? range(world, node.index + 1, node.after) : []),
  "descendant-or-self": (node, world) => (node instanceof TreeNode ? range(world, node.index, node.after) : [node]),
  ancestor: (node) => chain(parentOf(node), "parentNode"),
  "ancestor-or-self": (node) => [node, ...chain(parentOf(node), "parentNode")],
  "following-sibling": (node) => chain(node instanceof TreeNode ? node.nextSibling : null, "nextSibling"),
  "preceding-sibling": (node) => chain(node instanceof TreeNode ? node.previousSibling : null, "previousSibling"),
  following: (node, world) =>
    range(world, node instanceof TreeNode ? node.after : node.owner.index + 1, Number.POSITIVE_INFINITY),
  *preceding(node, { tree }) {
    const { index } = ownerOf(node);
    for (let other = tree.nodes[index - 1]; other; other = tree.nodes[other.index - 1]) {
      if (other.after <= index) yield other;
    }
  },
  attribute(owner) {
    if (!(owner instanceof TreeNode) || owner.nodeType !== ELEMENT_NODE) return [];
    return [...owner.attributes()].map(([name, value], at, all) => ({
      owner,
      name,
      value,
      index: owner.index + (at + 1) / (all.length + 1),
    }));
  },
} satisfies Record<string, Walk>;

export type Axis = keyof typeof AXES;
