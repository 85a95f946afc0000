import { once } from "node:events";
import type { Command } from "commander";
import { dataOption, examples, portOption } from "../input/flags";
import { interrupted, untilInterrupted } from "../interrupt";
import { ownFolder } from "../local/claim";
import { print, say } from "../output/terminal";

async function serve({ port, data }: { port: number; data: string }): Promise<void> {
  const server = await ownFolder(data, { port });
  print(`Pawl is listening on ${server.url}`);
  say(`Open that address for the dashboard. The data is in ${data}. Ctrl-C stops the server.`);
  await Promise.race([untilInterrupted(), once(server.crashed, "abort")]);
  await server.stop();
  if (!interrupted.aborted) throw server.crashed.reason;
}

export function addServe(program: Command): void {
  program
    .command("serve")
    .description("serve the API and the dashboard on this machine, and resume unfinished runs")
    .addOption(portOption(8787))
    .addOption(dataOption())
    .addHelpText("after", examples("pawl serve", "PAWL_TOKEN=secret pawl serve --port 9000 --data /var/lib/pawl"))
    .action(serve);
}
