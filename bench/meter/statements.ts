import { printTable } from "../table";
import type { Reading } from "./counts";

/** The statements that cost most, a row written being worth a thousand read. */
export function printStatements(title: string, { statements }: Reading, pages: number): void {
  const rows = Object.entries(statements)
    .map(([text, own]) => ({ text, ...own, weight: own.rowsWritten * 1000 + own.rowsRead }))
    .sort((a, b) => b.weight - a.weight);
  printTable(
    `${title}: the dearest statements, for each page`,
    ["Statement", "Calls", "Rows written", "Rows read"],
    rows.slice(0, 20).map((row) => [row.text, row.calls / pages, row.rowsWritten / pages, row.rowsRead / pages]),
  );
}
