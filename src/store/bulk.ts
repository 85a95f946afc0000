import { getTableColumns, type SQL, sql } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";

// D1 binds 100 parameters to a statement, so rows travel as one JSON value that `json_each` takes apart.

/** In UTF-16 units, of which each takes at most three bytes of D1's 2 MB a value. */
const PART_LENGTH = 600_000;

/** Splits `values` into JSON arrays that each fit a bound parameter. */
export function jsonParts(values: readonly unknown[]): string[] {
  const parts: string[] = [];
  let part: string[] = [];
  let length = 0;
  for (const value of values) {
    const text = JSON.stringify(value);
    if (length + text.length > PART_LENGTH && part.length > 0) {
      parts.push(`[${part.join()}]`);
      part = [];
      length = 0;
    }
    part.push(text);
    length += text.length + 1;
  }
  if (part.length > 0) parts.push(`[${part.join()}]`);
  return parts;
}

export const each = (values: readonly unknown[]): SQL => sql`(SELECT value FROM json_each(${JSON.stringify(values)}))`;

type Fields<T extends SQLiteTable> = Partial<T["$inferSelect"]>;

/** The columns are those that the first row has. */
function encode<T extends SQLiteTable>(table: T, rows: readonly Fields<T>[]) {
  const columns = Object.entries(getTableColumns(table)).filter(([key]) => key in (rows[0] ?? {}));
  const tuples = rows.map((row: Record<string, unknown>) =>
    columns.map(([key, column]) => (row[key] == null ? null : column.mapToDriverValue(row[key]))),
  );
  const cells = columns.map(([, { name }], at) => ({ name, value: `v.value ->> ${at}` }));
  return { cells, parts: jsonParts(tuples) };
}

type InsertOptions = {
  onConflict?: "ignore" | "update";
  /** A negative `seq` stands for that many after this counter, as it is inside the batch. */
  seqAfter?: SQL;
};

export function insertRows<T extends SQLiteTable>(
  table: T,
  rows: readonly Fields<T>[],
  { onConflict, seqAfter }: InsertOptions = {},
): SQL[] {
  const { cells, parts } = encode(table, rows);
  const names = sql.raw(cells.map(({ name }) => `"${name}"`).join());
  const values = cells.map(({ name, value }) =>
    name === "seq" && seqAfter
      ? sql`iif(${sql.raw(value)} < 0, ${seqAfter} - (${sql.raw(value)}), ${sql.raw(value)})`
      : sql.raw(value),
  );
  const assignments = cells.map(({ name }) => `"${name}" = excluded."${name}"`).join();
  const conflict = { ignore: "ON CONFLICT DO NOTHING", update: `ON CONFLICT DO UPDATE SET ${assignments}` };
  const tail = sql.raw(onConflict ? conflict[onConflict] : "");
  return parts.map(
    (part) =>
      sql`INSERT INTO ${table} (${names}) SELECT ${sql.join(values, sql`,`)} FROM json_each(${part}) v WHERE true ${tail}`,
  );
}

export function updateRowsById<T extends SQLiteTable>(table: T, rows: readonly (Fields<T> & { id: number })[]): SQL[] {
  const { cells, parts } = encode(table, rows);
  const id = sql.raw(cells.find(({ name }) => name === "id")?.value ?? "");
  const assignments = cells.filter(({ name }) => name !== "id").map(({ name, value }) => `"${name}" = ${value}`);
  return parts.map(
    (part) =>
      sql`UPDATE ${table} SET ${sql.raw(assignments.join())} FROM json_each(${part}) v WHERE ${table}.id = ${id}`,
  );
}

/** The sum of two JSON objects of counters. */
export function addCounts(stored: SQL, more: SQL): SQL {
  return sql`(SELECT json_group_object(key, total) FROM (
    SELECT key, sum(value) AS total
    FROM (SELECT key, value FROM json_each(${stored}) UNION ALL SELECT key, value FROM json_each(${more}))
    GROUP BY key HAVING total <> 0))`;
}
