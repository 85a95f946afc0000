export type Query = Record<string, string | number | boolean | null | undefined>;

/** Leaves out what has no value. */
export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null && value !== "");
  const text = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)])).toString();
  return text ? `${path}?${text}` : path;
}

export const jobPath = (name: string, rest = "", query: Query = {}): string =>
  withQuery(`/jobs/${encodeURIComponent(name)}${rest}`, query);

export const pagePath = (job: string, url: string): string => jobPath(job, "/page", { url });

export const resultPath = (job: string, key: string): string => jobPath(job, "/result", { key });

export const runPath = (job: string, run: number, query?: Query): string => jobPath(job, `/runs/${run}`, query);

/** A crawled URL as a link's target: null unless it is http(s). */
export function webAddress(url: string): string | null {
  return /^https?:\/\//i.test(url) ? url : null;
}
