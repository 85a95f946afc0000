/** The part of OpenAPI 3.1 that the reference page reads. */
export type Schema = {
  $ref?: string;
  type?: string | string[];
  format?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  minimum?: number;
  exclusiveMinimum?: number;
  maximum?: number;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
};

export type Body = { description?: string; content?: Record<string, { schema?: Schema }> };

export type Operation = {
  summary?: string;
  description?: string;
  tags?: string[];
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema?: Schema }[];
  requestBody?: Body;
  responses?: Record<string, Body>;
};

export type OpenApi = {
  info: { version: string; description?: string };
  paths: Record<string, Record<string, Operation>>;
  components?: { schemas?: Record<string, Schema> };
};

export type Route = Operation & { method: string; path: string; id: string };

export function routesOf({ paths }: OpenApi): Route[] {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      method: method.toUpperCase(),
      path,
      id: `${method}${path}`.replace(/\W+/g, "-").replace(/-$/, ""),
    })),
  );
}

export type Property = { name: string; schema: Schema; required: boolean };

/** An object's properties, with those of its unnamed inner objects under dotted names. */
export function propertiesOf(schema: Schema, prefix = ""): Property[] {
  return Object.entries(schema.properties ?? {}).flatMap(([key, inner]) => {
    const name = prefix + key;
    const required = schema.required?.includes(key) ?? false;
    return [{ name, schema: inner, required }, ...propertiesOf(inner, `${name}.`)];
  });
}

export function boundsOf({ minimum, exclusiveMinimum, maximum }: Schema): string {
  // Zod states the range of a safe integer for every integer, which tells a reader nothing.
  const bound = (words: string, n: number | undefined) =>
    n === undefined || Math.abs(n) >= Number.MAX_SAFE_INTEGER ? [] : [`${words} ${n}`];
  return [...bound("from", minimum), ...bound("above", exclusiveMinimum), ...bound("up to", maximum)].join(" ");
}
