import { collapse, tagSet, type Walkable } from "../dom";
import { type InlineContext, inline } from "./markdown-inline";
import { codeBlock, escapeLineStarts, resolverFor } from "./markdown-syntax";
import { markdownTable } from "./markdown-table";
import { attribute, type Box, childBoxes, findBox, HEADINGS, lineage, outline } from "./outline";
import { verbatimText } from "./plain-text";

/** `link` is an anchor that encloses blocks, such as a card: the headings within take its address. */
type Context = InlineContext & { nesting: number; link?: Box };

const LISTS = tagSet("ul ol menu");
const BOLD_BLOCKS = tagSet("dt summary");
/** Lists and quotes indent no further than this, or output would grow with the square of the input. */
const MAX_NESTING = 12;
const LANGUAGE_CLASS = /(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+)([\w+#-]+)/;
const LIST_START = /^(?:-|1\.) /;

/** The element as GitHub Flavored Markdown, with absolute addresses. Its text never turns into markup. */
export function toMarkdown(element: Walkable, baseUrl: string): string {
  return boxToMarkdown(outline(element), baseUrl);
}

export function boxToMarkdown(box: Box, baseUrl: string): string {
  return blocksOf([box], { resolve: resolverFor(baseUrl), open: [], nesting: 0 }).join("\n\n");
}

function blocksOf(nodes: readonly (Box | string)[], context: Context, blocks: string[] = []): string[] {
  let run: (Box | string)[] = [];
  const endRun = () => {
    if (run.length > 0) addParagraphs(inline(run, context), blocks);
    run = [];
  };
  for (const node of nodes) {
    if (typeof node === "string" || !node.breaks) {
      run.push(node);
    } else {
      endRun();
      addBlock(node, context, blocks);
    }
  }
  endRun();
  return blocks;
}

/** Two line breaks in a row start a new paragraph, as they seem to in a browser. */
function addParagraphs(text: string, blocks: string[]): void {
  const trimmed = text.trim();
  if (!trimmed) return;
  const tidy = trimmed.replace(/ {2,}/g, " ").replace(/ ?\n ?/g, "\n");
  for (const paragraph of tidy.split(/\n{2,}/)) blocks.push(escapeLineStarts(paragraph).replaceAll("\n", "  \n"));
}

function addBlock(box: Box, context: Context, blocks: string[]): void {
  if (box.tag === "a") {
    addCard(box, context, blocks);
    return;
  }
  if (box.tag === "table") {
    addTable(box, context, blocks);
    return;
  }
  const block = markedBlock(box, context);
  if (block === null) blocksOf(box.children, context, blocks);
  else if (block) blocks.push(block);
}

/** Null for an element that only groups its children. */
function markedBlock(box: Box, context: Context): string | null {
  if (HEADINGS.has(box.tag)) return heading(box, context);
  if (box.tag === "hr") return "---";
  if (box.tag === "pre") return fenced(box);
  if (BOLD_BLOCKS.has(box.tag) && !childBoxes(box).some((child) => child.breaks)) {
    return collapse(inline([{ ...box, tag: "b" }], context));
  }
  if (context.nesting >= MAX_NESTING) return null;
  if (LISTS.has(box.tag)) return list(box, { ...context, nesting: context.nesting + 1 });
  if (box.tag === "blockquote") return quote(box, { ...context, nesting: context.nesting + 1 });
  return null;
}

function heading(box: Box, context: Context): string {
  const content = context.link ? [{ ...context.link, children: box.children }] : box.children.flatMap(withoutSelfLink);
  const text = collapse(inline(content, { ...context, open: ["**"] })).replace(/(?<=^| )#+$/, "\\$&");
  return text && `${"#".repeat(Number(box.tag[1]))} ${text}`;
}

/** Documentation links each heading to itself, which tells a reader nothing. */
function withoutSelfLink(node: Box | string): (Box | string)[] {
  if (typeof node === "string" || node.tag !== "a" || !attribute(node, "href").startsWith("#")) return [node];
  return node.chars > 2 ? node.children : [node];
}

function addCard(link: Box, context: Context, blocks: string[]): void {
  if (!context.resolve(attribute(link, "href"))) blocksOf(link.children, context, blocks);
  else if (findBox(link, (box) => HEADINGS.has(box.tag))) blocksOf(link.children, { ...context, link }, blocks);
  else addParagraphs(inline([link], context), blocks);
}

function addTable(table: Box, context: Context, blocks: string[]): void {
  const grid = markdownTable(table, context);
  blocksOf(grid === null ? table.children : childBoxes(table).filter(({ tag }) => tag === "caption"), context, blocks);
  if (grid) blocks.push(grid);
}

function fenced(pre: Box): string {
  const code = verbatimText(pre);
  if (!code) return "";
  const inner = findBox(pre, (box) => box.tag === "code");
  for (const box of [...(inner ? [inner] : []), ...lineage(pre).slice(0, 3)]) {
    const declared = attribute(box, "data-language") || attribute(box, "data-lang");
    const language = /^[\w+#-]+$/.test(declared) ? declared : LANGUAGE_CLASS.exec(attribute(box, "class"))?.[1];
    if (language) return codeBlock(code, /^(none|default)$/.test(language) ? "" : language.toLowerCase());
  }
  return codeBlock(code, "");
}

function quote(box: Box, context: Context): string {
  const text = blocksOf(box.children, context).join("\n\n");
  if (!text) return "";
  return text
    .split("\n")
    .map((line) => (line ? `> ${line}` : ">"))
    .join("\n");
}

function list(box: Box, context: Context): string {
  const items: string[][] = [];
  for (const child of box.children) {
    const blocks = blocksOf([child], context);
    if (blocks.length === 0) continue;
    // A list written beside the item that it belongs under is still shown under it.
    const previous = typeof child !== "string" && LISTS.has(child.tag) && items.at(-1);
    if (previous) previous.push(blocks.join("\n\n"));
    else items.push(blocks);
  }
  const start = /^\d{1,8}$/.test(attribute(box, "start")) ? Number(attribute(box, "start")) : 1;
  return items.map((blocks, index) => listItem(box.tag === "ol" ? `${start + index}. ` : "- ", blocks)).join("\n");
}

function listItem(marker: string, blocks: string[]): string {
  const text = blocks.map((block, at) => (at === 0 ? "" : LIST_START.test(block) ? "\n" : "\n\n") + block).join("");
  return marker + text.replace(/\n(?!\n)/g, `\n${" ".repeat(marker.length)}`);
}
