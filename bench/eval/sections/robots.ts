import { readFileSync } from "node:fs";
import { join } from "node:path";
import { forbiddenBy, parseRobots } from "../../../src/politeness/robots";
import type { Section } from "../main";

type Case = {
  id: string;
  robots: string;
  robots_base64?: boolean;
  agent: string;
  url: string;
  allowed: boolean;
  standard_or_google_specific: string;
};

/** These contradict RFC 9309, which Pawl follows. */
const AGAINST_THE_RFC = new Set([
  "stress/327748#0.5",
  "stress/369883#0.5",
  "stress/369883#0.9",
  "stress/860237#0.9",
  "correctness/non-ascii-paths#1.1",
  "correctness/non-ascii-paths#2.1",
  "correctness/non-ascii-paths#3.0",
]);

const robots: Section = async (corpora, { misses }) => {
  const lines = readFileSync(join(corpora, "robots/cases.jsonl"), "utf8").trim().split("\n");
  const cases = lines.map((line): Case => JSON.parse(line)).filter((c) => c.standard_or_google_specific === "standard");
  const wrong = cases.filter(({ robots, robots_base64, agent, url, allowed }) => {
    const rules = parseRobots(Buffer.from(robots, robots_base64 ? "base64" : "utf8"), [agent]);
    return (forbiddenBy(rules, new URL(url)) === null) !== allowed;
  });
  const unexcused = wrong.filter(({ id }) => !AGAINST_THE_RFC.has(id));
  console.log(
    `robots: ${cases.length - wrong.length} of ${cases.length} standard cases right; of the rest, ` +
      `${wrong.length - unexcused.length} contradict RFC 9309 and ${unexcused.length} are wrong (target 0)`,
  );
  if (misses)
    for (const { id, agent, url, allowed } of wrong) console.log(`  ${id} ${agent} ${url} allowed=${allowed}`);
  return unexcused.length === 0;
};

export default robots;
