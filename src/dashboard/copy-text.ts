import type { PageEvent } from "../contract/events";
import { jobRoute, type Reader } from "./reader";

export type CopyQuery = { url: string; run?: string; failed?: string };
export type CopyText = { text: string; cut: boolean };

function decoderFor(label: string | undefined): TextDecoder {
  try {
    return new TextDecoder(label);
  } catch {
    return new TextDecoder();
  }
}

/** The start of a stored copy, in the encoding that the crawl found for it. */
export async function readCopy(reader: Reader, job: string, query: CopyQuery, maxBytes: number): Promise<CopyText> {
  const events = await reader.gather<PageEvent>(jobRoute(job, "/events"), { url: query.url, run: query.run }, 1);
  const decoder = decoderFor(events.items.findLast((event) => event.type === "parsed")?.encoding);
  const { body } = await reader.response(jobRoute(job, "/raw"), query);
  let text = "";
  let room = maxBytes;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    text += decoder.decode(chunk.subarray(0, room), { stream: true });
    room -= chunk.length;
    if (room < 0) return { text, cut: true };
  }
  return { text: text + decoder.decode(), cut: false };
}
