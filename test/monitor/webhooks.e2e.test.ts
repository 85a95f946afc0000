import { Webhook } from "standardwebhooks";
import { afterEach, expect, it } from "vitest";
import { cleanUp, servePawl } from "../support/pawl-process";
import { startSite } from "../support/site";
import { until } from "../support/until";
import { PAGES, routesOf, startShop, upTo } from "./drift/shop";

afterEach(cleanUp);

const secret = `whsec_${btoa("a secret of at least 24 bytes")}`;

it("loses no delivery to a kill, and signs each so that standardwebhooks accepts it", async () => {
  const { site, spec } = await startShop(40);
  const receiver = await startSite({ "/hook": { status: 503 } });
  const pawl = await servePawl();
  const api = async (path, method = "GET", body = undefined) => {
    const response = await fetch(`${pawl.url}/v1/jobs/shop${path}`, { method, body: JSON.stringify(body) });
    expect(response.ok).toBe(true);
    return response.json();
  };
  const finished = (run) => until(async () => (await api(`/runs/${run}`)).finishedAt);
  const politeness = { requestsPerSecond: 1000, concurrency: 8 };
  await api("", "PUT", { ...spec, politeness, webhook: { url: receiver.url("/hook"), secret } });
  await finished(1);
  await until(async () => (await api("/deliveries")).items[0]?.status === 503);
  await site.set(routesOf(upTo(20), PAGES.script));
  await api("/runs", "POST", { kind: "refresh" });
  await finished(2);

  // The kill finds one message in mid-request, and the others waiting out their backoff.
  await receiver.set({ "/hook": [{ fault: "hang" }, { status: 503 }] });
  await until(async () => (await receiver.log()).some(({ status, end }) => status === null && end === null));
  await pawl.kill();
  await receiver.set({ "/hook": { status: 204 } });
  await pawl.restart();
  await until(async () => (await api("/deliveries?state=pending")).items.length === 0, {
    timeoutMs: 200_000,
    intervalMs: 250,
  });

  const hits = await receiver.log();
  const verify = ({ body, headers }) => [headers["webhook-id"], new Webhook(secret).verify(body, headers)];
  const received = new Map(hits.filter(({ status }) => status === 204).map(verify));
  expect(new Map(hits.map(verify))).toEqual(received);
  expect((await api("/deliveries")).items.map(({ id }) => id).sort()).toEqual([...received.keys()].sort());

  const dataOf = (type) => [...received.values()].filter((message) => message.type === type).map(({ data }) => data);
  const [first, second] = dataOf("run.finished").sort((a, b) => a.run.number - b.run.number);
  expect([first.run.number, second]).toEqual([1, { job: "shop", run: await api("/runs/2") }]);
  expect(dataOf("alert.raised")).toMatchObject([{ alert: { kind: "fill_drop", field: "price" } }]);
  const changes = dataOf("change.recorded").flatMap((data) => data.changes);
  expect(changes).toHaveLength(20);
  expect(changes.sort((a, b) => a.seq - b.seq)).toEqual((await api("/changes")).items);
});
