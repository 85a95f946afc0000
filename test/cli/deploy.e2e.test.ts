import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { cleanUp, ROOT, runPawl, tempFolder } from "../support/pawl-process";
import { startFakeCloudflare } from "./fake-cloudflare";

const cloudflare = await startFakeCloudflare();
afterAll(async () => {
  cloudflare.close();
  await cleanUp();
});

/** With a home of its own, so that no login of the developer's is found. */
function deploy(args, env = { CLOUDFLARE_API_TOKEN: "test", CLOUDFLARE_ACCOUNT_ID: "account" }) {
  const home = tempFolder();
  const noLogin = { HOME: home, XDG_CONFIG_HOME: home, CLOUDFLARE_API_TOKEN: "", CLOUDFLARE_API_KEY: "" };
  return runPawl(["deploy", ...args], { env: { ...noLogin, CLOUDFLARE_API_BASE_URL: cloudflare.url, ...env } });
}

it("rehearses with no account, and creates nothing", async () => {
  const { code, stderr } = await deploy(["--dry-run", "--name", "staging"], {});
  expect(stderr).toContain("Total Upload");
  expect(stderr).toContain("env.ARCHIVE (staging-archive)");
  expect(code).toBe(0);
  expect(cloudflare.account).toMatchObject({ databases: [], buckets: [], queues: [], uploads: [] });
});

it("says how to log in", async () => {
  const { code, stderr } = await deploy([], {});
  expect(stderr).toContain("wrangler login");
  expect(code).toBe(2);
});

it("provisions once, migrates before it uploads, and keeps its token, also after a failed attempt", async () => {
  const { account } = cloudflare;
  account.forbidden = /r2\/buckets/;
  const refused = await deploy([]);
  expect(refused.stderr).toContain("This account may not do that.");
  expect(refused.code).toBe(3);
  expect(account.uploads).toEqual([]);

  account.forbidden = null;
  const first = await deploy(["--json"]);
  expect(first.code, first.stderr).toBe(0);
  const { url, token } = JSON.parse(first.stdout);
  expect(url).toBe("https://pawl.example.workers.dev");
  expect(token).toMatch(/^[\w-]{43}$/);

  const second = await deploy([]);
  expect(second.code, second.stderr).toBe(0);
  expect(account.secrets).toEqual({ PAWL_TOKEN: token });
  expect([account.databases, account.buckets, account.queues].map((made) => made.length)).toEqual([1, 1, 1]);
  expect(account.crons[0]).toEqual([{ cron: "* * * * *" }]);

  const migrations = readdirSync(join(ROOT, "migrations")).filter((name) => name.endsWith(".sql"));
  expect(account.uploads.map(({ migrated }) => migrated)).toEqual([migrations, migrations]);
  const { bindings } = account.uploads[0];
  expect(bindings).toContainEqual({ type: "d1", name: "DB", id: account.databases[0].uuid });
  expect(bindings.map(({ name }) => name)).not.toContain("PAWL_LOCAL");
});
