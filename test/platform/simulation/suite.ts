import { afterAll, beforeAll, expect, it } from "vitest";
import { simulate } from "./simulate";
import { CALL_FAULTS, OTHER_FAULTS } from "./world";

const SEEDS_PER_TEST = 100;
export const PATIENT = { timeout: 600_000 };

/** Nearly all of the log is about the faults that were injected. */
export function silenceLog() {
  const { info, warn, error } = console;
  beforeAll(() => void Object.assign(console, { info() {}, warn() {}, error() {} }));
  afterAll(() => void Object.assign(console, { info, warn, error }));
}

/** The seeds are spread over two files, since files run side by side. */
export function testSeeds(from, to) {
  const firstSeeds = Array.from({ length: (to - from + 1) / SEEDS_PER_TEST }, (_, at) => from + at * SEEDS_PER_TEST);
  it.each(firstSeeds)(
    `${SEEDS_PER_TEST} seeds from %i on keep every promise, with faults at every await`,
    PATIENT,
    async (first) => {
      const broken = [];
      const struck = new Set();
      let mostConsumers = 0;
      for (let seed = first; seed < first + SEEDS_PER_TEST; seed++) {
        const outcome = await simulate(seed);
        broken.push(...outcome.violations.map((violation) => `Seed ${seed}: ${violation}`));
        for (const [fault, times] of Object.entries(outcome.faults)) if (times > 0) struck.add(fault);
        mostConsumers = Math.max(mostConsumers, outcome.mostConsumers);
      }
      expect(broken).toEqual([]);
      expect(struck).toEqual(new Set([...CALL_FAULTS, ...OTHER_FAULTS, "pause", "resume", "cancel"]));
      expect(mostConsumers).toBeGreaterThanOrEqual(4);
    },
  );
}
