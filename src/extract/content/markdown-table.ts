import { tagSet } from "../dom";
import { type InlineContext, inline } from "./markdown-inline";
import { attribute, type Box, childBoxes, findBox } from "./outline";

const ROW_GROUPS = tagSet("thead tbody tfoot");
const LAYOUT_SIGNS = tagSet("table pre h1 h2 blockquote");
/** In a code span a backslash is bare, and would cancel the escape of a pipe after it. */
const PIPE_ESCAPES = new Map([
  ["|", "\\|"],
  ["\\|", "\\\\\\|"],
]);
const MAX_SPAN = 50;
const MAX_LAYOUT_FREE_CELL_CHARS = 1000;
/** Spans and padding may add this many empty cells for each real one, so that output stays in step with input. */
const MAX_CELL_GROWTH = 20;

function rowsOf(table: Box): Box[][] {
  return childBoxes(table)
    .flatMap((child) => (ROW_GROUPS.has(child.tag) ? childBoxes(child) : [child]))
    .filter((row) => row.tag === "tr")
    .map((row) => childBoxes(row).filter((cell) => cell.tag === "td" || cell.tag === "th"))
    .filter((cells) => cells.length > 0);
}

/** Whether the table holds data, as opposed to laying a page out. */
export function isDataTable(table: Box): boolean {
  if (/^(presentation|none)$/.test(attribute(table, "role"))) return false;
  const rows = rowsOf(table);
  const cells = rows.flat();
  // Text outside the cells has no place in a grid.
  const placed = [...cells, ...childBoxes(table).filter((child) => child.tag === "caption")];
  if (placed.reduce((sum, cell) => sum + cell.chars, 0) < table.chars) return false;
  if (findBox(table, (box) => box.tag === "table")) return false;
  if (cells.some((cell) => cell.tag === "th")) return true;
  if (rows.length < 2 || cells.length === rows.length) return false;
  if (cells.some((cell) => cell.chars > MAX_LAYOUT_FREE_CELL_CHARS)) return false;
  return !findBox(table, (box) => LAYOUT_SIGNS.has(box.tag));
}

/** A GFM table, or null if this one cannot be written as such. */
export function markdownTable(table: Box, context: InlineContext): string | null {
  if (!isDataTable(table)) return null;
  const rows = rowsOf(table);
  const grid = layOut(rows, context);
  if (!grid) return null;
  const filled = grid.filter((row) => row.some(Boolean));
  if (filled.length === 0) return "";
  const width = grid.reduce((widest, row) => Math.max(widest, row.length), 0);
  const line = (row: string[]) => `| ${Array.from({ length: width }, (_, at) => row[at] ?? "").join(" | ")} |`;
  // GFM needs a header row. Where each row is a label and its value, no row is that header.
  const labelsRows = rows.every(([first, second]) => first?.tag === "th" && second?.tag === "td");
  const header = labelsRows ? [] : (filled.shift() ?? []);
  return [line(header), line(Array(width).fill("---")), ...filled.map(line)].join("\n");
}

function layOut(rows: Box[][], context: InlineContext): string[][] | null {
  const maxWidth = (MAX_CELL_GROWTH * rows.reduce((sum, cells) => sum + cells.length, 0)) / rows.length;
  const coveredUntilRow: number[] = [];
  const grid: string[][] = [];
  for (const [index, cells] of rows.entries()) {
    const row: string[] = [];
    for (const cell of cells) {
      while ((coveredUntilRow[row.length] ?? 0) > index) row.push("");
      const until = index + span(cell, "rowspan");
      for (let column = 0, columns = span(cell, "colspan"); column < columns; column++) {
        coveredUntilRow[row.length] = until;
        row.push(column === 0 ? cellText(cell, context) : "");
      }
    }
    if (row.length > maxWidth) return null;
    grid.push(row);
  }
  return grid;
}

function span(cell: Box, name: string): number {
  return Math.min(Math.max(Number.parseInt(attribute(cell, name), 10) || 1, 1), MAX_SPAN);
}

function cellText(cell: Box, context: InlineContext): string {
  return inline(cell.children, context)
    .trim()
    .replace(/\s+/g, (space) => (space.includes("\n") ? "<br>" : " "))
    .replace(/\\.|\|/g, (found) => PIPE_ESCAPES.get(found) ?? found);
}
