import { UsageError } from "../errors";

/** A token that no header can carry would lock everyone out, so it is refused before any server gets it. */
export function readToken(): string | null {
  const token = process.env.PAWL_TOKEN || null;
  if (!token || /^[!-~]+$/.test(token)) return token;
  throw new UsageError("PAWL_TOKEN may hold only visible ASCII characters. Is there a space or a line break in it?");
}
