import { decodeHTML } from "entities";
import type { Script } from "./embedded-json";
import { isObject, type JsonObject, listOf, measureLiteral, objectsIn, parseLoosely } from "./json";

/** `https://schema.org/Product` and `schema:Product` are both `Product`. */
export function shortName(term: string): string {
  const name = term.trim();
  const bare = name.endsWith("/") ? name.slice(0, -1) : name;
  return bare.slice(Math.max(bare.lastIndexOf("/"), bare.lastIndexOf("#"), bare.lastIndexOf(":")) + 1);
}

/** An entity's types, by their short names. */
export function typesOf(entity: JsonObject): string[] {
  return listOf(entity["@type"]).flatMap((type) => (typeof type === "string" ? [shortName(type)] : []));
}

const MAX_VALUES_IN_BLOCK = 1000;

/** Skips whatever stands round and between the values of a block: comments, CDATA marks, semicolons. */
function valuesIn(block: string): unknown[] {
  const escaped = !block.includes('"') && block.includes("&quot;");
  const text = (escaped ? decodeHTML(block) : block).replace(/<!\[CDATA\[/gi, "");
  const values: unknown[] = [];
  const opening = /\{|\[\s*\{/g;
  for (let match = opening.exec(text); match && values.length < MAX_VALUES_IN_BLOCK; match = opening.exec(text)) {
    const { end } = measureLiteral(text, match.index);
    const value = end < 0 ? undefined : parseLoosely(text.slice(match.index, end));
    // A stray quote or a missing bracket hides the end, so the repair is given all the rest.
    if (end < 0) return [...values, parseLoosely(text.slice(match.index))];
    values.push(value);
    opening.lastIndex = end;
  }
  return values;
}

/** The top-level entities of every block, with arrays and `@graph` flattened. */
export function readJsonLd(scripts: readonly Pick<Script, "type" | "text">[]): JsonObject[] {
  const entities: JsonObject[] = [];
  const add = (value: unknown): void => {
    for (const entry of listOf(value)) {
      if (Array.isArray(entry)) add(entry);
      if (!isObject(entry)) continue;
      if (!("@graph" in entry) || "@type" in entry) entities.push(entry);
      add(entry["@graph"]);
    }
  };
  for (const script of scripts) if (script.type.includes("ld+json")) add(valuesIn(script.text));
  return entities;
}

/** Entities by `@id`. A site may describe one entity in several places; the first word on a property stands. */
export function indexById(entities: readonly JsonObject[]): Map<string, JsonObject> {
  const index = new Map<string, JsonObject>();
  for (const entity of objectsIn(entities)) {
    const id = entity["@id"];
    if (typeof id === "string" && id !== "") index.set(id, { ...entity, ...index.get(id) });
  }
  return index;
}
