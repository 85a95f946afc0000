import type { PriceSeries } from "../price-history";
import { legible, utc } from "../words";

const DAY_MS = 86_400_000;

/** A step line: a price holds until the next one is seen. In percentages, so that the labels keep their size. */
export function PricePlot({ series: { field, variant, points }, until }: { series: PriceSeries; until: string }) {
  const prices = points.flatMap(({ price }) => price ?? []).sort((a, b) => Number(a) - Number(b));
  const [lowest = "", highest = ""] = [prices[0], prices.at(-1)];
  const range = Number(highest) - Number(lowest);
  const y = (price: string) =>
    `${range === 0 ? 50 : (92 - ((Number(price) - Number(lowest)) / range) * 84).toFixed(2)}%`;

  const times = points.map(({ at }) => Date.parse(at));
  const [start, end] = [Math.min(...times), Math.max(...times, Date.parse(until))];
  // The latest price gets a stub of line, even if it was seen this second.
  const x = (time?: number) =>
    time === undefined ? "100%" : `${(((time - start) / (end - start || 1)) * 94).toFixed(2)}%`;
  const tick = (time: number) => utc(new Date(time).toISOString()).slice(...(end - start > DAY_MS ? [0, 10] : [11]));

  const name = legible(variant === null ? field : `${field} of variant ${variant}`, 200);
  const spread = range === 0 ? `steady at ${lowest}` : `between ${lowest} and ${highest}`;
  return (
    <figure>
      <figcaption class="quiet">
        {name}: {spread}
      </figcaption>
      <div class="plot-frame">
        <svg
          class="plot"
          role="img"
          aria-label={`${name}: ${points.map(({ price }) => price ?? "none").join(", then ")}`}
        >
          {[...new Set([lowest, highest])].map((price) => (
            <>
              <line class="grid" x1="0" x2="100%" y1={y(price)} y2={y(price)} />
              <text x="-10" y={y(price)} dy="4" text-anchor="end">
                {price}
              </text>
            </>
          ))}
          {points.map(({ price }, at) => {
            if (price === null) return null;
            const [from, to, following] = [x(times[at]), x(times[at + 1]), points[at + 1]?.price];
            return (
              <>
                <line class="step" x1={from} x2={to} y1={y(price)} y2={y(price)} />
                {following && <line class="step" x1={to} x2={to} y1={y(price)} y2={y(following)} />}
              </>
            );
          })}
          {points.map(
            ({ at, price }) =>
              price !== null && (
                <circle cx={x(Date.parse(at))} cy={y(price)} r="4">
                  <title>{`${price} from ${utc(at)}`}</title>
                </circle>
              ),
          )}
          <text y="100%" dy="18">
            {tick(start)}
          </text>
          <text x="100%" y="100%" dy="18" text-anchor="end">
            {tick(end)}
          </text>
        </svg>
      </div>
    </figure>
  );
}
