// Builds all that a release ships in dist/. It must not be a `prepare`, `prepack` or `build` script: with one of those,
// `npm install --global` from a git URL fails inside npm. A package that lacks dist/ builds its bundles at first use.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BUNDLES, built, root } from "./build.js";
import { installMissing } from "./install.js";

await installMissing();
for (const name of Object.keys(BUNDLES)) await built(/** @type {keyof typeof BUNDLES} */ (name));

const types = join(root, "dist/types");
rmSync(types, { recursive: true, force: true });
const tsc = join(root, "node_modules/typescript/bin/tsc");
execFileSync(process.execPath, [tsc, "-p", join(root, "src/client/tsconfig.build.json")], { stdio: ["ignore", 2, 2] });

// Our imports have no extension, which a user's `"module": "nodenext"` would refuse.
for (const name of readdirSync(types, { recursive: true, encoding: "utf8" }).filter((each) => each.endsWith(".d.ts"))) {
  const file = join(types, name);
  writeFileSync(file, readFileSync(file, "utf8").replace(/(from |import\()"(\.[^"]*)"/g, '$1"$2.js"'));
}
