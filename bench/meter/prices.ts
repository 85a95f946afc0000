import { type Counts, countsOf } from "./counts";
import type { Span } from "./server";

export type PerPage = Counts & { cpuMs: number };

export const perPage = ({ counts, cpuSeconds }: Span, pages: number): PerPage => ({
  ...countsOf((name) => counts[name] / pages),
  cpuMs: (cpuSeconds * 1000) / pages,
});

/** List prices of the Workers Paid plan, in dollars a million. A message is a write, a read and a delete. */
export const PRICES: [name: keyof PerPage, label: string, dollars: number][] = [
  ["rowsWritten", "D1 rows written", 1],
  ["rowsRead", "D1 rows read", 0.001],
  ["r2Puts", "R2 puts and lists", 4.5],
  ["r2Reads", "R2 reads", 0.36],
  ["messages", "Queue messages", 3 * 0.4],
  ["objectCalls", "Object calls and alarms", 0.15],
  ["objectSeconds", "Object-seconds", 1.6],
  ["objectWrites", "Object rows written", 1],
  ["invocations", "Invocations", 0.3],
  ["cpuMs", "CPU ms", 0.02],
];

export const dollarsPerMillion = (page: PerPage): number =>
  PRICES.reduce((sum, [name, , dollars]) => sum + page[name] * dollars, 0);

export const DOLLARS_PER_GB_MONTH = { d1: 0.75, r2: 0.015 };
