import { existsSync, readdirSync, readFileSync } from "node:fs";

export type Usage = { cpuSeconds: number; memoryMb: number };

const TICKS_PER_SECOND = 100;

function readProcess(pid: string) {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat
      .slice(stat.lastIndexOf(")") + 2)
      .split(" ")
      .map(Number);
    return [{ pid: Number(pid), parent: fields[1], ticks: (fields[11] ?? 0) + (fields[12] ?? 0) }];
  } catch {
    return []; // It ended just now.
  }
}

function residentMb(pid: number): number {
  try {
    return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

/** CPU time so far and resident memory of a process and its descendants. Only Linux can say: elsewhere, NaN. */
export function usageOf(pid: number): Usage {
  if (!existsSync("/proc/self/stat")) return { cpuSeconds: Number.NaN, memoryMb: Number.NaN };
  const all = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap(readProcess);
  const tree = all.filter((each) => each.pid === pid);
  for (const member of tree) tree.push(...all.filter((each) => each.parent === member.pid));
  return {
    cpuSeconds: tree.reduce((sum, each) => sum + each.ticks, 0) / TICKS_PER_SECOND,
    memoryMb: tree.reduce((sum, each) => sum + residentMb(each.pid), 0),
  };
}
