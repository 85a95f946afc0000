import fc from "fast-check";
import { expect, it } from "vitest";
import { ApiError, ConnectionError, PawlClient } from "../../src/client";
import { END_MARK_HEADER } from "../../src/contract/export-end";

const clientOf = (answer) =>
  new PawlClient({ server: "https://pawl.test/", token: "t", fetch: async (url, init) => answer(new URL(url), init) });

async function all(items) {
  const seen = [];
  for await (const item of items) seen.push(item);
  return seen;
}

it("follows a list's cursor to its end, with its filter and the token on every request", async () => {
  const asked = [];
  const client = clientOf((url, { headers }) => {
    asked.push(`${headers.get("authorization")} ${url.pathname}${url.search}`);
    const pages = {
      null: { items: [1, 2], next: "a&b" },
      "a&b": { items: [], next: "c" },
      c: { items: [3], next: null },
    };
    return Response.json(pages[url.searchParams.get("cursor")]);
  });
  expect(await all(client.results("a/b", { afterSeq: 0, domain: undefined }))).toEqual([1, 2, 3]);
  expect(asked).toEqual([
    "Bearer t /v1/jobs/a%2Fb/results?afterSeq=0",
    "Bearer t /v1/jobs/a%2Fb/results?afterSeq=0&cursor=a%26b",
    "Bearer t /v1/jobs/a%2Fb/results?afterSeq=0&cursor=c",
  ]);
});

it("reports a violation from any part of a verification", async () => {
  const client = clientOf(({ searchParams }) =>
    Response.json(
      searchParams.has("cursor")
        ? { ok: true, violations: [], next: null }
        : { ok: false, violations: ["v"], next: "c" },
    ),
  );
  expect(await client.verify("job")).toEqual({ ok: false, violations: ["v"] });
});

it("turns a problem document into an error that keeps its keys and its wait", async () => {
  const errors = [{ path: "urls", message: "Too many" }];
  const client = clientOf(() =>
    Response.json({ detail: "Full.", errors }, { status: 429, headers: { "retry-after": "7" } }),
  );
  const error = await client.addUrls("job", ["a"]).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ApiError);
  expect(error).toMatchObject({ message: "Full.", status: 429, errors, retryAfterSeconds: 7 });
});

it("tells an answer that is not Pawl's from one that is", async () => {
  await expect(clientOf(() => new Response("<h1>Hello</h1>")).job("a")).rejects.toThrow(ConnectionError);
  await expect(clientOf(() => new Response("Bad gateway", { status: 502 })).job("a")).rejects.toMatchObject({
    status: 502,
  });
});

it("gives a whole export exactly, and throws on any shorter one, however the bytes are cut", async () => {
  const exported = (text, size, missing) =>
    clientOf((_url, { headers }) => {
      const mark = headers.get(END_MARK_HEADER);
      const whole = Buffer.from(text + mark);
      const bytes = whole.subarray(0, Math.max(0, whole.length - missing));
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      return new Response(ReadableStream.from(chunks), { headers: { [END_MARK_HEADER]: mark } });
    }).export("job", "jsonl");

  await fc.assert(
    fc.asyncProperty(
      fc.string(),
      fc.integer({ min: 1, max: 80 }),
      fc.integer({ min: 1, max: 80 }),
      async (text, size, missing) => {
        expect(Buffer.concat(await all(exported(text, size, 0))).toString()).toBe(text);
        await expect(all(exported(text, size, missing))).rejects.toThrow("The export broke off");
      },
    ),
    { seed: 1, numRuns: 50 },
  );
});
