// The decoders of workerd's Node.js compatibility that a WARC import uses.

declare module "node:zlib" {
  export function inflateSync(data: Uint8Array, options?: { maxOutputLength?: number }): Uint8Array;
  export function inflateRawSync(data: Uint8Array, options?: { maxOutputLength?: number }): Uint8Array;
  export function brotliDecompressSync(data: Uint8Array, options?: { maxOutputLength?: number }): Uint8Array;
}
