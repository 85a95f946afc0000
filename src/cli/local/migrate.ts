import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Miniflare } from "miniflare";

type Database = {
  prepare(sql: string): { all(): Promise<{ results: { name: string }[] }>; run(): Promise<unknown> };
};

/** wrangler's own table, so that it and the launcher agree on what has been applied. */
const LEDGER = `CREATE TABLE IF NOT EXISTS d1_migrations (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL)`;

/**
 * Brings a local database up to date. It uses a runtime of its own, so that no request or alarm of the Worker
 * meets an old schema; a note beside the database spares later starts that runtime.
 */
export async function migrate(persistRoot: string, databaseId: string, folder: string): Promise<void> {
  const names = readdirSync(folder)
    .filter((name) => name.endsWith(".sql"))
    .sort();
  const note = join(persistRoot, "d1", "migrated.txt");
  if (existsSync(note) && readFileSync(note, "utf8") === names.join("\n")) return;

  const miniflare = new Miniflare({
    modules: true,
    script: "export default {}",
    cf: false,
    d1Databases: { DB: databaseId },
    defaultPersistRoot: persistRoot,
  });
  try {
    const database = (await miniflare.getD1Database("DB")) as Database;
    const { results } = await database.prepare(`${LEDGER}; SELECT name FROM d1_migrations`).all();
    const applied = results.map(({ name }) => name);
    const unknown = applied.find((name) => !names.includes(name));
    if (unknown) throw new Error(`a newer Pawl wrote this data folder (${unknown}). Upgrade, or pass another --data.`);
    for (const name of names.filter((each) => !applied.includes(each))) {
      // One call is one transaction: a kill leaves a migration either applied and recorded, or neither.
      const record = `INSERT INTO d1_migrations (name) VALUES ('${name.replaceAll("'", "''")}')`;
      await database.prepare(`${readFileSync(join(folder, name), "utf8")}\n${record}`).run();
    }
  } finally {
    await miniflare.dispose();
  }
  writeFileSync(note, names.join("\n"));
}
