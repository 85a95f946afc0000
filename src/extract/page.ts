import { parseHTML } from "linkedom";
import type { ExtractInput } from "../contract/extraction";
import { type Document, textOf } from "./dom";
import { type EmbeddedJson, readEmbeddedJson, type Script } from "./structured/embedded-json";
import { isObject, type JsonObject } from "./structured/json";
import { indexById, readJsonLd } from "./structured/json-ld";
import { readMicrodata } from "./structured/microdata";
import type { Locale } from "./values/locale";

/** One page, as every strategy reads it. Each view is built on first use and then shared: change none of them. */
export class Page {
  readonly url: string;
  readonly text: string;
  readonly kind: ExtractInput["kind"];
  #document?: Document;
  #jsonLd?: JsonObject[];
  #ids?: Map<string, JsonObject>;
  #microdata?: JsonObject[];
  #embeddedJson?: EmbeddedJson[];

  constructor({ url, text, kind }: Pick<ExtractInput, "url" | "text" | "kind">) {
    this.url = url;
    this.text = text;
    this.kind = kind;
  }

  /** The full linkedom document, with a browser's tree. The costliest view by far. */
  get document(): Document {
    this.#document ??= this.buildDocument();
    return this.#document;
  }

  /** A document of the caller's own, free to change. */
  buildDocument(): Document {
    const html = /<html/i.test(this.text) ? this.text : `<html><head></head><body>${this.text}</body></html>`;
    return (parseHTML(html) as unknown as { document: Document }).document;
  }

  get baseUrl(): string {
    return URL.parse(this.document.querySelector("base[href]")?.getAttribute("href") ?? "", this.url)?.href ?? this.url;
  }

  /** The declared language tag, such as `de-CH`. */
  get language(): string | null {
    return this.document.documentElement.getAttribute("lang") || null;
  }

  get locale(): Locale {
    return { language: this.language };
  }

  get title(): string | null {
    const title = this.document.querySelector("title");
    return (title && textOf(title)) || null;
  }

  /** The contents of the meta tags with this `name`, `property`, `itemprop` or `http-equiv`, in any case. */
  meta(name: string): string[] {
    return [...this.document.querySelectorAll("meta[content]")]
      .filter((tag) =>
        ["name", "property", "itemprop"].some((key) => tag.getAttribute(key)?.toLowerCase() === name.toLowerCase()),
      )
      .map((tag) => tag.getAttribute("content")?.trim() ?? "")
      .filter(Boolean);
  }

  /** `rel=canonical`, absolute. */
  get canonical(): string | null {
    const href = this.document.querySelector("link[rel=canonical]")?.getAttribute("href");
    return href ? (URL.parse(href, this.baseUrl)?.href ?? null) : null;
  }

  get scripts(): Script[] {
    return [...this.document.querySelectorAll("script")].map((script) => ({
      type: script.getAttribute("type")?.toLowerCase() ?? "",
      id: script.getAttribute("id"),
      src: script.getAttribute("src"),
      text: script.textContent ?? "",
    }));
  }

  /** The top-level JSON-LD entities, `@graph` flattened. `objectsIn` (structured/json) reaches the nested ones. */
  get jsonLd(): JsonObject[] {
    this.#jsonLd ??= readJsonLd(this.scripts);
    return this.#jsonLd;
  }

  /** A JSON-LD reference (`{"@id": ...}`) completed by what the page says of that id. Other values pass through. */
  resolve(value: unknown): unknown {
    if (!isObject(value) || typeof value["@id"] !== "string") return value;
    this.#ids ??= indexById(this.jsonLd);
    return { ...this.#ids.get(value["@id"]), ...value };
  }

  /** Microdata and RDFa Lite, shaped as JSON-LD. Properties outside any scope come last, with no `@type`. */
  get microdata(): JsonObject[] {
    this.#microdata ??= readMicrodata(this.document.documentElement, (id) => this.document.getElementById(id));
    return this.#microdata;
  }

  /** Framework state, data layers and other JSON in scripts, but not JSON-LD. */
  get embeddedJson(): EmbeddedJson[] {
    this.#embeddedJson ??= readEmbeddedJson(this.scripts);
    return this.#embeddedJson;
  }
}
