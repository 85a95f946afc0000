import { afterEach, expect, it } from "vitest";
import { cleanUp, servePawl } from "../support/pawl-process";
import { startSite } from "../support/site";
import { until } from "../support/until";
import { withCopyOf, withDatabase } from "./database-file";
import { collect, finishedRun, killAndInspect, refetched, savedAtLeast } from "./kills";

afterEach(cleanUp);

const extract = { fields: { name: "h1" } };
const politeness = { requestsPerSecond: 1000, concurrency: 16 };
const range = (count) => Array.from({ length: count }, (_, at) => at);

it("resumes 5,000 URLs within 5 s of a restart, and fetches no stored page again", async ({ annotate }) => {
  // The late pages are held back, so that the kill cannot come late however slow this test's polling is.
  const site = await startSite({ "/p/*": "<h1>{tail}</h1>", "/late/*": { hold: "late", body: "<h1>{tail}</h1>" } });
  const urls = range(5000).map((at) => site.url(at < 3400 ? `/p/${at}` : `/late/${at}`));
  const pawl = await servePawl();
  await pawl.client.createJob({ name: "big", urls, extract, politeness });
  await savedAtLeast(pawl, "big", 3000);
  const wreck = await killAndInspect(pawl, site, "After the kill");
  expect(wreck.stored.size).toBeGreaterThanOrEqual(3000);
  expect(wreck.stored.size).toBeLessThanOrEqual(3400);
  await site.release("late");

  const restartedAt = Date.now();
  await pawl.restart();
  const upAt = Date.now();
  // Only the site is asked: a request to Pawl might be what wakes it.
  const first = await until(async () => (await site.log()).find((hit) => hit.start > restartedAt), { intervalMs: 250 });
  expect(first.start - upAt).toBeLessThan(5000);

  expect(await finishedRun(pawl, "big", 1)).toMatchObject({ state: "succeeded", counts: { saved: 5000 } });
  const results = await collect(pawl.client.results("big", { limit: 1000 }));
  expect(results).toHaveLength(5000);
  expect(new Set(results.map((result) => result.key)).size).toBe(5000);
  const paths = await site.paths();
  expect(new Set(paths).size).toBe(5000);
  expect(refetched(paths, [wreck])).toEqual([]);
  expect(paths.length - 5000).toBeLessThanOrEqual(150);
  await annotate(
    `Killed at ${wreck.stored.size}; resumed after ${first.start - upAt} ms; ${paths.length - 5000} requested twice`,
  );
});

it("saves all 2,000 linked pages through two kills, with never more than 100 in the frontier", async () => {
  // A tree of 20 shelves, in which each product has one way to it: a link that is dropped is a page that is lost.
  const links = (paths) => paths.map((path) => `<a href="${path}">more</a>`).join("");
  const shelves = range(20).map((shelf) => {
    const products = range(1979).filter((at) => at % 20 === shelf);
    return [`/shelf/${shelf}`, `<h1>Shelf</h1>${links(products.map((at) => `/p/${at}`))}`];
  });
  const site = await startSite({
    "/": `<h1>Home</h1>${links(shelves.map(([path]) => path))}`,
    ...Object.fromEntries(shelves),
    "/p/*": "<h1>{tail}</h1>",
  });
  const pawl = await servePawl();
  await pawl.kill();
  // Polling could miss a peak. Triggers see every page that joins the frontier; a leased page is `pending` too.
  const note =
    "BEGIN UPDATE peak SET size = max(size, (SELECT count(*) FROM pages WHERE job_id = new.job_id AND state = 'pending')); END";
  withDatabase(pawl.databaseFile, (db) =>
    db.exec(`CREATE TABLE peak (size INTEGER); INSERT INTO peak VALUES (0);
      CREATE TRIGGER peak_on_insert AFTER INSERT ON pages ${note};
      CREATE TRIGGER peak_on_update AFTER UPDATE ON pages WHEN new.state = 'pending' ${note};`),
  );
  await pawl.restart();
  await pawl.client.createJob({
    ...{ name: "tree", urls: [site.url("/")], follow: {}, extract, limits: { maxPending: 100 } },
    politeness: { ...politeness, requestsPerSecond: 250 },
  });

  const wrecks = [];
  for (const saved of [200, 800]) {
    await savedAtLeast(pawl, "tree", saved);
    wrecks.push(await killAndInspect(pawl, site, `After the kill at ${saved}`));
    const waiting = withCopyOf(pawl.databaseFile, (db) => db.all("SELECT id FROM sources WHERE kind = 'links'"));
    expect(waiting, "discovered links wait at the kill").not.toEqual([]);
    await pawl.restart();
  }

  expect(await finishedRun(pawl, "tree", 1)).toMatchObject({ state: "succeeded", counts: { saved: 2000 } });
  expect(await pawl.client.verify("tree")).toMatchObject({ ok: true, violations: [] });
  const paths = await site.paths();
  expect(new Set(paths).size).toBe(2000);
  expect(refetched(paths, wrecks)).toEqual([]);
  await pawl.kill();
  expect(withCopyOf(pawl.databaseFile, (db) => db.all("SELECT size FROM peak"))).toEqual([{ size: 100 }]);
});

it("keeps a breaker with a 60 s cooldown open through a kill and restart", async () => {
  const site = await startSite({ "/p/*": { status: 503 }, "/good/*": "<h1>{tail}</h1>" });
  const other = await startSite({ "/p/*": "<h1>{tail}</h1>" });
  const pawl = await servePawl();
  const urls = range(300).map((at) => site.url(at < 5 ? `/good/${at}` : `/p/${at}`));
  const breaker = { cooldownSeconds: 60 };
  await pawl.client.createJob({
    name: "down",
    urls,
    extract,
    politeness: { ...politeness, concurrency: 2, breaker },
  });
  const status = async () => (await collect(pawl.client.domains())).find(({ domain }) => domain === site.domain);
  const { openUntil } = await until(async () => {
    const now = await status();
    return now?.breaker === "open" && now;
  });
  const { requests } = await killAndInspect(pawl, site, "After the kill");
  await pawl.restart();

  // By the time that a later job has run to its end, the first has had its chance to send requests.
  await pawl.client.createJob({
    name: "up",
    urls: range(50).map((at) => other.url(`/p/${at}`)),
    extract,
    politeness,
  });
  expect(await finishedRun(pawl, "up", 1)).toMatchObject({ state: "succeeded" });
  await until(async () => (await pawl.client.run("down", 1)).counts.leased === 0);
  expect(await status()).toMatchObject({ breaker: "open", openUntil });
  expect(await site.paths()).toHaveLength(requests);
  expect(await pawl.client.run("down", 1)).toMatchObject({ state: "running", counts: { failed: 0 } });
});
