import { EXIT } from "./errors";
import { showStatus } from "./output/terminal";

/** One Ctrl-C can arrive twice: from the terminal, and passed on by npm. */
const ECHO_MS = 500;

const controller = new AbortController();

/** Aborts when the user asks Pawl to stop. */
export const interrupted: AbortSignal = controller.signal;

/** The first signal asks the command to wind down; a second Ctrl-C ends the process at once. */
export function listenForInterrupts(): void {
  let firstAt = Number.POSITIVE_INFINITY;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      if (signal === "SIGINT" && performance.now() - firstAt > ECHO_MS) process.exit(EXIT.interrupted);
      firstAt = Math.min(firstAt, performance.now());
      showStatus("");
      controller.abort();
    });
  }
}

export function untilInterrupted(): Promise<void> {
  return new Promise((resolve) => {
    if (interrupted.aborted) resolve();
    else interrupted.addEventListener("abort", () => resolve(), { once: true });
  });
}
