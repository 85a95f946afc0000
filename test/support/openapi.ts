import { Validator } from "@cfworker/json-schema";
import { api } from "../../src/api/app";

const document = await (await api.fetch(new Request("http://localhost/openapi.json"))).json();
const validators = new Map();

/** Objects are closed, so that a key which the document does not describe is a fault too. */
function closed(schema) {
  if (Array.isArray(schema)) return schema.map(closed);
  if (!schema || typeof schema !== "object") return schema;
  const inner = Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, closed(value)]));
  return schema.type === "object" && schema.properties ? { additionalProperties: false, ...inner } : inner;
}

/** Throws unless the OpenAPI document describes this response: its status, its content type and its JSON. */
export async function checkAgainstOpenApi(method: string, path: string, response: Response) {
  const [pathname] = path.split("?");
  const template = Object.keys(document.paths).find((each) =>
    new RegExp(`^${each.replace(/\{\w+\}/g, "[^/]+")}$`).test(pathname),
  );
  const responses = document.paths[template]?.[method.toLowerCase()]?.responses;
  if (!responses && (response.status === 404 || pathname === "/openapi.json" || pathname.startsWith("/v1/local/")))
    return;

  const where = `${method} ${pathname} answered ${response.status}`;
  const described = responses?.[response.status] ?? (response.ok ? undefined : responses?.default);
  if (!described) throw new Error(`${where}, which the OpenAPI document does not describe`);
  if (!described.content) return;
  const type = response.headers.get("content-type")?.split(";")[0];
  const schema = described.content[type]?.schema;
  if (!schema) throw new Error(`${where} with the undescribed content type ${type}`);
  if (type !== "application/json" && type !== "application/problem+json") return;

  if (!validators.has(schema))
    validators.set(schema, new Validator(closed({ ...schema, components: document.components }), "2020-12"));
  const { valid, errors } = validators.get(schema).validate(await response.clone().json());
  if (!valid)
    throw new Error(`${where} with a body that breaks the OpenAPI document: ${JSON.stringify(errors.slice(-3))}`);
}
