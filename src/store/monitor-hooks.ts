import { type SQL, sql } from "drizzle-orm";
import type { JobRow } from "./schema";

export const announceRun = (_job: JobRow, _run: number, _now: number): SQL[] => [];
/** Runs after `jobs.change_seq` has moved past the `count` changes of this batch. */
export const announceChanges = (_job: JobRow, _count: number, _now: number): SQL[] => [];
export const addFills = (_jobId: number, _run: number, _fills: Map<string, Record<string, number>>): SQL[] => [];
export const openAlertsOf = (_jobId: number): SQL => sql`0`;
