/** A stream of `data` in chunks of `size`, which ends with `failure` if one is given. */
export function streamOf(data: Uint8Array | string, size = 4096, failure?: Error): ReadableStream<Uint8Array> {
  const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
  let at = 0;
  return new ReadableStream({
    pull(controller) {
      if (at < bytes.length) controller.enqueue(Uint8Array.from(bytes.subarray(at, at + size)));
      else if (failure) controller.error(failure);
      else controller.close();
      at += size;
    },
  });
}

/** All that a generator yields, and what it then throws. */
export async function drain<Item>(generator: AsyncIterable<Item>): Promise<{ yielded: Item[]; error?: Error }> {
  const yielded: Item[] = [];
  try {
    for await (const item of generator) yielded.push(item);
    return { yielded };
  } catch (error) {
    return { yielded, error: error as Error };
  }
}
