import type { Job, Run } from "../contract/shapes";
import { EXIT } from "./errors";
import { interrupted } from "./interrupt";
import type { Destination } from "./output/destination";
import { saveResults } from "./output/results";
import { describeAlert, describeInventory, describeRest, describeRun, openAlerts } from "./output/summary";
import { printJson, say } from "./output/terminal";
import type { Session } from "./session";

export const exitCodeOf = (runs: Run[]) =>
  runs.every((run) => run.state === "succeeded") ? EXIT.succeeded : EXIT.incomplete;

function advice(session: Session, job: Job, runs: Run[]): string[] {
  const lines: string[] = [];
  if (runs.some((run) => run.counts.failed > 0 && run.kind !== "replay")) {
    lines.push(`To try the failed pages again: ${session.command("retry", job.name)}`);
  }
  if (job.inventory.results === 0 && runs.some((run) => run.counts.saved > 0)) {
    lines.push(`Pages were saved, but none gave a result. See what a page yields: ${session.command("try", "URL")}`);
  }
  return lines;
}

type Ending = { json?: boolean; out?: Destination | undefined; refreshWith?: string };

/** Ends a command that followed runs: says what they did and what is held, writes the results, sets the exit code. */
export async function conclude(session: Session, name: string, runs: Run[], ending: Ending): Promise<void> {
  const job = await session.client.job(name, { urls: false });
  for (const run of runs) say(await describeRun(session, job, run));
  const alerts = await openAlerts(session, job);
  for (const alert of alerts) say(describeAlert(alert));

  const retry = runs.find((run) => run.kind === "retry");
  const rest = retry && (await describeRest(session, job, retry));
  if (rest) say(`${rest} To check them: ${ending.refreshWith ?? session.command("refresh", name)}`);
  say([describeInventory(job.inventory), ...advice(session, job, runs)].join("\n"));

  if (ending.out) await saveResults(session, job, ending.out);
  if (ending.json) {
    const run = runs.findLast(({ kind }) => kind !== "replay") ?? runs.at(-1);
    printJson({ job: name, run, runs, inventory: job.inventory, alerts, out: ending.out?.path ?? null });
  }
  process.exitCode = exitCodeOf(runs);
}

/** Runs `work`, and if Ctrl-C ends it, says what becomes of the run. */
export async function interruptibly<T>(session: Session, job: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (interrupted.aborted && session.own) say("Interrupted. Run the same command again to resume.");
    else if (interrupted.aborted) say(`Detached; the run goes on. To stop it: ${session.command("pause", job)}`);
    throw error;
  }
}
