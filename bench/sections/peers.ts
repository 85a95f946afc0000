import { join, relative, resolve } from "node:path";
import { built, root } from "../../src/cli/boot/build";
import type { Crawler } from "../crawlers/crawler";
import { pawl } from "../crawlers/pawl";
import { crawlee, scrapy } from "../crawlers/peers";
import { type Lap, race } from "../crawlers/race";
import { realPageFiles } from "../site/real-pages";
import type { SitePlan } from "../site/site";
import { figure, printTable } from "../table";
import { section } from "./section";

const defaults = {
  hosts: 8,
  pages: 250,
  rounds: 1,
  latency: 200,
  sites: "plain,latency,real",
  crawlers: "pawl,pool,crawlee,scrapy",
  corpora: relative(".", join(root, "../shared/corpora")),
  scrapy: "scrapy",
};

function pick<T>(names: string, choices: Record<string, () => T | string>): T[] {
  return names.split(",").flatMap((name) => {
    const choose = choices[name];
    if (!choose) throw new Error(`"${name}" is not one of ${Object.keys(choices).join(", ")}.`);
    const chosen = choose();
    if (typeof chosen !== "string") return [chosen];
    console.log(`Skipping ${name}: ${chosen}`);
    return [];
  });
}

async function compare(title: string, plan: SitePlan, crawlers: Crawler[], rounds: number): Promise<boolean> {
  const laps = crawlers.map((): Lap[] => []);
  // In turns, so that a slow spell of the machine falls on all alike.
  for (let round = 0; round < rounds; round++) {
    for (const [at, crawler] of crawlers.entries()) laps[at]?.push(await race(crawler, plan));
  }
  const total = plan.hosts * plan.pages;
  const medians = laps.map((own) => own.toSorted((a, b) => a.seconds - b.seconds)[own.length >> 1] as Lap);
  const peerSeconds = Math.min(
    ...medians.filter((_, at) => !crawlers[at]?.name.startsWith("Pawl")).map((lap) => lap.seconds),
  );
  const verdict = Array.isArray(plan.kind) ? "not compared" : "right";
  printTable(
    `${title}: ${plan.hosts} hosts of ${plan.pages} pages, ${figure((medians[0]?.bytes ?? 0) / (medians[0]?.requests ?? 0) / 1000)} KB each`,
    [
      "Crawler",
      "Pages/s",
      "× faster peer",
      "CPU ms/page",
      "Start-up s",
      "Pages/s with start-up",
      "MB",
      "Requests",
      "Most at once",
      "Results",
      "Data",
    ],
    medians.map((lap, at) => [
      crawlers[at]?.name ?? "",
      total / lap.seconds,
      peerSeconds / lap.seconds,
      (lap.cpuSeconds * 1000) / total,
      lap.startSeconds,
      total / (lap.seconds + lap.startSeconds),
      lap.memoryMb,
      lap.requests,
      lap.peakOpen,
      lap.results,
      laps[at]?.every((each) => each.sound) ? verdict : "WRONG",
    ]),
  );
  return laps.flat().every((lap) => lap.sound);
}

export const peers = section(defaults, async ({ hosts, pages, rounds, latency, corpora, ...flags }) => {
  const files = realPageFiles(corpora);
  const sites = pick<[string, SitePlan]>(flags.sites, {
    plain: () => ["No latency", { hosts, pages, kind: "full" }],
    latency: () => [`${latency} ms of latency`, { hosts, pages, kind: "full", latencyMs: latency }],
    real: () =>
      files.length === 0
        ? `${corpora} has no product pages. Pass --corpora FOLDER.`
        : [
            "Real pages (Pawl: the product preset; peers: two CSS fields)",
            { hosts, pages: Math.min(pages, files.length), kind: files },
          ],
  });
  const crawlers = pick<Crawler>(flags.crawlers, {
    pawl: () => pawl("Pawl"),
    pool: () => pawl("Pawl, 4 parsers", { PAWL_PARSERS: "4" }),
    crawlee,
    scrapy: () => scrapy(flags.scrapy.includes("/") ? resolve(flags.scrapy) : flags.scrapy),
  });
  // An installed Pawl comes with these built.
  for (const bundle of ["cli", "runtime", "worker"] as const) await built(bundle);
  let sound = true;
  for (const [title, plan] of sites) sound = (await compare(title, plan, crawlers, rounds)) && sound;
  return sound;
});
