import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { busiestWindow } from "../../test/support/busiest-window";
import { servePawl } from "../../test/support/pawl-process";
import { printTable } from "../table";
import { section } from "./section";

const ANSWER_MS = 80;
const OUTAGE_MS = 10_000;

/** A site that notes when each request came. It answers 503 for `downMs` from its twentieth on. */
async function watchedSite(address: string, downMs = 0) {
  const seen = { times: [] as number[], open: 0, peak: 0 };
  const server = createServer((_request, response) => {
    seen.times.push(Date.now());
    seen.peak = Math.max(seen.peak, ++seen.open);
    const down = Date.now() < (seen.times[19] ?? Number.NEGATIVE_INFINITY) + downMs;
    setTimeout(() => {
      seen.open--;
      response.writeHead(down ? 503 : 200, { "content-type": "text/html" }).end("<h1>Lamp</h1>");
    }, ANSWER_MS);
  });
  await once(server.listen(0, address).unref(), "listening");
  const origin = `http://${address}:${(server.address() as AddressInfo).port}`;
  const urls = (count: number, folder = "p") => Array.from({ length: count }, (_, at) => `${origin}/${folder}/${at}`);
  return { seen, urls };
}

const meanRate = (times: number[]) => ((times.length - 1) * 1000) / ((times.at(-1) ?? 0) - (times[0] ?? 0));

/** What sites see: two jobs that share one, and another that goes down meanwhile. */
export const polite = section({}, async () => {
  const shared = await watchedSite("127.0.0.2");
  const failing = await watchedSite("127.0.0.3", OUTAGE_MS);
  const { client } = await servePawl();
  const politeness = { requestsPerSecond: 10, concurrency: 2 };
  const jobs = [
    { name: "first", urls: shared.urls(150, "a"), politeness },
    { name: "second", urls: shared.urls(150, "b"), politeness },
    { name: "down", urls: failing.urls(300), politeness: { requestsPerSecond: 20, breaker: { cooldownSeconds: 2 } } },
  ];
  for (const job of jobs) await client.createJob(job);
  const runs = await Promise.all(jobs.map(({ name }) => client.waitForRun(name, 1)));

  const downAt = failing.seen.times[19] ?? 0;
  const inOutage = (time: number) => time >= downAt && time < downAt + OUTAGE_MS;
  printTable(
    "Two jobs on one site at 10 requests a second and 2 at once, while another site is down for 10 s",
    ["Measure", "Value"],
    [
      ["Shared site: busiest second", busiestWindow(shared.seen.times)],
      ["Shared site: mean a second", meanRate(shared.seen.times)],
      ["Shared site: mean a second while the other is down", meanRate(shared.seen.times.filter(inOutage))],
      ["Shared site: most at once", shared.seen.peak],
      ["Failing site: requests while down", failing.seen.times.filter(inOutage).length],
      ["Failing site: pages saved, of 300", runs[2]?.counts.saved ?? 0],
    ],
  );
  return runs.every((run) => run.state === "succeeded");
});
