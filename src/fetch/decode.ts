import sniff from "html-encoding-sniffer";
import { Parser } from "htmlparser2";
import { charsetOf, kindOfType, mediaTypeOf, type TextKind } from "./content-type";

export { acceptsType } from "./content-type";

export type Decoded = { text: string; encoding: string; kind: TextKind };

const LATE_META_BYTES = 65_536;
/** One character a byte, so that an index into the text is an index into the bytes. */
const bytewise = new TextDecoder("windows-1252");
const utf8 = new TextDecoder();
const strictUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });

/** The byte order mark's encoding, else the label's if it is a known one. */
function markOrLabel(body: Uint8Array, label: string | undefined): string | null {
  return sniff(body, { xml: true, transportLayerEncodingLabel: label, defaultEncoding: null });
}

function xmlDeclaration(body: Uint8Array): string | null {
  const label = bytewise.decode(body.subarray(0, 200)).match(/^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)/)?.[1];
  const encoding = markOrLabel(body, label);
  // A declaration that could be read a byte at a time is not in UTF-16, whatever it says.
  return encoding?.startsWith("UTF-16") ? "UTF-8" : encoding;
}

/** A browser that meets a `<meta>` after its prescan of 1,024 bytes starts the page again in that encoding. */
function lateMeta(body: Uint8Array): string | null {
  const start = bytewise.decode(body.subarray(0, LATE_META_BYTES));
  if (!/charset/i.test(start)) return null;
  let encoding: string | null = null;
  const parser = new Parser({
    onopentag(name) {
      if (name !== "meta") return;
      encoding ??= sniff(body.subarray(parser.startIndex, parser.endIndex + 1), { defaultEncoding: null });
      if (encoding !== null) parser.pause();
    },
  });
  parser.write(start);
  return encoding;
}

function declaredInside(body: Uint8Array, kind: TextKind, type: string | null): string | null {
  if (kind === "xml") return xmlDeclaration(body);
  if (kind !== "html") return null;
  const meta = () => sniff(body, { defaultEncoding: null }) ?? lateMeta(body);
  return type === "application/xhtml+xml" ? (xmlDeclaration(body) ?? meta()) : (meta() ?? xmlDeclaration(body));
}

function decodeAs(body: Uint8Array, name: string): Omit<Decoded, "kind"> {
  const encoding = name.toLowerCase();
  // The Encoding Standard's stand-in for encodings that browsers refuse, and the only one that workerd lacks.
  if (encoding === "replacement") return { text: "\uFFFD", encoding };
  return { text: (encoding === "utf-8" ? utf8 : new TextDecoder(encoding)).decode(body), encoding };
}

function decodeUndeclared(body: Uint8Array, kind: TextKind): Omit<Decoded, "kind"> {
  try {
    const text = strictUtf8.decode(body);
    // Plain ASCII reads the same either way, and a browser names its default.
    return { text, encoding: kind === "html" && text.length === body.length ? "windows-1252" : "utf-8" };
  } catch {
    return decodeAs(body, "windows-1252");
  }
}

function kindOfText(start: string): TextKind {
  if (!/^\s*</.test(start)) return /<(html|head|body|title|div|p|h1|a)[\s>]/i.test(start) ? "html" : "text";
  return /^\s*<(\?xml|rss|feed|urlset|sitemapindex)\s/.test(start) && !/<html[\s>]/i.test(start) ? "xml" : "html";
}

function isJson(text: string): boolean {
  if (!/^\s*[[{]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Decodes as a browser does: byte order mark, header, declaration in the document, else UTF-8 if it is valid. */
export function decodeBody(body: Uint8Array, contentType: string | null): Decoded {
  const type = mediaTypeOf(contentType);
  const outside = markOrLabel(body, charsetOf(contentType));
  const kind =
    type === null
      ? kindOfText(decodeAs(body.subarray(0, 1024), outside ?? "utf-8").text)
      : (kindOfType(type) ?? "text");
  const declared = outside ?? declaredInside(body, kind, type);
  const decoded = declared === null ? decodeUndeclared(body, kind) : decodeAs(body, declared);
  // Many APIs send JSON under their framework's default type.
  return { ...decoded, kind: kind === "json" || isJson(decoded.text) ? "json" : kind };
}
