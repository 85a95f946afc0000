import { CsvError, parse } from "csv-parse/sync";
import { cellUrl, hasScheme, headingRank, isComment, isMeantAsUrl, isUrl } from "./list-cells";
import { ListError } from "./list-text";

export type Row = { line: number; cells: string[] };

const DELIMITERS = ["\t", ";", "|", ","];
const SAMPLE_LINES = 200;

/** In a table "#" may head the column of row numbers, and "#12" fill it. */
const isCommentRow = ([first = "", ...rest]: string[]) =>
  isComment(first) && !(/^#[\w-]*$/.test(first) && rest.length > 0);

function parseRows(text: string, delimiter: string): Row[] {
  const rows: Row[] = [];
  let line = 1;
  try {
    parse(text, {
      delimiter,
      record_delimiter: "\n",
      relax_column_count: true,
      relax_quotes: true,
      on_record(record: string[], { lines }) {
        const cells = record.map((cell) => cell.trim());
        if (cells.some(Boolean) && !isCommentRow(cells)) rows.push({ line, cells });
        line = lines + 1;
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new ListError(error.code === "CSV_QUOTE_NOT_CLOSED" ? "a quote is never closed" : error.message, line);
  }
  return rows;
}

/** People pad cells, and a quote opens a cell only at its very start. */
function readTable(text: string, delimiter: string): Row[] {
  const edge = `[\\n${delimiter}]`;
  const padded = new RegExp(`("(?:[^"\\n]|""){0,9000}")(?: {1,200}(?=${edge}|$))?|(?<=^|${edge}) {1,200}(?=")`, "g");
  return parseRows(text.replace(padded, "$1"), delimiter);
}

/** Good enough to tell delimiters apart, and never fails. */
function roughCells(line: string, delimiter: string): string[] {
  return line
    .replace(/"[^"]*"/g, (quoted) => quoted.replaceAll(delimiter, "_"))
    .split(delimiter)
    .map((cell) => cell.trim());
}

type Candidate = { delimiter: string; rows: string[][]; urlLength: number };

function bestCandidate(lines: string[]): Candidate | undefined {
  const candidates = DELIMITERS.map((delimiter) => {
    const rows = lines
      .map((line) => roughCells(line, delimiter))
      .filter((cells) => cells.length > 1 && cells.some((cell) => isUrl(cell) || headingRank(cell) > 0));
    return { delimiter, rows, urlLength: rows.reduce((sum, cells) => sum + (cells.find(isUrl)?.length ?? 0), 0) };
  });
  // No URL holds a tab. Among the others, the wrong delimiter leaves the next cell stuck to the URL.
  const isTab = ({ delimiter }: Candidate) => Number(delimiter === "\t");
  return candidates
    .filter(({ rows }) => rows.length > 0)
    .sort((a, b) => b.rows.length - a.rows.length || isTab(b) - isTab(a) || a.urlLength - b.urlLength)[0];
}

/** Whether the lines are rows of cells, as opposed to URLs that happen to hold a comma or a semicolon. */
function isTable({ delimiter, rows }: Candidate, lines: string[], firstLine: (text: string) => number): boolean {
  if (delimiter === "\t") return true;
  const urlLines = lines.filter((line) => roughCells(line, delimiter).some(isUrl));
  const headings = lines.slice(0, Math.max(0, lines.indexOf(urlLines[0] ?? "")));
  const heading = roughCells(headings.at(-1) ?? "", delimiter);
  if (heading.length === 1 && headingRank(heading[0] ?? "") > 1) return false;
  if (heading.length > 1 && (heading.some(headingRank) || rows.every((cells) => cells.length === heading.length)))
    return true;

  const split = urlLines.filter((line) => roughCells(line, delimiter).length > 1);
  const whole = (line: string) => isUrl(line) && !/[\s"]/.test(line) && !line.endsWith(delimiter);
  if (
    split.some(
      (line) => !whole(cellUrl(line)) || (/^[^?]*[,;|]https?:\/\//.test(line) && split.length === urlLines.length),
    )
  )
    return true;
  if (split.length < urlLines.length || split.length === 0) return false;

  // Every line could be one URL, and every line could be a row.
  const tails = split.map((line) => line.slice(line.indexOf(delimiter) + 1));
  if (tails.some((tail) => /[=&?]|\/$|\.(?:html?|php|aspx?)$/.test(tail))) return false;
  const joined = (line: string) =>
    /[?@]/.test(line.slice(0, line.indexOf(delimiter))) || /^[^,;|]*\d[,;|]-?\d/.test(line);
  const even = rows.every((cells) => cells.length === rows[0]?.length);
  if (split.length > 1 && even && !split.every(joined)) return true;
  throw new ListError(
    `"${delimiter}" may separate columns or be part of the URL; add a first line that names the columns, such as ` +
      `"url" or "url${delimiter}note"`,
    firstLine(split[0] ?? ""),
  );
}

/** A line of a plain list: a URL, perhaps with a comment or aligned columns after it, or several URLs. */
function plainRows(text: string, line: number): Row[] {
  const bare = text.split(/\s#\s|\s\s#/, 1)[0]?.trim() ?? "";
  if (bare === "" || isComment(text)) return [];
  const words = bare.split(/\s+/).map((word) => word.replace(/[,;]$/, ""));
  if (words.length > 1 && words.every(hasScheme)) return words.map((word) => ({ line, cells: [word] }));
  const [first = ""] = bare.split(/\s\s|\s#/, 1);
  const cell = isUrl(first) ? first : bare;
  return [{ line, cells: [/^".*"$/.test(cell) ? cell.slice(1, -1).replaceAll('""', '"') : cell] }];
}

/** The rows of a list, whether it is a table or a URL a line. Blank lines and comments are left out. */
export function listRows(text: string): { rows: Row[]; delimiter: string } {
  // Excel's hint.
  const hint = /^"?sep=([,;|\t])"?[,;\t ]*(?=\n)/i.exec(text);
  if (hint?.[1]) return { rows: readTable(text.slice(hint[0].length), hint[1]), delimiter: hint[1] };

  const lines = text.split("\n");
  const sample: string[] = [];
  for (const line of lines) {
    if (sample.length === SAMPLE_LINES) break;
    if (line.trim() === "" || (isComment(line) && !/^#[\w-]*[,;|\t]/.test(line))) continue;
    sample.push(isMeantAsUrl(line) ? line.replace(/\s#\s[^\t]*$/, "").replace(/^ +|(?<! ) +$/g, "") : line);
  }
  const candidate = bestCandidate(sample);
  const firstLine = (start: string) => lines.findIndex((line) => line.trimStart().startsWith(start.trim())) + 1;
  if (candidate && isTable(candidate, sample, firstLine)) {
    return { rows: readTable(text, candidate.delimiter), delimiter: candidate.delimiter };
  }
  return { rows: lines.flatMap((line, index) => plainRows(line, index + 1)), delimiter: "\t" };
}
