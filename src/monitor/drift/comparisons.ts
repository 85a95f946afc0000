import type { Tally } from "../../contract/fills";
import type { Share, Track } from "../../store/monitor-schema";
import { fallZ } from "./significance";
import { sampleOf } from "./track";

/** The least fall that is worth an alert, a hair under so that rounding cannot hide exactly ten points. */
export const MATERIAL_FALL = 0.1 - 1e-6;
const Z_AT_CLOSE = 3.5;
/** A run in progress is looked at many times, and each look is a chance to be wrong. */
const Z_MID_RUN = 4;
/** A handful of pages, as in a retry, says nothing of a larger site. */
export const MIN_PART = 10;

export type Comparison = { baseline: number; observed: number; significant: boolean };

export const isFall = ({ baseline, observed, significant }: Comparison): boolean =>
  significant && baseline - observed >= MATERIAL_FALL;

/** Each page against its own previous result: the only fair comparison while a run is part way through a site. */
export function againstThemselves(tally: Tally): Comparison {
  const items = tally.items - tally.newItems;
  if (items <= 0) return { baseline: 0, observed: 0, significant: false };
  const filled = tally.filled - tally.newFilled;
  const significant = tally.lost > Z_MID_RUN * Math.sqrt(tally.variance);
  return { baseline: (filled + tally.lost) / items, observed: filled / items, significant };
}

/** The run's sample against what was to be expected of it: a known page's previous result, a new one's baseline. */
export function againstBaseline(tally: Tally, track: Track | undefined): Comparison {
  const sample = sampleOf(tally);
  const filledBefore = tally.filled - tally.newFilled + tally.lost;
  const expectedNew = track ? (track.goal ?? track.usual[0]) * tally.newItems : tally.newFilled;
  const baseline = (filledBefore + expectedNew) / tally.items;
  const bySign = againstThemselves(tally).significant;
  if (!track) return { baseline, observed: sample[0], significant: bySign };
  const enough = tally.items >= Math.min(MIN_PART, track.held[1]);
  return { baseline, observed: sample[0], significant: bySign || (enough && fallZ(track.usual, sample) > Z_AT_CLOSE) };
}

/** All that is held against the baseline's high: it finds a slow drip, and a fall in a run that was cancelled. */
export function againstPeak(held: Share, track: Track | undefined): Comparison {
  const peak = track?.peak ?? held;
  return { baseline: peak[0], observed: held[0], significant: fallZ(peak, held) > Z_AT_CLOSE };
}
