import { createScheduledController, runInDurableObject } from "cloudflare:test";
import { env, exports } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import worker from "../../src/index";
import { BRISK, startPipeline } from "../support/pipeline";
import { startSite } from "../support/site";
import { until } from "../support/until";

const HOUR_MS = 3_600_000;
const PRODUCTS = { "/p/*": "<h1>Product {tail}</h1>" };
const extract = { fields: { name: "h1" } };
const range = (count) => Array.from({ length: count }, (_, at) => at);
const numbered = (site, count) => range(count).map((at) => site.url(`/p/${at}`));

/** For jobs whose messages are never delivered, so that nothing is requested. */
const unvisited = (job, domains, pages) =>
  range(domains).flatMap((domain) => range(pages).map((page) => `http://j${job}d${domain}.test/${page}`));

/** Ticks until the Dispatcher wants to wait. */
async function tickOut(pawl, now) {
  for (let ticks = 0; (await pawl.tick()) === now; ticks++) expect(ticks, "ticks without a rest").toBeLessThan(100);
}

/** Stops the clock, so that no lease expires and a tick's answer is exact. */
function freeze(pawl, time = Date.now()) {
  pawl.overrides = { clock: { ...pawl.runtime().clock, now: () => time } };
  return time;
}

const countBy = async (pawl, column) =>
  (await pawl.sql(`SELECT count(*) AS count FROM leases GROUP BY ${column}`)).map(({ count }) => count);

/** Ends the oldest leases, as a consumer does that hands its pages back. */
async function free(pawl, now, count = 1) {
  await pawl.sql("DELETE FROM leases WHERE id IN (SELECT id FROM leases ORDER BY id LIMIT ?)", count);
  await tickOut(pawl, now);
}

describe("leasing", () => {
  const wide = { politeness: { concurrency: 64 }, extract };

  it("keeps at most four leases on a domain, however many jobs crawl it, and no page in two", async () => {
    const pawl = await startPipeline();
    const now = freeze(pawl);
    for (const job of range(3)) await pawl.put({ name: `job-${job}`, urls: unvisited(0, 1, 300), ...wide });
    await tickOut(pawl, now);
    await tickOut(pawl, now);
    expect(await countBy(pawl, "domain")).toEqual([4]);
    expect(pawl.messages).toHaveLength(4);
    expect(await pawl.sql("SELECT value FROM leases, json_each(work) GROUP BY value HAVING count(*) > 1")).toEqual([]);
  });

  it("keeps at most 250 leases in flight, and gives freed consumers to the domains that have had none", async () => {
    const pawl = await startPipeline();
    const now = freeze(pawl);
    await pawl.put({ name: "wide", urls: unvisited(0, 200, 12), ...wide });
    for (const _ of range(8)) await tickOut(pawl, now);
    expect(await countBy(pawl, "parked")).toEqual([250]);
    for (const _ of range(4)) await free(pawl, now, 25);
    expect(await countBy(pawl, "parked")).toEqual([250]);
    expect(await pawl.sql("SELECT domain FROM domains")).toHaveLength(200);
  });

  it.each([6, 25])("lets each of %i jobs on one domain have its turn", async (jobs) => {
    const pawl = await startPipeline();
    const now = freeze(pawl);
    for (const job of range(jobs)) await pawl.put({ name: `job-${job}`, urls: unvisited(0, 1, 20), ...wide });
    await tickOut(pawl, now);
    const served = new Set();
    for (const _ of range(jobs + 4)) {
      for (const lease of await pawl.sql("SELECT job_id FROM leases")) served.add(lease.job_id);
      await free(pawl, now);
    }
    expect(served.size).toBe(jobs);
  });

  it.each([1, 10])("gives freed consumers to a newcomer when %i earlier jobs hold them all", async (jobs) => {
    const pawl = await startPipeline();
    const now = freeze(pawl);
    for (const job of range(jobs))
      await pawl.put({ name: `job-${job}`, urls: unvisited(job, 100 / jobs, 16), ...wide });
    for (const _ of range(4)) await tickOut(pawl, now);
    expect(await countBy(pawl, "parked")).toEqual([250]);
    await pawl.put({ name: "late", urls: unvisited(99, 10, 16), ...wide });
    for (const _ of range(8)) await free(pawl, now);
    expect((await countBy(pawl, "job_id"))[jobs]).toBe(8);
  });

  it("shares the consumers among more jobs than one tick looks at", async () => {
    const pawl = await startPipeline();
    const now = freeze(pawl);
    for (const job of range(25)) await pawl.put({ name: `job-${job}`, urls: unvisited(job, 15, 8), ...wide });
    await tickOut(pawl, now);
    expect(await countBy(pawl, "job_id")).toEqual(Array(25).fill(10));
  });
});

