import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { root } from "../boot/build";

/** The part of wrangler.toml that the launcher and `pawl deploy` read. */
export type WorkerConfig = {
  name: string;
  main: string;
  compatibility_date: string;
  compatibility_flags: string[];
  vars?: Record<string, string | number>;
  d1_databases: { binding: string; database_name: string; database_id?: string; migrations_dir: string }[];
  r2_buckets: { binding: string; bucket_name: string }[];
  queues: {
    producers: { binding: string; queue: string }[];
    consumers: { queue: string; max_batch_size: number; max_batch_timeout: number; max_retries: number }[];
  };
  durable_objects: { bindings: { name: string; class_name: string }[] };
};

export function readWorkerConfig(): WorkerConfig {
  return parse(readFileSync(join(root, "wrangler.toml"), "utf8")) as unknown as WorkerConfig;
}
