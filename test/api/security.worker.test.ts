import { env } from "cloudflare:workers";
import { gunzipSync } from "node:zlib";
import { afterEach, describe, expect, it, vi } from "vitest";
import { serve } from "../../src/api/serve";
import { createDashboard } from "../../src/dashboard/dashboard";
import { startPipeline } from "../support/pipeline";
import { startSite } from "../support/site";

const SECRET = "s3cret-value";
const HOOK_SECRET = `whsec_${btoa("a secret that is long enough to sign")}`;
const MASK = "********";
const request = { headers: { "X-Api-Key": SECRET } };
const DEPLOYED = { PAWL_LOCAL: undefined, PAWL_TOKEN: undefined };
const LOCAL = { PAWL_LOCAL: "1", PAWL_TOKEN: undefined };

const ask = (variables, url, init = {}) => serve(new Request(url, init), { ...env, ...variables }, createDashboard);
const statusOf = async (...args) => (await ask(...args)).status;
const bearing = (token) => ({ headers: { authorization: `Bearer ${token}` } });

afterEach(() => vi.restoreAllMocks());

describe("the guard", () => {
  const PATHS = ["/", "/v1/jobs", "/v1/domains", "/openapi.json", "/v1/nothing", "/health/", "/health/../v1/jobs"];

  it("refuses all but /health when deployed with no token", async () => {
    for (const variables of [DEPLOYED, { ...DEPLOYED, PAWL_TOKEN: "" }]) {
      for (const path of PATHS)
        expect(await statusOf(variables, `http://localhost${path}`, bearing("")), path).toBe(401);
      expect(await statusOf(variables, "https://pawl.example/health")).toBe(200);
    }
  });

  it.each([
    ["deployed", DEPLOYED],
    ["local", LOCAL],
  ])("asks for the token that is set, when %s", async (_, mode) => {
    const variables = { ...mode, PAWL_TOKEN: "right" };
    for (const path of PATHS) {
      for (const init of [{}, bearing("wrong"), bearing("righ")]) {
        expect(await statusOf(variables, `http://localhost${path}`, init), path).toBe(401);
      }
    }
    expect(await statusOf(variables, "http://localhost/v1/jobs", bearing("right"))).toBe(200);
    const browser = { headers: { authorization: `Basic ${btoa("me:right")}` } };
    expect(await statusOf(variables, "http://localhost/", browser)).toBe(200);
  });

  it("hides the launcher's routes when deployed", async () => {
    const init = { method: "POST", ...bearing("right") };
    expect(await statusOf({ ...DEPLOYED, PAWL_TOKEN: "right" }, "https://pawl.example/v1/local/drain", init)).toBe(404);
  });

  it("refuses a foreign Host or Origin in local mode", async () => {
    for (const host of ["localhost:8787", "127.0.0.1:8787", "[::1]:8787"]) {
      expect(await statusOf(LOCAL, `http://${host}/v1/jobs`, { headers: { origin: `http://${host}` } })).toBe(200);
    }
    for (const host of ["other.example", "localhost.other.example", "127.0.0.1.other.example"]) {
      expect(await statusOf(LOCAL, `http://${host}/v1/jobs`)).toBe(403);
    }
    for (const origin of ["https://other.example", "http://localhost:3000", "null"]) {
      for (const method of ["GET", "POST"]) {
        expect(await statusOf(LOCAL, "http://localhost:8787/v1/jobs", { method, headers: { origin } })).toBe(403);
      }
    }
  });
});

describe("a deployed Pawl", () => {
  it("requests no private address: as a page, a hop, a sitemap, a trial or a webhook", async () => {
    const pawl = await startPipeline(DEPLOYED);
    const hosts = new Set();
    pawl.overrides.fetch = async (input) => {
      const { host, pathname } = new URL(input);
      hosts.add(host);
      if (pathname === "/robots.txt") return new Response("", { status: 404 });
      return new Response(null, { status: 302, headers: { location: "http://10.0.0.1/" } });
    };
    const inside = ["127.0.0.1", "localhost", "[::1]", "2130706433/x", "192.168.0.1", "169.254.0.1"];
    const urls = [...inside, "public.example/"].map((rest) => `http://${rest}`);
    const run = await pawl.crawl({ name: "shop", urls, sitemaps: ["http://10.0.0.2/s.xml"] });
    expect(run).toMatchObject({ reasons: { private_address: 7 }, sitemapErrors: [{ reason: "private_address" }] });
    expect((await pawl.request("POST", "/v1/extract", { url: urls[0] })).status).toBe(422);
    const hooked = { urls, webhook: { url: "http://10.0.0.1/hook" } };
    expect((await pawl.request("PUT", "/v1/jobs/hooked", hooked)).status).toBe(400);
    expect([...hosts]).toEqual(["public.example"]);
  });
});

