export const URI = "https://shop.example/p/1";
export const DATE = "2026-01-02T03:04:05Z";

/** A record in wget's manner: WARC 1.0, with brackets round the URI. */
export function record(block: Uint8Array | string, fields: Record<string, string> = {}): Buffer {
  const all = {
    "WARC-Type": "response",
    "WARC-Target-URI": `<${URI}>`,
    "WARC-Date": DATE,
    "Content-Length": String(Buffer.byteLength(block)),
    ...fields,
  };
  const head = ["WARC/1.0", ...Object.entries(all).map(([name, value]) => `${name}: ${value}`), "", ""].join("\r\n");
  return Buffer.concat([head, block, "\r\n\r\n"].map((part) => Buffer.from(part)));
}

export function response(
  body: Uint8Array | string,
  headers: string[] = [],
  fields: Record<string, string> = {},
): Buffer {
  const head = ["HTTP/1.1 200 OK", ...headers, "", ""].join("\r\n");
  return record(Buffer.concat([Buffer.from(head), Buffer.from(body)]), fields);
}
