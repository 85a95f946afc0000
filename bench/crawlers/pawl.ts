import { setTimeout as sleep } from "node:timers/promises";
import type { PawlClient, Run, SpecInput } from "../../src/client";
import { servePawl } from "../../test/support/pawl-process";
import { CONCURRENCY, type Crawler, type Found, type Task } from "./crawler";

export const JOB = "bench";
export const FIELDS = { name: "h1", price: ".price" };
const POLL_MS = 100;

export function specOf({ urls, hosts, pages }: Task): SpecInput {
  return {
    name: JOB,
    urls,
    politeness: { requestsPerSecond: 1000, concurrency: Math.ceil(CONCURRENCY / hosts) },
    ...(pages === "real" ? { extract: { preset: "product" } } : { follow: {}, extract: { fields: FIELDS } }),
  };
}

/** Polls a run until it ends, or until `watch` has seen enough. */
export async function follow(
  client: PawlClient,
  number: number,
  watch?: (run: Run, answerMs: number) => Promise<boolean> | boolean,
): Promise<Run> {
  for (;;) {
    const askedAt = performance.now();
    // A busy workerd may close a kept-alive connection just as it is used. The wait counts both tries.
    const run = await client.run(JOB, number).catch(() => client.run(JOB, number));
    if ((await watch?.(run, performance.now() - askedAt)) || run.state !== "running") return run;
    await sleep(POLL_MS);
  }
}

/** `pawl serve`, as users run it, on a new data folder. */
export const pawl = (name: string, env: Record<string, string> = {}): Crawler => ({
  name,
  async start(task) {
    const server = await servePawl({ env });
    const { client } = server;
    return {
      pid: server.pid,
      finished: client.createJob(specOf(task)).then(() => follow(client, 1)),
      async found() {
        const found: Found[] = [];
        for await (const { url, data } of client.results(JOB)) found.push({ url, name: data.name, price: data.price });
        return found;
      },
      stop: () => server.kill(),
    };
  },
});