describe("a job's secrets", () => {
  it("read back masked, and a PUT of the mask keeps them", async () => {
    const site = await startSite({ "/": "<h1>Home</h1>", "/hook": { status: 204 } });
    const pawl = await startPipeline();
    const webhook = { url: site.url("/hook"), secret: HOOK_SECRET, events: ["alert"] };
    const { spec } = await pawl.put({ name: "shop", urls: [site.url("/")], request, webhook }, "?start=false");
    expect(spec).toMatchObject({ request: { headers: { "X-Api-Key": MASK } }, webhook: { secret: MASK } });
    await pawl.put({ ...spec, follow: {} });
    await pawl.run("shop", { kind: "retry" });
    expect((await site.log()).at(-1).headers["x-api-key"]).toBe(SECRET);
    expect((await pawl.sql("SELECT rules FROM jobs"))[0].rules).toContain(HOOK_SECRET);
    for (const path of ["/v1/jobs", "/v1/jobs/shop", "/", "/jobs/shop"]) {
      const shown = await (await ask(LOCAL, `http://localhost${path}`)).text();
      for (const secret of [SECRET, HOOK_SECRET]) expect(shown).not.toContain(secret);
    }
  });

  it("reach no other origin, nor the archive, nor the log", async () => {
    const logged = ["info", "warn", "error"].map((level) => vi.spyOn(console, level));
    const site = await startSite();
    const sibling = await startSite({ "/*": "<h1>Sibling</h1>" }, { sibling: site });
    const far = await startSite({ "/*": '<a href="/more">More</a>', "/child.xml": `${site.url("/mapped")}\n` });
    const to = (location) => ({ status: 302, headers: { location } });
    await site.set({
      "/": '<a href="/linked">Linked</a>',
      "/linked": { status: 500 },
      "/mapped": "<h1>Mapped</h1>",
      "/port": to(sibling.url("/")),
      "/away": to(far.url("/")),
      "/index.xml": `<sitemapindex><sitemap><loc>${far.url("/child.xml")}</loc></sitemap></sitemapindex>`,
    });
    const pawl = await startPipeline();
    const urls = [...["/", "/port", "/away"].map(site.url), site.url("/").replace("//", `//me:${SECRET}@`)];
    await pawl.crawl({ name: "shop", urls, sitemaps: [site.url("/index.xml")], follow: {}, request });
    // An archive made by a browser holds pages of third parties.
    await pawl.post("/v1/jobs/shop/imports", { pages: [{ url: far.url("/embedded"), html: "<h1>Embedded</h1>" }] });
    await pawl.drive();
    await pawl.run("shop", { kind: "refresh" });

    expect(await site.paths()).toEqual(expect.arrayContaining(["/linked", "/mapped"]));
    for (const hit of await site.log()) expect(hit.headers["x-api-key"], hit.path).toBe(SECRET);
    expect(await far.paths()).toEqual(expect.arrayContaining(["/", "/more", "/child.xml", "/embedded"]));
    expect(await sibling.paths()).toContain("/");
    expect(JSON.stringify([await far.log(), await sibling.log()])).not.toContain(SECRET);

    const { objects } = await env.ARCHIVE.list();
    let archived = "";
    for (const { key } of objects) archived += gunzipSync(await (await env.ARCHIVE.get(key)).arrayBuffer());
    const said = JSON.stringify(logged.map((spy) => spy.mock.calls));
    expect([archived.includes("<h1>Mapped</h1>"), said.includes("flushed")]).toEqual([true, true]);
    const shown = JSON.stringify([await pawl.get("/v1/jobs/shop"), await pawl.list("/v1/jobs/shop/pages")]);
    expect([archived, said, shown].map((text) => text.includes(SECRET))).toEqual([false, false, false]);
  });
});

it("a stored copy is never served as a page of ours", async () => {
  const body = "<h1>Home</h1><script>alert(1)</script>";
  const site = await startSite({ "/": body });
  await (await startPipeline()).crawl({ name: "shop", urls: [site.url("/")] });
  const response = await ask(LOCAL, `http://localhost/v1/jobs/shop/raw?url=${site.url("/")}`);
  expect(await response.text()).toBe(body);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-type": "text/plain; charset=utf-8",
    "x-content-type-options": "nosniff",
    "content-security-policy": expect.stringContaining("sandbox"),
  });
});
