import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { root } from "./build.js";

/** Holds the id of the process that installs. Left behind, it means that node_modules is half written. */
const marker = join(root, "dist", "installing");

/** @param {...string} path */
function readJson(...path) {
  const file = join(root, ...path);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8") || "null") : null;
}

function isInstalled() {
  const { dependencies, devDependencies } = readJson("package.json");
  const locked = readJson("package-lock.json")?.packages ?? {};
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const version = readJson("node_modules", name, "package.json")?.version;
    return version && version === (locked[`node_modules/${name}`]?.version ?? version);
  });
}

function anotherIsInstalling() {
  const pid = readJson("dist", "installing");
  try {
    return Boolean(pid) && pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Brings a checkout's node_modules in line with its lock file, and costs a few milliseconds if it is. */
export async function installMissing() {
  while (anotherIsInstalling()) await sleep(200);
  const interrupted = existsSync(marker);
  if (!interrupted && isInstalled()) return;

  console.error("Installing Pawl's packages. This happens once.");
  mkdirSync(join(root, "dist"), { recursive: true });
  writeFileSync(marker, String(process.pid));
  // No dependency needs its install script: their programs come as optional packages.
  const flags = "--include=dev --include=optional --ignore-scripts --no-audit --no-fund --loglevel=error";
  const { status } = spawnSync(`npm ${interrupted ? "ci" : "install --no-save"} ${flags}`, {
    cwd: root,
    shell: true,
    stdio: ["ignore", 2, 2],
  });
  if (status !== 0) {
    console.error("The packages could not be installed. Check your connection to the npm registry, and try again.");
    process.exit(3);
  }
  rmSync(marker, { force: true });
}
