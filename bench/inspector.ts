import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fetch as upgradingFetch } from "miniflare";
import { tempFolder } from "../test/support/pawl-process";

export type ProfileNode = {
  id: number;
  callFrame: { functionName: string; url: string; lineNumber: number };
  children?: number[];
};
export type CpuProfile = { nodes: ProfileNode[]; samples: number[] };

const SAMPLE_MICROSECONDS = 1000;

/** The environment in which an unchanged `pawl serve` starts workerd with its inspector open. */
export function inspectedEnv(port: number): Record<string, string> {
  const workerd = createRequire(import.meta.resolve("miniflare"))("workerd").default;
  const wrapper = join(tempFolder(), "workerd");
  writeFileSync(wrapper, `#!/bin/sh\nexec "${workerd}" "$@" --inspector-addr=127.0.0.1:${port}\n`, { mode: 0o755 });
  return { MINIFLARE_WORKERD_PATH: wrapper };
}

/** Starts to sample the isolate of a Worker. The function that it gives ends that, with the profile. */
export async function startProfile(port: number, worker: string): Promise<() => Promise<CpuProfile>> {
  const { webSocket } = await upgradingFetch(`http://127.0.0.1:${port}/core:user:${worker}`, {
    headers: { Upgrade: "websocket" },
  });
  if (!webSocket) throw new Error("The inspector refused the connection.");
  webSocket.accept();
  let sent = 0;
  const call = async (method: string, params = {}) => {
    const id = ++sent;
    webSocket.send(JSON.stringify({ id, method, params }));
    for (;;) {
      const [{ data }] = await once(webSocket, "message");
      const reply = JSON.parse(data);
      if (reply.id === id) return reply.result;
    }
  };
  await call("Profiler.enable");
  await call("Profiler.setSamplingInterval", { interval: SAMPLE_MICROSECONDS });
  await call("Profiler.start");
  return async () => (await call("Profiler.stop")).profile;
}
