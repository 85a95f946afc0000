import { brotliDecompressSync, gunzipSync, inflateRawSync, inflateSync } from "node:zlib";

/** Why a record holds no usable body. */
export type Flaw = { reason: "too_large" | "network"; detail: string };

export type HttpResponse = { status: number; headers: Record<string, string> } & (
  | { body: Uint8Array; flaw: null }
  | { body: null; flaw: Flaw }
);

export const MAX_HEAD_BYTES = 262_144;

/** Secrets, and what describes the transfer in place of the bytes. */
const DROPPED = /^(?:set-cookie2?|content-length|content-encoding|transfer-encoding|connection|keep-alive|trailer)$/;
const LINE_FEED = 0x0a;
const utf8 = new TextDecoder();

export const cut = (detail: string): Flaw => ({ reason: "network", detail });
export const tooLarge = (maxBytes: number): Flaw => ({
  reason: "too_large",
  detail: `The body exceeds ${maxBytes} bytes`,
});

/** Header lines, of WARC or HTTP, by lower-case name. Folded lines are unfolded, and repeated names joined. */
export function parseFields(lines: string[]): Map<string, string> {
  const fields = new Map<string, string>();
  let name = "";
  for (const line of lines) {
    const folded = /^[ \t]/.test(line);
    const colon = folded ? -1 : line.indexOf(":");
    if (!folded) name = line.slice(0, Math.max(colon, 0)).trim().toLowerCase();
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) continue;
    const [earlier, value] = [fields.get(name), line.slice(colon + 1).trim()];
    if (earlier !== value) fields.set(name, earlier ? `${earlier}${folded ? " " : ", "}${value}` : value);
  }
  return fields;
}

function readHead(block: Uint8Array): { status: number; fields: Map<string, string>; rest: Uint8Array } | null {
  let lines: string[] = [];
  for (let at = 0; at < Math.min(block.length, MAX_HEAD_BYTES); ) {
    const end = block.indexOf(LINE_FEED, at);
    if (end < 0) return null;
    const line = utf8.decode(block.subarray(at, end)).trimEnd();
    at = end + 1;
    if (line !== "") lines.push(line);
    if (line !== "" || lines.length === 0) continue;
    const status = Number(/^HTTP\/[\d.]+ +([1-9]\d\d)\b/i.exec(lines[0] ?? "")?.[1]);
    if (!status) return null;
    if (status >= 200) return { status, fields: parseFields(lines.slice(1)), rest: block.subarray(at) };
    lines = []; // 100 Continue and 103 Early Hints come before the response itself.
  }
  return null;
}

/** Undoes chunked coding in place. Some writers keep the header over a body that they have already joined. */
function dechunk(bytes: Uint8Array): Uint8Array | Flaw {
  let length = 0;
  for (let at = 0; ; ) {
    const end = bytes.indexOf(LINE_FEED, at);
    const line = utf8.decode(bytes.subarray(at, Math.min(end < 0 ? bytes.length : end, at + 200)));
    const size = Number.parseInt(/^([\da-f]{1,16})[ \t]*(?:;|\r$|(?<=0)$)/i.exec(line)?.[1] ?? "", 16);
    if (Number.isNaN(size) && at === 0 && bytes.length > 0) return bytes;
    if (size === 0 && end >= 0) return bytes.subarray(0, length);
    const stop = end + 1 + size;
    if (end < 0 || !(stop <= bytes.length)) return cut("The chunked body stops before its last chunk");
    bytes.copyWithin(length, end + 1, stop);
    length += size;
    at = stop + (bytes[stop] === LINE_FEED ? 1 : 2);
  }
}

/** Browser-based writers store the decoded body under the header that it came with. */
function isDecoded(bytes: Uint8Array): boolean {
  const start = utf8.decode(bytes.subarray(0, 64));
  return /^\s*[<{[]/.test(start) && !/[^\s -\ufffc]/.test(start.slice(0, 16));
}

function decode(bytes: Uint8Array, coding: string, maxBytes: number): Uint8Array | Flaw {
  const options = { maxOutputLength: maxBytes + 1 };
  const [first = 0, second = 0] = bytes;
  try {
    if (coding === "gzip" || coding === "x-gzip") return first === 0x1f ? gunzipSync(bytes, options) : bytes;
    if (coding === "br") return brotliDecompressSync(bytes, options);
    if (coding === "deflate") {
      const wrapped = (first & 0x0f) === 8 && ((first << 8) | second) % 31 === 0;
      return (wrapped ? inflateSync : inflateRawSync)(bytes, options);
    }
  } catch (error) {
    if (error instanceof RangeError) return tooLarge(maxBytes);
    return isDecoded(bytes) ? bytes : cut(`The ${coding} body is cut off or damaged`);
  }
  // Servers put all sorts into this header ("utf-8", "none"), and browsers ignore what is no coding.
  const packed = /^(?:zstd|(?:x-)?compress|dc[bz])$/.test(coding) && !isDecoded(bytes);
  return packed ? cut(`The body is in the content coding ${coding}, which cannot be read`) : bytes;
}

function readBody(raw: Uint8Array, status: number, fields: Map<string, string>, maxBytes: number): Uint8Array | Flaw {
  if (status === 204 || status === 304) return new Uint8Array();
  const listed = (name: string) => (fields.get(name) ?? "").toLowerCase().match(/[\w-]+/g) ?? [];
  const codings = [...listed("content-encoding"), ...listed("transfer-encoding")];
  const declared = Number(fields.get("content-length"));
  if (!codings.includes("chunked") && raw.length < declared && !(codings.length > 0 && isDecoded(raw))) {
    return cut(`The body has ${raw.length} of its ${declared} bytes`);
  }
  if (codings.length > 5) return cut("The body has more than five codings");
  let body = raw;
  for (const coding of codings.reverse()) {
    const decoded = coding === "chunked" ? dechunk(body) : body.length === 0 ? body : decode(body, coding, maxBytes);
    if (!(decoded instanceof Uint8Array)) return decoded;
    body = new Uint8Array(decoded.buffer, decoded.byteOffset, decoded.length);
  }
  return body.length > maxBytes ? tooLarge(maxBytes) : body;
}

/** Reads a recorded response, and may overwrite `block`. With `flaw`, only its head is read. */
export function parseResponse(block: Uint8Array, maxBodyBytes: number, flaw: Flaw | null): HttpResponse {
  const head = readHead(block);
  if (!head) return { status: 0, headers: {}, body: null, flaw: flaw ?? cut("The record holds no HTTP response") };
  const { status, fields, rest } = head;
  const headers = Object.fromEntries([...fields].filter(([name]) => !DROPPED.test(name)));
  const body = flaw ?? readBody(rest, status, fields, maxBodyBytes);
  return body instanceof Uint8Array
    ? { status, headers, body, flaw: null }
    : { status, headers, body: null, flaw: body };
}
