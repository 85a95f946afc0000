import type { Child } from "hono/jsx";
import { Table } from "../parts/blocks";
import { boundsOf, type Property, type Schema } from "./openapi";

const joined = (parts: Child[], separator: string): Child => parts.map((part, at) => [at > 0 && separator, part]);

/** Descriptions mark code with backticks. */
export function Prose({ text = "" }: { text?: string }) {
  return <>{text.split("`").map((part, at) => (at % 2 === 1 ? <code>{part}</code> : part))}</>;
}

function objectType({ properties, required, additionalProperties: values }: Schema): Child {
  if (properties) {
    const members = Object.entries(properties).map(([name, inner]) => [
      `${name}${required?.includes(name) ? "" : "?"}: `,
      typeOf(inner),
    ]);
    return ["{ ", joined(members, ", "), " }"];
  }
  return typeof values === "object" ? ["Record<string, ", typeOf(values), ">"] : "object";
}

/** A schema as a TypeScript type, with links to the named ones. */
export function typeOf(schema: Schema): Child {
  const name = schema.$ref?.split("/").at(-1);
  if (name) return <a href={`#${name}`}>{name}</a>;
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return joined(choices.map(typeOf), " | ");
  if (schema.allOf) return joined(schema.allOf.filter((part) => part.$ref ?? part.type).map(typeOf), " & ");
  const types = [schema.type ?? "any"].flat().map((type): Child => {
    if (type === "object") return objectType(schema);
    if (type === "string" && schema.format === "date-time") return "time";
    if (type !== "array") return type;
    const items = schema.items ?? {};
    return (items.enum ?? items.anyOf ?? items.oneOf) ? ["(", typeOf(items), ")[]"] : [typeOf(items), "[]"];
  });
  return joined(types, " | ");
}

export function PropertiesTable({
  label,
  heading = "Key",
  properties,
}: {
  label: string;
  heading?: string;
  properties: Property[];
}) {
  return (
    <Table label={label} head={[heading, "Type", "Notes"]}>
      {properties.map(({ name, schema, required }) => {
        const notes: Schema = Object.assign({}, ...(schema.allOf ?? []), schema);
        const hasDefault = notes.default !== undefined && JSON.stringify(notes.default) !== "{}";
        return (
          <tr>
            <th scope="row" class="mono">
              {name}
              {!required && <span class="quiet">?</span>}
            </th>
            <td class="mono quiet type">
              {schema.properties ? [schema.type].flat().join(" | ") : typeOf(schema)} {boundsOf(schema)}
            </td>
            <td class="prose">
              <Prose text={notes.description} />{" "}
              {hasDefault && <Prose text={`Default \`${JSON.stringify(notes.default)}\`.`} />}
            </td>
          </tr>
        );
      })}
    </Table>
  );
}