it.each([10, 11, 21])("finishes %i jobs that are active at once, and then sleeps", async (jobs) => {
  const site = await startSite(PRODUCTS);
  const pawl = await startPipeline();
  for (const job of range(jobs)) await pawl.put({ name: `job-${job}`, urls: [site.url(`/p/${job}`)], extract });
  await pawl.drive();
  const states = (await pawl.list("/v1/jobs?limit=10")).map(({ run }) => `${run.state} ${run.counts.saved}`);
  expect(states).toEqual(Array(jobs).fill("succeeded 1"));
  expect(await site.paths()).toHaveLength(jobs);
  expect(await pawl.tick()).toBeNull();
});

it("lets no slow domain hold up another, of the same job or of another", async () => {
  const slow = await startSite({ "/p/*": { hold: "slow", body: "<h1>Slow</h1>" } });
  const [quick, other] = [await startSite(PRODUCTS), await startSite(PRODUCTS)];
  const pawl = await startPipeline();
  const limits = { timeoutSeconds: 300 };
  await pawl.put({ name: "both", urls: [...numbered(slow, 120), ...numbered(quick, 120)], extract, limits });
  await pawl.put({ name: "other", urls: numbered(other, 60), extract });
  const run = (name) => pawl.get(`/v1/jobs/${name}/runs/1`);
  await pawl.drive(async () => (await run("both")).counts.saved === 120 && (await run("other")).state === "succeeded");
  expect((await slow.log()).filter((hit) => hit.path !== "/robots.txt" && hit.end !== null)).toEqual([]);

  await slow.release("slow");
  await pawl.drive();
  expect(await run("both")).toMatchObject({ state: "succeeded", counts: { saved: 240 } });
});

