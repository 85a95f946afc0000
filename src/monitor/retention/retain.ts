import type { Archive } from "../../archive/archive";
import type { Clock } from "../../contract/clock";
import type { Database } from "../../store/database";

export type RetentionDeps = { db: Database; archive: Archive; clock: Clock };

/** One bounded pass. True if more is due at once. */
export async function retain(_deps: RetentionDeps): Promise<boolean> {
  return false;
}
