import { collapse, tagSet } from "../dom";
import { BLOCKS, type Box } from "./outline";

const LINES = tagSet("li tr dt dd");
const CELLS = tagSet("td th");

/** The text as it is laid out: a blank line between paragraphs, and a line for each list item or table row. */
export function plainText(root: Box): string {
  const parts: string[] = [];
  let line = "";
  let breaks = 0;
  const emit = (text: string) => {
    if (parts.length > 0) parts.push("\n".repeat(Math.min(breaks, 2)));
    parts.push(text);
    breaks = 0;
  };
  const endLine = (atLeast: number) => {
    const text = collapse(line);
    if (text) emit(text);
    line = "";
    breaks = Math.max(breaks, atLeast);
  };
  const write = (box: Box) => {
    if (box.tag === "br") {
      endLine(0);
      breaks++;
    } else if (box.tag === "pre") {
      endLine(2);
      const code = verbatimText(box);
      if (code) emit(code);
      endLine(2);
    } else if (CELLS.has(box.tag)) {
      writeChildren(box);
      line += " ";
    } else {
      const gap = LINES.has(box.tag) ? 1 : BLOCKS.has(box.tag) ? 2 : 0;
      if (gap) endLine(gap);
      writeChildren(box);
      if (gap) endLine(gap);
    }
  };
  const writeChildren = (box: Box) => {
    for (const child of box.children) {
      if (typeof child === "string") line += child;
      else write(child);
    }
  };
  write(root);
  endLine(0);
  return parts.join("");
}

export function oneLine(box: Box): string {
  return collapse(plainText(box));
}

/** Code as written. Highlighters end a line with a line feed, a `br` or a block. */
export function verbatimText(root: Box): string {
  const parts: string[] = [];
  const write = (box: Box) => {
    for (const child of box.children) {
      if (typeof child === "string") {
        if (child) parts.push(child);
      } else if (child.tag === "br") {
        parts.push("\n");
      } else if (child.tag !== "button") {
        write(child);
        const endsLine = BLOCKS.has(child.tag) && !CELLS.has(child.tag);
        if (endsLine && parts.at(-1)?.endsWith("\n") === false) parts.push("\n");
      }
    }
  };
  write(root);
  return parts.join("").replace(/\r\n?/g, "\n").replace(/^\n+/, "").trimEnd();
}