describe("a schedule", () => {
  const kinds = async (pawl) => (await pawl.list("/v1/jobs/daily/runs")).map((run) => run.kind);
  const travel = (pawl, time) => (pawl.offsetMs = Date.parse(time) - Date.now());

  async function daily(start, schedule, routes = PRODUCTS) {
    const site = await startSite(routes);
    const pawl = await startPipeline();
    travel(pawl, start);
    await pawl.put({ name: "daily", urls: numbered(site, 1), extract, schedule, limits: { timeoutSeconds: 300 } });
    return { site, pawl };
  }

  it("wakes the Dispatcher at the hour of its time zone, also when the clocks change", async () => {
    const { pawl } = await daily("2031-03-07T20:00:00Z", { cron: "0 6 * * *", timezone: "America/New_York" });
    await pawl.drive();
    for (const [day, due] of ["2031-03-08T11:00:00Z", "2031-03-09T10:00:00Z", "2031-03-10T10:00:00Z"].entries()) {
      expect(await pawl.tick()).toBe(Date.parse(due));
      pawl.offsetMs = Date.parse(due) - Date.now() - HOUR_MS / 4;
      pawl.loop.review();
      await pawl.tick();
      expect(await kinds(pawl)).toHaveLength(day + 1);
      travel(pawl, due);
      await pawl.drive();
      expect(await kinds(pawl)).toEqual(["crawl", ...Array(day + 1).fill("refresh")]);
    }
  });

  it("catches up once after a week of downtime", async () => {
    const { site, pawl } = await daily("2031-01-01T12:00:00Z", { cron: "0 6 * * *" });
    await pawl.drive();
    travel(pawl, "2031-01-08T12:00:00Z");
    await pawl.drive();
    pawl.loop.review();
    expect(await pawl.tick()).toBe(Date.parse("2031-01-09T06:00:00Z"));
    expect(await kinds(pawl)).toEqual(["crawl", "refresh"]);
    expect(await site.paths()).toHaveLength(2);
  });

  it("never overlaps an active run, and starts one refresh after it for all the times that it missed", async () => {
    const { pawl } = await daily("2031-01-01T12:00:00Z", { cron: "0 6 * * *" });
    await pawl.post("/v1/jobs/daily/pause");
    travel(pawl, "2031-01-04T12:00:00Z");
    expect(await pawl.tick()).toBeNull();
    expect(await kinds(pawl)).toEqual(["crawl"]);
    await pawl.post("/v1/jobs/daily/resume");
    await pawl.drive();
    const [crawl, ...refreshes] = await pawl.list("/v1/jobs/daily/runs");
    expect(refreshes).toMatchObject([{ kind: "refresh", state: "succeeded" }]);
    expect(Date.parse(refreshes[0].startedAt)).toBeGreaterThanOrEqual(Date.parse(crawl.finishedAt));
    pawl.offsetMs += HOUR_MS;
    expect(await pawl.tick()).toBe(Date.parse("2031-01-05T06:00:00Z"));
  });

  it("starts the refreshes of more jobs than one tick looks at", async () => {
    const site = await startSite(PRODUCTS);
    const pawl = await startPipeline();
    travel(pawl, "2031-01-01T12:00:00Z");
    const spec = { urls: numbered(site, 1), extract, schedule: { cron: "0 6 * * *" } };
    for (const job of range(12)) await pawl.put({ name: `job-${job}`, ...spec }, "?start=false");
    await pawl.tick();
    travel(pawl, "2031-01-02T06:00:00Z");
    await pawl.drive();
    expect(await pawl.sql("SELECT DISTINCT number, kind, state FROM runs")).toEqual([
      { number: 1, kind: "refresh", state: "succeeded" },
    ]);
    expect(await site.paths()).toHaveLength(12);
  });
});

// Last, since from here on the real object watches the same tables.
describe("the Dispatcher object", () => {
  const stub = () => env.DISPATCHER.getByName("dispatcher");
  const alarm = () => runInDurableObject(stub(), (_, state) => state.storage.getAlarm());
  const call = async (method, path, body?) =>
    (await exports.default.fetch(`http://localhost/v1/jobs${path}`, { method, body: JSON.stringify(body) })).json();
  const finished = (name, number) => until(async () => (await call("GET", `/${name}/runs/${number}`)).finishedAt);
  const cron = () => worker.scheduled(createScheduledController(), env);

  it("sets no alarm once it is idle, and wakes for the next run", async () => {
    const site = await startSite(PRODUCTS);
    await startPipeline();
    await call("PUT", "/once", { urls: numbered(site, 3), extract, ...BRISK });
    await finished("once", 1);
    // An alarm that is running reads as none, so it is the object that must be at rest.
    await until(() =>
      runInDurableObject(stub(), async (self, state) => !self.ticking && !(await state.storage.getAlarm())),
    );
    await call("POST", "/once/runs", { kind: "refresh" });
    await finished("once", 2);
  });

  it("starts a due refresh once, though scheduled() is called twice", async () => {
    const site = await startSite(PRODUCTS);
    const pawl = await startPipeline();
    await call("PUT", "/yearly", { urls: numbered(site, 3), extract, ...BRISK, schedule: { cron: "0 0 29 2 *" } });
    await finished("yearly", 1);
    await pawl.sql("UPDATE jobs SET next_refresh_at = ?", Date.now() - 1000);
    await Promise.all([cron(), cron()]);
    await finished("yearly", 2);
    await cron();
    const [{ due }] = await pawl.sql("SELECT next_refresh_at AS due FROM jobs");
    await until(async () => (await alarm()) === due);
    expect((await call("GET", "/yearly/runs")).items.map((run) => run.kind)).toEqual(["crawl", "refresh"]);
    expect(await site.paths()).toHaveLength(6);
  });
});
