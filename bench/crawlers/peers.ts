import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { tempFolder } from "../../test/support/pawl-process";
import { CONCURRENCY, type Crawler, type Found } from "./crawler";

const beside = (file: string) => fileURLToPath(new URL(file, import.meta.url));

/** A peer reads task.json in its folder, prints a line when all is stored, and ends when its input closes. */
function peer(name: string, [program = "", ...args]: string[], read: (folder: string) => string[]): Crawler {
  return {
    name,
    async start({ urls, pages }) {
      const cwd = tempFolder();
      const task = { urls, follow: pages === "generated", concurrency: CONCURRENCY };
      writeFileSync(join(cwd, "task.json"), JSON.stringify(task));
      const env = { ...process.env, PYTHONDONTWRITEBYTECODE: "1" };
      const child = spawn(program, args, { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
      const exited = once(child, "exit");
      const finished = new Promise((resolve, reject) => {
        child.stdout.on("data", (text) =>
          String(text).includes("all stored") ? resolve(null) : process.stderr.write(text),
        );
        exited.then(() => reject(new Error(`${name} ended before it had finished.`)), reject);
      });
      return {
        pid: child.pid as number,
        finished,
        found: async () => read(cwd).map((json) => JSON.parse(json) as Found),
        stop() {
          child.stdin.end();
          return exited;
        },
      };
    },
  };
}

/** Installs Crawlee into the user's cache the first time. Gives the reason if it cannot be had. */
export function crawlee(): Crawler | string {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "pawl", "bench-crawlee");
  const manifest = join(folder, "node_modules/@crawlee/cheerio/package.json");
  if (!existsSync(manifest)) {
    console.error(`Installing Crawlee into ${folder}`);
    mkdirSync(folder, { recursive: true });
    const args = ["install", "--prefix", folder, "--no-audit", "--no-fund", "@crawlee/cheerio@3"];
    if (spawnSync("npm", args, { cwd: folder, stdio: ["ignore", 2, 2] }).status !== 0)
      return "npm could not install it.";
  }
  const { version } = JSON.parse(readFileSync(manifest, "utf8"));
  return peer(`Crawlee ${version}`, [process.execPath, beside("crawlee-crawl.js"), folder], (cwd) => {
    const dataset = join(cwd, "storage/datasets/default");
    const items = readdirSync(dataset).filter((file) => /^\d+\.json$/.test(file));
    return items.map((file) => readFileSync(join(dataset, file), "utf8"));
  });
}

/** Gives the reason if Scrapy cannot be had. */
export function scrapy(program: string): Crawler | string {
  const version = spawnSync(program, ["version"], { encoding: "utf8" });
  if (version.status !== 0) return `"${program}" does not run. Put it on PATH, or pass --scrapy PROGRAM.`;
  return peer(version.stdout.trim(), [program, "runspider", "--loglevel=ERROR", beside("scrapy_spider.py")], (cwd) =>
    readFileSync(join(cwd, "items.jsonl"), "utf8").split("\n").filter(Boolean),
  );
}
