export const CONCURRENCY = 32;

export type Task = {
  urls: string[];
  hosts: number;
  /** Generated pages have links to follow. Real pages are listed, and their links lead to real shops. */
  pages: "generated" | "real";
};

export type Found = { url: string; name: unknown; price: unknown };

export type Crawl = {
  pid: number;
  /** Resolves once everything is stored. The process lives on until `stop`, so that its CPU time can be read. */
  finished: Promise<unknown>;
  found(): Promise<Found[]>;
  stop(): Promise<unknown>;
};

export type Crawler = { name: string; start(task: Task): Promise<Crawl> };
