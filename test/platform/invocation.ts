/** Cloudflare's limits on the Workers Paid plan, from its documentation and, for compound SELECTs, workerd's source. */
export const LIMITS = {
  waitingConnections: 6,
  queries: 1000,
  boundParameters: 100,
  sqlBytes: 100_000,
  valueBytes: 2_000_000,
  rowBytes: 2_000_000,
  patternBytes: 50,
  compoundTerms: 5,
  functionArguments: 32,
  messageBytes: 128_000,
  sendBatchMessages: 100,
  sendBatchBytes: 256_000,
  /** Of one call to a Durable Object. */
  rpcBytes: 32 * 2 ** 20,
};

export type Limit = keyof typeof LIMITS;

/** What all invocations of one deployment share. */
export class Account {
  /** Kept here as well as thrown, since Pawl rides out most errors. */
  readonly breaches = new Set<string>();
  /** The most that was seen of each limit. */
  readonly peaks: Partial<Record<Limit, number>> = {};
  readonly writtenAt = new Map<string, number>();
  /** Says whether this call to a store or object is refused as overloaded. */
  overloaded = (_service: string) => false;
}

export const realNow = Date.now;

/** One call of the Worker or of an object, with its own allowances and its own clock. */
export class Invocation {
  /** Deployed, the clock moves only when I/O completes. */
  now = realNow();
  queries = 0;
  private waiting = 0;

  constructor(
    readonly account: Account,
    readonly role: string,
  ) {}

  breach(what: string): never {
    this.account.breaches.add(`${this.role}: ${what}`);
    throw new Error(what);
  }

  within(limit: Limit, amount: number, where = "") {
    const { peaks } = this.account;
    peaks[limit] = Math.max(amount, peaks[limit] ?? 0);
    if (amount > LIMITS[limit]) this.breach(`${limit} over ${LIMITS[limit]} ${where.slice(0, 80)}`.trim());
  }

  async io<T>(call: () => Promise<T>): Promise<T> {
    try {
      return await call();
    } finally {
      this.now = realNow();
    }
  }

  /** Cloudflare makes a seventh connection wait, which would starve a heartbeat. Here it is a breach. */
  async connect<T>(call: () => Promise<T>): Promise<T> {
    this.within("waitingConnections", this.waiting + 1);
    this.waiting++;
    try {
      return await this.io(call);
    } finally {
      this.waiting--;
    }
  }
}
