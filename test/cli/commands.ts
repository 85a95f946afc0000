import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runPawl, tempFolder } from "../support/pawl-process";

/** A user in a folder of their own. */
export function userIn(cwd = tempFolder(), env = {}) {
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  return {
    cwd,
    read,
    pawl: (...args) => runPawl(args, { cwd, env }),
    results: (name = "results.jsonl") =>
      read(name)
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}

export const linksTo = (paths) => paths.map((path) => `<a href="${path}">${path}</a>`).join(" ");

export const numbered = (count) => Array.from({ length: count }, (_, at) => `/p/${at}`);

export const productPage = (name, price) =>
  `<title>${name}</title><h1>${name}</h1><p>A lamp with a steel frame and a cloth cord.</p><b class="price">${price}</b>`;
