// What the npm scripts of a checkout run: it installs what is missing, then starts a tool or a `pawl` command.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { OFFLINE, root } from "./build.js";
import { installMissing } from "./install.js";

const [script, ...args] = process.argv.slice(2);
/** npm runs a script in the package's folder, but the user's paths are relative to where they typed. */
const typedIn = process.env.INIT_CWD ?? process.cwd();

/**
 * Runs a package's program, and ends this process too if it fails.
 * @param {string} name
 * @param {string[]} toolArgs
 * @param {{ cwd?: string, stdin?: "ignore" | "inherit" }} [options]
 */
async function run(name, toolArgs, { cwd = root, stdin = "inherit" } = {}) {
  const folder = join(root, "node_modules", name);
  const { bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const child = spawn(process.execPath, [join(folder, bin[name] ?? bin), ...toolArgs], {
    cwd,
    env: { ...OFFLINE, ...process.env },
    stdio: [stdin, "inherit", "inherit"],
  });
  // A terminal sends Ctrl-C to the child itself; this process only has to outlast it.
  process.on("SIGINT", () => {});
  process.on("SIGTERM", () => child.kill("SIGTERM"));
  const [code, signal] = await once(child, "exit");
  if (code !== 0) process.exit(code ?? 128 + constants.signals[/** @type {NodeJS.Signals} */ (signal)]);
}

/** Our parent, and npm behind it if that is npm's shell. */
function ancestry() {
  try {
    const [, name, grandparent] = /\((.*)\) . (\d+)/.exec(readFileSync(`/proc/${process.ppid}/stat`, "utf8")) ?? [];
    if (name?.endsWith("sh")) return `${process.ppid} ${grandparent}`;
  } catch {
    // Only Linux has /proc.
  }
  return String(process.ppid);
}

/** A signal sent to npm alone stops at its shell. Without this, the command would run on unseen. */
function stopWithNpm() {
  const atStart = ancestry();
  const watch = setInterval(() => {
    if (ancestry() === atStart) return;
    clearInterval(watch);
    process.kill(process.pid, "SIGTERM");
  }, 200).unref();
}

/** `wrangler dev` must find the database where it was migrated. */
function persistFlags() {
  const at = args.findIndex((arg) => arg.split("=")[0] === "--persist-to");
  return at < 0 ? [] : args.slice(at, at + (args[at]?.includes("=") ? 1 : 2));
}

stopWithNpm();
await installMissing();

if (script === "test") {
  await run("vitest", ["run", ...args]);
} else if (script === "eval" || script === "bench") {
  const main = join(root, script === "eval" ? "bench/eval/main.ts" : "bench/main.ts");
  await run("tsx", ["--tsconfig", join(root, "tsconfig.json"), main, ...args], { cwd: typedIn });
} else if (script === "dev") {
  const config = ["--config", join(root, "wrangler.toml")];
  // With no terminal to ask on, wrangler applies the migrations without a question.
  const migrate = ["d1", "migrations", "apply", "DB", "--local", ...config, ...persistFlags()];
  await run("wrangler", migrate, { cwd: typedIn, stdin: "ignore" });
  await run("wrangler", ["dev", ...config, ...args], { cwd: typedIn });
} else {
  process.chdir(typedIn);
  await import("./pawl.js");
}
