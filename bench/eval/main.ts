import { existsSync, readdirSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";

/** A file in sections/ exports this as its default: it prints its scores and says whether they meet their targets. */
export type Section = (corpora: string, options: { misses: boolean }) => Promise<boolean>;

const { values, positionals } = parseArgs({ options: { misses: { type: "boolean" } }, allowPositionals: true });
const [folder, ...chosen] = positionals;
const sections = readdirSync(new URL("sections", import.meta.url)).map((file) => file.replace(/\.ts$/, ""));

if (!folder || !existsSync(folder) || chosen.some((name) => !sections.includes(name))) {
  console.error(`Usage: npm run eval -- CORPORA_FOLDER [--misses] [${sections.join(" | ")}]...`);
  process.exit(2);
}

const missed: string[] = [];
for (const name of chosen.length > 0 ? chosen : sections) {
  const section: Section = (await import(`./sections/${name}.ts`)).default;
  if (!(await section(resolve(folder), { misses: values.misses ?? false }))) missed.push(name);
}
console.log(missed.length === 0 ? "Every target is met." : `Targets missed: ${missed.join(", ")}`);
process.exitCode = missed.length === 0 ? 0 : 1;
