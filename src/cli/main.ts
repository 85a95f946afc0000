import { Command, CommanderError } from "commander";
import { description, version } from "../../package.json";
import { addServe } from "./commands/serve";
import { codeOf, diagnose, EXIT } from "./errors";
import { interrupted, listenForInterrupts } from "./interrupt";
import { say, showStatus } from "./output/terminal";

const program = new Command("pawl").description(description).version(version).exitOverride();
addServe(program);

listenForInterrupts();
// A reader that has seen enough, such as `head`, is no error.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  showStatus("");
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.succeeded : EXIT.usage;
  } else if (interrupted.aborted) {
    process.exitCode = EXIT.interrupted;
  } else if (codeOf(error) !== "EPIPE") {
    const { message, exitCode } = diagnose(error);
    say(`pawl: ${message}`);
    process.exitCode = exitCode;
  }
}
// Not before the last output has left, which a pipe may still be holding.
process.stdout.write("", () => process.stderr.write("", () => process.exit()));
