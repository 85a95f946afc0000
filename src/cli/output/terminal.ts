import { clearLine, cursorTo } from "node:readline";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes.
const ESCAPES = /\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]/g;
const CONTROLS = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Text that can neither drive a terminal nor reorder the line that it is on. */
export const plain = (text: string): string => text.replace(ESCAPES, "").replace(CONTROLS, "");

/** Crawled text on one line of at most `width` characters. */
export function oneLine(text: string, width = Number.POSITIVE_INFINITY): string {
  const line = plain(text).replace(/\s+/g, " ").trim();
  return line.length > width ? `${line.slice(0, width - 1).replace(/[\ud800-\udbff]$/, "")}…` : line;
}

/** JSON escapes the C0 controls, but a terminal obeys C1 too. The value that a program reads is the same. */
export const escapeControls = (json: string): string =>
  json.replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const isTerminal = (): boolean => Boolean(process.stderr.isTTY) && process.env.TERM !== "dumb";

let statusLine = "";

function clearStatus(): void {
  if (!statusLine) return;
  cursorTo(process.stderr, 0);
  clearLine(process.stderr, 0);
}

/** The terminal's last line, which is redrawn in place. Empty removes it. */
export function showStatus(line: string): void {
  clearStatus();
  statusLine = plain(line).slice(0, (process.stderr.columns || 80) - 1);
  if (statusLine) process.stderr.write(statusLine);
}

/** Talk, for a person: on stderr. */
export function say(text: string): void {
  clearStatus();
  process.stderr.write(`${plain(text)}\n${statusLine}`);
}

/** Data: on stdout. */
export function print(text: string): void {
  process.stdout.write(`${plain(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${escapeControls(JSON.stringify(value, null, process.stdout.isTTY ? 2 : undefined))}\n`);
}
