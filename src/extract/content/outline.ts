import { ELEMENT_NODE, TEXT_NODE, tagSet, type Walkable } from "../dom";

/** A visible element. Boxes form a private, shallow copy of the page, which may be pruned and walked by recursion. */
export type Box = {
  tag: string;
  source: Walkable;
  parent: Box | null;
  children: (Box | string)[];
  /** Whether it is a block, or holds one. */
  breaks: boolean;
  /** Characters of text within, not counting white space; and how many of them are in links. */
  chars: number;
  linkChars: number;
};

export const HEADINGS = tagSet("h1 h2 h3 h4 h5 h6");
export const BLOCKS = tagSet(
  "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure " +
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre section summary table " +
    "tbody td tfoot th thead tr ul",
);
const UNSEEN = tagSet(
  "audio canvas datalist embed head iframe link map meta noembed noframes noscript object rp script select source " +
    "style svg template textarea title track video annotation annotation-xml",
);
const WRAPPERS = tagSet("div span section article font center b i");
const HIDING_STYLE = /(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)/i;

// Below the first depth plain wrappers give their children to their parent, and below the second all elements do.
const WRAPPER_DEPTH = 100;
const MAX_DEPTH = 160;

export function attribute({ source }: Box, name: string): string {
  return source.getAttribute?.(name) ?? "";
}

export function hasAttribute({ source }: Box, name: string): boolean {
  return typeof source.getAttribute?.(name) === "string";
}

/** Copies what a reader could see of `root`. */
export function outline(root: Walkable): Box {
  const top = newBox(root, null);
  const hidden = fill(top);
  if (findBox(top, isMainHeading)) return top;
  // Some pages hide their content until a script has run. It shows by holding the heading, or all the text.
  for (const { box, parent, index } of hidden) {
    fill(box);
    const isContent = top.chars === 0 || (box.chars > top.chars / 4 && findBox(box, isMainHeading));
    if (isContent) parent.children[index] = box;
  }
  measure(top);
  return top;
}

function isMainHeading(box: Box): boolean {
  return box.tag === "h1" && box.chars > box.linkChars;
}

/** Builds the boxes below `top` without recursion. Returns the hidden blocks, each with the place kept for it. */
function fill(top: Box): { box: Box; parent: Box; index: number }[] {
  const hidden = [];
  const open = [{ box: top, depth: 0, next: top.source.firstChild, unwrappedBlock: false }];
  for (let frame = open.at(-1); frame; frame = open.at(-1)) {
    const { box, depth, next: node } = frame;
    if (!node) {
      if (frame.unwrappedBlock) box.children.push(gapIn(box));
      // A grown array keeps spare room, which would double the outline's size.
      if (open.at(-2)?.box !== box) box.children = box.children.slice();
      open.pop();
      continue;
    }
    frame.next = node.nextSibling;
    if (node.nodeType === TEXT_NODE) addText(box, node.data ?? "");
    if (node.nodeType !== ELEMENT_NODE) continue;
    const child = newBox(node, box);
    if (UNSEEN.has(child.tag)) continue;
    if (isHidden(child)) {
      if (child.breaks) hidden.push({ box: child, parent: box, index: box.children.push(gapIn(box)) - 1 });
    } else if (depth >= MAX_DEPTH || (depth >= WRAPPER_DEPTH && WRAPPERS.has(child.tag))) {
      if (child.breaks) box.children.push(gapIn(box));
      open.push({ box, depth, next: node.firstChild, unwrappedBlock: child.breaks });
    } else {
      box.children.push(child);
      open.push({ box: child, depth: depth + 1, next: node.firstChild, unwrappedBlock: false });
    }
  }
  measure(top);
  return hidden;
}

function newBox(source: Walkable, parent: Box | null): Box {
  const tag = source.localName?.toLowerCase() ?? "div";
  return { tag, source, parent, children: [], breaks: BLOCKS.has(tag), chars: 0, linkChars: 0 };
}

const NO_SOURCE: Walkable = { nodeType: ELEMENT_NODE, parentNode: null, firstChild: null, nextSibling: null };

/** An empty block: it keeps the text on its two sides apart. */
function gapIn(parent: Box): Box {
  return newBox(NO_SOURCE, parent);
}

/** A parser may split text at each entity; escaping needs to see it whole. */
function addText({ children }: Box, text: string): void {
  const last = children.at(-1);
  if (typeof last === "string") children[children.length - 1] = last + text;
  else children.push(text);
}

function isHidden(box: Box): boolean {
  const hidden = hasAttribute(box, "hidden") && attribute(box, "hidden") !== "until-found";
  if (!hidden && !HIDING_STYLE.test(attribute(box, "style"))) return false;
  // A closed tab is content; so is a part of the page that React streamed, for a script to move into place.
  const shownLater = box.tag === "main" || /^S:[\da-f]+$/.test(attribute(box, "id"));
  return !shownLater && attribute(box, "role") !== "tabpanel";
}

/** An ideograph or a Hangul syllable says about as much as two or three letters, so it counts double. */
export function countChars(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code > 0x3000 && code < 0xd800) count += 2;
    else if (code > 0x20 && code !== 0xa0) count++;
  }
  return count;
}

export function isLink(box: Box): boolean {
  return box.tag === "a" && attribute(box, "href") !== "";
}

function measure(box: Box): void {
  for (const child of box.children) if (typeof child !== "string") measure(child);
  total(box);
}

function total(box: Box): void {
  box.chars = 0;
  box.linkChars = 0;
  for (const child of box.children) {
    if (typeof child === "string") {
      box.chars += countChars(child);
    } else {
      box.chars += child.chars;
      box.linkChars += child.linkChars;
      box.breaks ||= child.breaks;
    }
  }
  if (isLink(box)) box.linkChars = box.chars;
}

/** Removes each box below `root` that `unwanted` picks, outermost first, and brings the counts up to date. */
export function prune(root: Box, unwanted: (box: Box) => boolean): void {
  root.children.forEach((child, index) => {
    if (typeof child === "string" || child.source === NO_SOURCE) return;
    if (unwanted(child)) root.children[index] = child.breaks ? gapIn(root) : "";
    else prune(child, unwanted);
  });
  total(root);
}

/** Visits the boxes below `root` in document order, and enters each unless `visitor` returns false. */
export function visit(root: Box, visitor: (box: Box) => unknown): void {
  for (const child of root.children) {
    if (typeof child !== "string" && visitor(child) !== false) visit(child, visitor);
  }
}

export function findBox(root: Box, wanted: (box: Box) => boolean): Box | undefined {
  for (const child of root.children) {
    if (typeof child === "string") continue;
    const found = wanted(child) ? child : findBox(child, wanted);
    if (found) return found;
  }
  return undefined;
}

export function childBoxes(box: Box): Box[] {
  return box.children.filter((child) => typeof child !== "string");
}

/** The box and its ancestors, innermost first. */
export function lineage(box: Box): Box[] {
  const boxes: Box[] = [];
  for (let at: Box | null = box; at; at = at.parent) boxes.push(at);
  return boxes;
}
