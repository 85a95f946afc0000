export type Cell = string | number;

/** Three significant digits, or all of a whole part that has more. */
export function figure(value: number): string {
  if (!Number.isFinite(value)) return "n/a";
  return value.toLocaleString(
    "en",
    Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}

/** Prints a Markdown table, ready for the docs. */
export function printTable(title: string, head: string[], rows: Cell[][]): void {
  const texts = [head, ...rows].map((row) => row.map((cell) => (typeof cell === "number" ? figure(cell) : cell)));
  const widths = head.map((_, at) => Math.max(3, ...texts.map((row) => row[at]?.length ?? 0)));
  texts.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  const lines = texts.map((row) => `| ${widths.map((width, at) => (row[at] ?? "").padEnd(width)).join(" | ")} |`);
  console.log(`\n${title}\n\n${lines.join("\n")}`);
}

export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? Number.NaN;
}
