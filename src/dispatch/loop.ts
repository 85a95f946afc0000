import type { DomainHold } from "../contract/dispatch";
import { log, messageOf } from "../contract/log";
import type { Runtime } from "../crawl/runtime";
import { stoppedBy } from "../store/database";
import { ifJobUnchanged, jobsOwingARun, nextScheduledAt } from "../store/jobs";
import { rescueExpired } from "../store/leases";
import { type Active, survey } from "../store/survey";
import { advanceJob, freshProgress, type Progress, send } from "./advance";
import { Floor } from "./floor";
import { ENGINE, startOwedRun } from "./start";

const JOBS_PER_TICK = 10;
const RESCUES_PER_TICK = 50;
/** Of D1's 1,000 queries an invocation, this leaves enough for one more job. */
const QUERY_BUDGET = 650;
/** While a run is active, a tick comes at least this often, whatever wake-up was lost. */
const BACKSTOP_MS = 2000;
const WEBHOOK_NUDGE_MS = 1000;

/** The Dispatcher's work, apart from the object that hosts it. All that it remembers can be lost. */
export class Loop {
  private readonly holds = new Map<string, number>();
  private readonly progress = new Map<number, Progress>();
  private afterJobId = 0;
  private reviewAt = 0;
  private nudgedAt = 0;

  hold({ domain, until }: DomainHold): void {
    this.holds.set(domain, until);
  }

  /** Idle jobs are looked at in the next tick. With `afresh`, so are domains on hold, since limits may have changed. */
  review(afresh = false): void {
    this.reviewAt = 0;
    if (afresh) this.holds.clear();
  }

  /** Does a bounded amount of whatever is due. Gives the time of the next tick, or null to sleep until woken. */
  async tick(runtime: Runtime): Promise<number | null> {
    const { db, clock, settings } = runtime;
    const now = clock.now();
    for (const [domain, until] of this.holds) if (until <= now) this.holds.delete(domain);
    if (this.reviewAt <= now) await this.startOwedRuns(runtime, now);

    const found = await survey(db, this.afterJobId, JOBS_PER_TICK + 1);
    const expired = found.inFlight.filter((lease) => lease.expiresAt <= now).slice(0, RESCUES_PER_TICK);
    if (expired.length > 0) {
      log("warn", "leases_expired", { leases: expired.map((lease) => lease.id) });
      const ids = expired.map((lease) => lease.id);
      await send(runtime, await rescueExpired(db, ids, now, now + settings.leaseSeconds * 1000));
      return now;
    }

    const floor = new Floor(now, found.inFlight, this.holds);
    for (const lease of found.inFlight) floor.wakeBy(lease.expiresAt);
    await this.advanceJobs(runtime, found.active, floor);
    if (found.nextDeliveryAt !== null) {
      if (Math.max(found.nextDeliveryAt, this.nudgedAt + WEBHOOK_NUDGE_MS) <= now) {
        this.nudgedAt = now;
        await send(runtime, [{ chore: "webhooks" }]);
      }
      floor.wakeBy(Math.max(found.nextDeliveryAt, this.nudgedAt + WEBHOOK_NUDGE_MS));
    }
    if (Number.isFinite(this.reviewAt)) floor.wakeBy(Math.max(now, this.reviewAt));
    return floor.wakeAt;
  }

  private async startOwedRuns({ db }: Runtime, now: number): Promise<void> {
    // Set first, so that a request for a review that arrives meanwhile is not lost.
    this.reviewAt = now + BACKSTOP_MS;
    const owing = await jobsOwingARun(db, ENGINE, now, JOBS_PER_TICK);
    for (const job of owing)
      await db
        .batch([ifJobUnchanged(job), ...startOwedRun(job, now)])
        .catch((error: unknown) => this.excuse(error, job.name));
    const next = owing.length === JOBS_PER_TICK ? now : await nextScheduledAt(db);
    if (this.reviewAt !== 0) this.reviewAt = next ?? Number.POSITIVE_INFINITY;
  }

  private async advanceJobs(runtime: Runtime, active: Active[], floor: Floor): Promise<void> {
    const midway = this.afterJobId > 0;
    const turn = active.slice(0, JOBS_PER_TICK);
    this.afterJobId = active.length > JOBS_PER_TICK ? (turn.at(-1)?.job.id ?? 0) : 0;
    if (!midway && this.afterJobId === 0) {
      for (const id of this.progress.keys()) if (!turn.some(({ job }) => job.id === id)) this.progress.delete(id);
    }
    if (this.afterJobId > 0) floor.wakeBy(floor.now);
    if (midway || turn.length > 0) floor.wakeBy(floor.now + (midway ? BACKSTOP_MS / 10 : BACKSTOP_MS));

    // The job that has least goes first, so that freed consumers even out.
    const load = ({ job }: Active) => floor.count((lease) => lease.jobId === job.id);
    turn.sort((a, b) => load(a) - load(b));
    for (const [at, each] of turn.entries()) {
      const { job, run } = each;
      if (runtime.db.queries > QUERY_BUDGET) return floor.wakeBy(floor.now);
      const known = this.progress.get(job.id);
      const progress = known?.run === run.number ? known : freshProgress(run.number, floor.now);
      this.progress.set(job.id, progress);
      try {
        await advanceJob(runtime, each, floor, Math.ceil(floor.free / (turn.length - at)), progress);
      } catch (error) {
        if (this.excuse(error, job.name)) floor.wakeBy(floor.now);
      }
      // Its run may be about to close, and its schedule to need an alarm.
      if (job.nextRefreshAt !== null)
        this.reviewAt = Math.min(this.reviewAt, Math.max(job.nextRefreshAt, floor.now + BACKSTOP_MS));
    }
  }

  /** One job's trouble must not stop the others. Says whether it was only a race with the API or a consumer. */
  private excuse(error: unknown, job: string | null): boolean {
    if (stoppedBy(error, "stale")) return true;
    log("error", "dispatch_failed", { job, error: messageOf(error) });
    return false;
  }
}
