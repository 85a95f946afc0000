export type TextKind = "html" | "xml" | "json" | "text";

/** What servers send when they do not know. Browsers then look at the bytes. */
const UNKNOWN_TYPES = new Set(["unknown/unknown", "application/unknown"]);
const BINARY_SIGNATURES = ["%PDF-", "\x89PNG", "\xff\xd8\xff", "GIF87a", "GIF89a", "PK\x03\x04", "\x1f\x8b\x08"];
const TEXT_CONTROLS = new Set([0x09, 0x0a, 0x0c, 0x0d, 0x1b]);
const SNIFF_BYTES = 512;

/** The type without its parameters, or null if the header names none. Of a repeated header, the last counts. */
export function mediaTypeOf(contentType: string | null): string | null {
  const types = (contentType ?? "").toLowerCase().matchAll(/(?:^|,)\s*([\w.+-]+\/[\w.+-]+)/g);
  const type = [...types].at(-1)?.[1];
  return type === undefined || UNKNOWN_TYPES.has(type) ? null : type;
}

export function charsetOf(contentType: string | null): string | undefined {
  return contentType?.match(/;\s*charset\s*=\s*["']?([^\s"';,]+)/i)?.[1];
}

export function kindOfType(type: string): TextKind | null {
  if (type === "text/html" || type === "application/xhtml+xml") return "html";
  if (!/^(text|application)\//.test(type) || type === "text/event-stream") return null;
  if (/[/+]xml$/.test(type)) return "xml";
  if (/[/+]json$/.test(type)) return "json";
  return type.startsWith("text/") || type === "application/x-ndjson" ? "text" : null;
}

function hasBinarySignature(bytes: Uint8Array): boolean {
  const start = String.fromCharCode(...bytes.subarray(0, 8));
  return BINARY_SIGNATURES.some((signature) => start.startsWith(signature));
}

function looksLikeText(bytes: Uint8Array): boolean {
  const utf16 = (bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] === 0xfe && bytes[1] === 0xff);
  return utf16 || bytes.subarray(0, SNIFF_BYTES).every((byte) => byte >= 0x20 || TEXT_CONTROLS.has(byte));
}

/** Without `firstBytes`, false means that the body need not be downloaded, and true that it may be text. */
export function acceptsType(contentType: string | null, firstBytes?: Uint8Array): boolean {
  const type = mediaTypeOf(contentType);
  if (type !== null && kindOfType(type) === null) return false;
  if (firstBytes === undefined) return true;
  return !hasBinarySignature(firstBytes) && (type !== null || looksLikeText(firstBytes));
}
