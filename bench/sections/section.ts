export type Section<Flags = Record<string, string | number>> = {
  /** Each is a flag of the command. */
  defaults: Flags;
  /** Prints its tables. Says whether the crawls were sound; a slow one is not a failure. */
  run(flags: Flags): Promise<boolean>;
};

export const section = <Flags extends Section["defaults"]>(defaults: Flags, run: Section<Flags>["run"]): Section => ({
  defaults,
  run: (flags) => run(flags as Flags),
});
