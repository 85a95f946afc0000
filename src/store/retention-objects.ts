import { type SQL, sql } from "drizzle-orm";
import { each } from "./bulk";
import type { Database } from "./database";
import { leasesOfJob } from "./leases";
import { purgeMonitorRows } from "./monitor-hooks";

/** The rows of objects that nothing refers to any more. Without its row an object is an orphan. */
export async function findUnusedObjects(db: Database, jobId: number, after: string, limit: number) {
  const rows = await db.all<{ name: string; refs: number }>(
    sql`SELECT name, refs FROM objects WHERE job_id = ${jobId} AND name > ${after} ORDER BY name LIMIT ${limit}`,
  );
  const names = rows.filter((row) => row.refs === 0).map((row) => row.name);
  const drop = sql`DELETE FROM objects WHERE job_id = ${jobId} AND name IN ${each(names)} AND refs = 0`;
  return { writes: names.length > 0 ? [drop] : [], next: rows[limit - 1]?.name ?? null };
}

/** `leaseId` is 0 for an import's staging object. */
export type Listed = { name: string; leaseId: number };

/**
 * Those whose lease is gone and that no row names. One statement sees both at once, and a lease's id is never used
 * again, so no commit can name them later.
 */
export async function findOrphans(db: Database, jobId: number, listed: Listed[]): Promise<string[]> {
  const rows = await db.all<{ name: string }>(
    sql`SELECT o.value ->> 'name' AS name FROM json_each(${JSON.stringify(listed)}) o
      WHERE NOT EXISTS (SELECT 1 FROM leases WHERE id = o.value ->> 'leaseId')
        AND NOT (o.value ->> 'leaseId' = 0 AND EXISTS (SELECT 1 FROM leases WHERE ${leasesOfJob(jobId)} AND kind = 'import'))
        AND NOT EXISTS (SELECT 1 FROM objects WHERE job_id = ${jobId} AND name = o.value ->> 'name')`,
  );
  return rows.map((row) => row.name);
}

/** Each table of a job's rows, with the columns of its key. */
const KEYS = {
  attempts: "page_id, run",
  results: "job_id, key",
  pages: "id",
  changes: "job_id, seq",
  differences: "job_id, run, key, field",
  answers: "job_id, hash",
  objects: "job_id, name",
  sitemaps: "id",
  sources: "id",
  start_urls: "job_id, part",
  domains: "domain, job_id",
  runs: "job_id, number",
};

/** Frees up to `limit` rows of each table. Each statement returns a row for each that it deleted. */
export function purgeRows(jobId: number, limit: number): SQL[] {
  return [
    ...Object.entries(KEYS).map(
      ([table, key]) => sql`DELETE FROM ${sql.raw(table)} WHERE (${sql.raw(key)}) IN (
        SELECT ${sql.raw(key)} FROM ${sql.raw(table)} WHERE job_id = ${jobId} LIMIT ${limit}) RETURNING 1`,
    ),
    ...purgeMonitorRows(jobId, limit),
  ];
}

export const dropDeletedJob = (jobId: number): SQL => sql`DELETE FROM jobs WHERE id = ${jobId} AND name IS NULL`;
