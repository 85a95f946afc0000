import type { Page } from "../../page";
import { isObject, type JsonObject, listOf } from "../../structured/json";
import { typesOf } from "../../structured/json-ld";
import { plainText } from "../facts";

/** A property's values, references resolved. Sites get the case of names wrong (`lowprice`), so it is ignored. */
export function valuesOf(page: Page, entity: JsonObject, property: string): unknown[] {
  const lower = property.toLowerCase();
  const key = property in entity ? property : Object.keys(entity).find((name) => name.toLowerCase() === lower);
  return listOf(key && entity[key])
    .flat()
    .map((value) => page.resolve(value));
}

export function entitiesOf(page: Page, entity: JsonObject, property: string): JsonObject[] {
  return valuesOf(page, entity, property).filter(isObject);
}

/** The first value of these properties that `read` makes something of. A thing stands for its name or value. */
export function firstOf<T>(
  page: Page,
  entity: JsonObject,
  properties: string,
  read: (value: unknown) => T | null,
): T | null {
  for (const property of properties.split(" ")) {
    for (const value of valuesOf(page, entity, property)) {
      const found = read(
        isObject(value) ? listOf(value["@value"] ?? value.name ?? value.value ?? value["@id"])[0] : value,
      );
      if (found !== null) return found;
    }
  }
  return null;
}

export function textAt(page: Page, entity: JsonObject, properties: string): string | null {
  return firstOf(page, entity, properties, plainText);
}

export function hasType(entity: JsonObject, types: RegExp): boolean {
  return typesOf(entity).some((type) => types.test(type));
}
