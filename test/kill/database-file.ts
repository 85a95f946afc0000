import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { tempFolder } from "../support/pawl-process";

export type DatabaseFile = { all(query: string): Record<string, unknown>[]; exec(statements: string): void };

/** Opens a database that no process holds, for as long as `use` takes. */
export function withDatabase<T>(file: string, use: (db: DatabaseFile) => T): T {
  const db = new Database(file);
  try {
    return use({ all: (query) => db.prepare(query).all(), exec: (statements) => db.exec(statements) });
  } finally {
    db.close();
  }
}

/** The same on a copy: opening the file itself would recover its write-ahead log, which is the restart's job. */
export function withCopyOf<T>(file: string, use: (db: DatabaseFile) => T): T {
  const copy = join(tempFolder(), "copy.sqlite");
  copyFileSync(file, copy);
  if (existsSync(`${file}-wal`)) copyFileSync(`${file}-wal`, `${copy}-wal`);
  return withDatabase(copy, use);
}
