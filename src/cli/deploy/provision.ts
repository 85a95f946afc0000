import { Failure } from "../errors";
import type { WorkerConfig } from "../local/worker-config";
import { say } from "../output/terminal";
import type { Wrangler } from "./wrangler";

/** wrangler may print a notice before its JSON. */
const listIn = <T>(stdout: string | null): T[] => (stdout ? JSON.parse(stdout.slice(stdout.search(/^\[/m))) : []);

async function ensure(what: string, exists: boolean, create: () => Promise<unknown>): Promise<void> {
  if (!exists) await create();
  say(`${what}: ${exists ? "exists" : "created"}.`);
}

async function ensureDatabase(wrangler: Wrangler, name: string): Promise<string> {
  const find = async () =>
    listIn<{ name: string; uuid: string }>(await wrangler(["d1", "list", "--json"])).find((each) => each.name === name);
  const known = await find();
  await ensure(`D1 database ${name}`, Boolean(known), () => wrangler(["d1", "create", name]));
  const database = known ?? (await find());
  if (!database)
    throw new Failure(`The database ${name} was created, but is not listed yet. Deploy again in a moment.`);
  return database.uuid;
}

export const queueNames = ({ queues }: WorkerConfig): string[] => [
  ...new Set(queues.producers.map(({ queue }) => queue)),
];

/** Creates what the account lacks. Gives the config with each database's id, without which wrangler cannot migrate. */
export async function provision(wrangler: Wrangler, config: WorkerConfig): Promise<WorkerConfig> {
  const databases = [];
  for (const database of config.d1_databases) {
    const database_id = database.database_id ?? (await ensureDatabase(wrangler, database.database_name));
    databases.push({ ...database, database_id });
  }
  for (const { bucket_name: name } of config.r2_buckets) {
    const info = await wrangler(["r2", "bucket", "info", name, "--json"], { absent: /\[code: 10006\]/ });
    await ensure(`R2 bucket ${name}`, info !== null, () => wrangler(["r2", "bucket", "create", name]));
  }
  for (const name of queueNames(config)) {
    const info = await wrangler(["queues", "info", name], { absent: /Queue ".*" does not exist/ });
    await ensure(`Queue ${name}`, info !== null, () => wrangler(["queues", "create", name]));
  }
  return { ...config, d1_databases: databases };
}

/** Any failure but "no such Worker" throws, so that a token in use is never replaced by mistake. */
export async function hasToken(wrangler: Wrangler): Promise<boolean> {
  const secrets = await wrangler(["secret", "list", "--format", "json"], { absent: /Worker ".*" not found/ });
  return listIn<{ name: string }>(secrets).some(({ name }) => name === "PAWL_TOKEN");
}
