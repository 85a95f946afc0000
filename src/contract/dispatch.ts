/** A hint that a lease waits for a consumer. It may be lost, late or doubled. */
export type LeaseMessage = { leaseId: number; token: string };

/** What a consumer learnt of a domain: there is no use in leasing its pages before `until`. */
export type DomainHold = { domain: string; until: number };

export type DispatcherRpc = {
  /** Asks for a tick soon. */
  wake(hold?: DomainHold): Promise<void>;
  /** Stops leasing until the next boot, and recalls every lease. */
  drain(): Promise<void>;
};
