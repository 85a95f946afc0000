import { DurableObject } from "cloudflare:workers";
import type { ExtractInput, ExtractOutput, ParserRpc } from "../contract/extraction";
import { extract } from "./extract";

/** One member of the parser pool. It keeps no state: it is an object only so that it may run on another thread. */
export class Parser extends DurableObject implements ParserRpc {
  async parse(input: ExtractInput): Promise<ExtractOutput> {
    return extract(input);
  }
}
