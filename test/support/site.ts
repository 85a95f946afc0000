/**
 * The one misbehaving site that serves all tests, on Node and in workerd alike.
 *
 *   const site = await startSite({
 *     "/": "<h1>Home</h1>",                                  // a string is a 200 with that HTML
 *     "/p/*": "<h1>Product {tail}</h1>",                     // a prefix; {tail} is what the star matched
 *     "/old": { status: 301, headers: { location: "{origin}/p/1" } },
 *     "/flaky": [{ status: 503, times: 2 }, "<p>At last</p>"], // a sequence; its last reply repeats
 *     "/slow": { hold: "a", body: "<p>Released</p>" },       // waits for site.release("a")
 *   });
 *   await fetch(site.url("/p/7"));
 *   expect(await site.paths()).toEqual(["/p/7"]);
 *
 * A route's key is an exact path and query, or a prefix that ends in `*`. An exact key wins, then the longest prefix.
 * Anything else is a 404. So is /robots.txt, which only its exact key matches. A sequence counts for each URL on its
 * own, and starts again when its route is set again. `{tail}`, `{origin}` and `{n}` (which request for this URL it is,
 * from 1) are filled in, in `body` and in header values. `Reply` lists the ways to misbehave.
 *
 * Each site has a loopback address of its own, so it is a domain of its own. `startSite(routes, { sibling: site })`
 * gives a second origin (another port) on the same domain, with its own routes and log.
 */
import { inject } from "vitest";

export type Reply = {
  /** 200 unless given. */
  status?: number;
  /** `content-type` is HTML in UTF-8 unless given; null leaves a header out. */
  headers?: Record<string, string | string[] | null>;
  body?: string;
  /** The body as bytes, in place of `body`. */
  base64?: string;
  /** The body as JSON, with that content type, in place of `body`. */
  json?: unknown;
  /** Pads the body with spaces to this many bytes. */
  padTo?: number;
  /** `true` sends it with `Content-Encoding: gzip`; `"file"` sends a .gz file, without that header. */
  gzip?: boolean | "file";
  delayMs?: number;
  /** Waits until `site.release(name)`. After that, the name holds nothing back. */
  hold?: string;
  /**
   * `hang` never answers. `reset` drops the socket unanswered. `cut` closes it halfway through the promised length.
   * `stall` sends the body and never ends it. `drip` goes on with a few bytes every 50 ms, `endless` at full speed.
   */
  fault?: "hang" | "reset" | "cut" | "stall" | "drip" | "endless";
  /** Sent as `ETag` and `Last-Modified`. A request that presents the same value gets a 304. */
  etag?: string;
  lastModified?: string;
  /** A request whose `Cookie` header holds `has` gets `reply` instead. */
  ifCookie?: { has: string; reply: Reply | string };
  /** In a sequence: how many requests get this reply. 1 unless given. */
  times?: number;
};

export type Routes = Record<string, Reply | string | (Reply | string)[]>;

export type Hit = {
  method: string;
  /** Path and query. */
  path: string;
  headers: Record<string, string>;
  /** The request's body, as text. */
  body: string;
  /** Milliseconds since the epoch. `end` is null while the exchange is open. */
  start: number;
  end: number | null;
  /** Null if no answer was sent. */
  status: number | null;
  /** Requests open on the whole domain when this one arrived, itself included. */
  concurrency: number;
};

export type Site = {
  origin: string;
  domain: string;
  url(path: string): string;
  /** Adds routes, and replaces those with the same key. */
  set(routes: Routes): Promise<void>;
  /** Every request, in order of arrival. */
  log(): Promise<Hit[]>;
  /** The paths in the log, less /robots.txt. */
  paths(): Promise<string[]>;
  release(name: string): Promise<void>;
  /** From now, for `ms`, everything gets `reply` (a 503 unless given). Resolves to that window. `outage(0)` ends it. */
  outage(ms: number, reply?: Reply): Promise<{ start: number; end: number }>;
  /** Drops open sockets and refuses new ones. The log stays readable. */
  close(): Promise<void>;
};

declare module "vitest" {
  interface ProvidedContext {
    siteControl: string;
  }
}

async function control<T>(command: string, input: object): Promise<T> {
  const response = await fetch(`${inject("siteControl")}/${command}`, { method: "POST", body: JSON.stringify(input) });
  if (!response.ok) throw new Error(`The test site refused ${command}: ${await response.text()}`);
  return (await response.json()) as T;
}

export async function startSite(routes: Routes = {}, options: { sibling?: Site } = {}): Promise<Site> {
  const { id, origin } = await control<{ id: number; origin: string }>("start", {
    routes,
    address: options.sibling?.domain,
  });
  const log = () => control<Hit[]>("log", { id });
  return {
    origin,
    domain: new URL(origin).hostname,
    url: (path) => origin + path,
    set: (more) => control("set", { id, routes: more }),
    log,
    paths: async () => (await log()).map((hit) => hit.path).filter((path) => path !== "/robots.txt"),
    release: (name) => control("release", { id, name }),
    outage: (ms, reply = { status: 503 }) => control("outage", { id, ms, reply }),
    close: () => control("close", { id }),
  };
}
