import { refuseOver } from "../limits";

// An underscore inside a word, a `<` before a space and an `&` that starts no entity mean nothing, so they stay.
const INLINE_SYNTAX = /[\\`*[\]~]|<(?!\s)|&(?=#?\w{1,32};)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
const MAYBE_SYNTAX = /[\\`*[\]~<&_]/;
const BLOCK_SYNTAX = /^(?:#{1,6}(?= |$)|>|[-+](?= |$)|[-=|:][-=|: ]*$)/gm;
const LIST_NUMBER = /^(\d{1,9})([.)])(?= |$)/gm;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they would drive a terminal that shows the result.
const CONTROLS = /[\u0000-\u0008\u000b\u000e-\u001f\u007f-\u009f\u00ad\u200b]/g;

export function withoutControls(text: string): string {
  return text.replace(CONTROLS, "");
}

export function escapeInline(text: string): string {
  const clean = withoutControls(text);
  return MAYBE_SYNTAX.test(clean) ? clean.replace(INLINE_SYNTAX, "\\$&") : clean;
}

/** Escapes what would make a line a heading, a quote, a list item, a rule or a table. */
export function escapeLineStarts(lines: string): string {
  return lines.replace(BLOCK_SYNTAX, "\\$&").replace(LIST_NUMBER, "$1\\$2");
}

function backticksAround(code: string, atLeast: number): string {
  let length = atLeast;
  for (const [run] of code.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return "`".repeat(length);
}

export function codeSpan(code: string): string {
  const ticks = backticksAround(code, 1);
  const pad = code.startsWith("`") || code.endsWith("`") ? " " : "";
  return ticks + pad + code + pad + ticks;
}

export function codeBlock(code: string, language: string): string {
  const clean = withoutControls(code);
  const fence = backticksAround(clean, 3);
  return `${fence}${language}\n${clean}\n${fence}`;
}

const SAFE_PROTOCOLS = new Set(["http:", "https:", "mailto:", "tel:", "ftp:"]);

const MAX_ADDRESS_CHARS = 10_000_000;

/** Gives an absolute URL that is safe to follow and to put between parentheses, or null. */
export type Resolve = (reference: string) => string | null;

/** Each link repeats the base, so a small page with a long one could fill all memory. */
export function resolverFor(baseUrl: string): Resolve {
  let chars = 0;
  return (reference) => {
    const url = destination(reference, baseUrl);
    chars += url?.length ?? 0;
    refuseOver(chars, MAX_ADDRESS_CHARS, "characters in the addresses of its links");
    return url;
  };
}

function destination(reference: string, baseUrl: string): string | null {
  if (reference.trim() === "") return null;
  let url: URL;
  try {
    url = new URL(reference, baseUrl);
  } catch {
    return null;
  }
  if (!SAFE_PROTOCOLS.has(url.protocol)) return null;
  return url.href.replace(/[ ()<>\\`|]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
}
