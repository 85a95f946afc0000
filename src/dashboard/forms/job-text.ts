import { parseExtractor } from "./extractor-text";
import { linesOf, numberAt, type Typed, wrongAt } from "./typed";

export const NEW_JOB: Typed = { "extract.preset": "page", "follow.maxDepth": "10", "limits.maxPages": "1000" };

/** People leave the scheme out, as they do in a browser. */
export function withScheme(text = ""): string {
  const url = text.trim();
  return url === "" || /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(url) ? url : `https://${url.replace(/^\/\//, "")}`;
}

/** An object less what is empty, or nothing if all of it is. */
function given(entries: Record<string, unknown>): object | undefined {
  const kept = Object.entries(entries).filter(([, value]) =>
    Array.isArray(value) ? value.length > 0 : value !== undefined,
  );
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

/** The job that the form describes, as short as a job file that someone wrote. The API judges whether it is valid. */
export function parseJob(typed: Typed): object {
  const urls = [...linesOf(typed.url), ...linesOf(typed.urls)].map(withScheme);
  const sitemaps = linesOf(typed.sitemaps).map(withScheme);
  if (urls.length + sitemaps.length === 0) throw wrongAt("url", "Give a URL to start from.");
  const maxDepth = numberAt(typed, "follow.maxDepth");
  const cron = typed.schedule?.trim();
  return {
    ...given({ name: typed.name?.trim() || undefined, urls, sitemaps }),
    scope: given({ include: linesOf(typed["scope.include"]), exclude: linesOf(typed["scope.exclude"]) }),
    follow: maxDepth === 0 ? undefined : { maxDepth },
    politeness: given({ requestsPerSecond: numberAt(typed, "politeness.requestsPerSecond") }),
    limits: given({ maxPages: numberAt(typed, "limits.maxPages") }),
    extract: parseExtractor(typed),
    schedule: cron ? { cron } : undefined,
  };
}
