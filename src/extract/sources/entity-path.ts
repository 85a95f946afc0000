import { isObject, type JsonObject, listOf, objectsIn } from "../structured/json";
import { typesOf } from "../structured/json-ld";

/** The parts of a path such as `Product.offers[0].price`. Throws if it is not one. */
export function parseEntityPath(path: string): string[] {
  const parts = path.replace(/\[(\d+)\]/g, ".$1").split(".");
  if (parts.every((part) => /^[^\s$[\]*]+$/.test(part))) return parts;
  throw new Error("Write a type and its properties with dots between them, such as Product.offers.price");
}

/** Entities at the top level, where there are any, stand before nested ones such as a related product. */
function ofType(entities: readonly JsonObject[], wanted: string): readonly JsonObject[] {
  const exact = (type: string) => type.toLowerCase() === wanted.toLowerCase();
  // schema.org names most subtypes after their parent, as in NewsArticle.
  const subtype = (type: string) => type.endsWith(wanted) || (wanted === "Article" && type === "BlogPosting");
  for (const test of [exact, subtype]) {
    for (const pool of [() => entities, () => objectsIn(entities)]) {
      const found = pool().filter((entity) => typesOf(entity).some(test));
      if (found.length > 0) return found;
    }
  }
  return [];
}

function propertyOf(entity: unknown, name: string): unknown[] {
  if (!isObject(entity)) return [];
  const key = Object.hasOwn(entity, name)
    ? name
    : Object.keys(entity).find((own) => own.toLowerCase() === name.toLowerCase());
  return key === undefined ? [] : listOf(entity[key]).flat();
}

/** The values at a path in JSON-LD or microdata. A path that starts with no type of the page starts at any entity. */
export function readEntityPath(
  entities: readonly JsonObject[],
  path: string,
  resolve: (value: unknown) => unknown = (value) => value,
): unknown[] {
  const parts = parseEntityPath(path);
  const [first = "", ...rest] = parts;
  const isType = /^\p{Lu}/u.test(first) || !entities.some((entity) => propertyOf(entity, first).length > 0);
  return (isType ? rest : parts).reduce<unknown[]>(
    (values, part) =>
      /^\d+$/.test(part)
        ? values.slice(Number(part), Number(part) + 1)
        : values.flatMap((value) => propertyOf(value, part)).map(resolve),
    (isType ? ofType(entities, first) : entities).map(resolve),
  );
}

/** What an entity stands for where a plain value is wanted: a brand's name, an image's address. */
export function plainValue(value: unknown, wantsUrl: boolean): unknown {
  if (!isObject(value)) return value;
  const keys = wantsUrl ? ["url", "contentUrl", "@id"] : ["@value", "name", "value"];
  return keys.map((key) => listOf(value[key])[0]).find((inner) => inner !== undefined) ?? value;
}
