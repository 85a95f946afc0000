// The process behind site.ts. It is a process of its own so that the test runner's work never skews the log's times.
import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import type { Hit, Reply, Routes } from "./site";

const NOT_FOUND: Reply = { status: 404, body: "Not found" };
const FLOOD = Buffer.alloc(65_536, "<p>more</p>");

const asReply = (reply: Reply | string): Reply => (typeof reply === "string" ? { body: reply } : reply);

async function listen(address: string, listener: RequestListener): Promise<{ server: Server; origin: string }> {
  // An idle socket that the server closes just as a client reuses it would be a fault that no test asked for.
  const server = createServer({ keepAliveTimeout: 3_600_000, maxHeaderSize: 1 << 20 }, listener).listen(0, address);
  await once(server, "listening");
  return { server, origin: `http://${address}:${(server.address() as AddressInfo).port}` };
}

function bytesOf(reply: Reply, fill: (template: string) => string): Buffer {
  const source = reply.json === undefined ? fill(reply.body ?? "") : JSON.stringify(reply.json);
  const plain = reply.base64 === undefined ? Buffer.from(source) : Buffer.from(reply.base64, "base64");
  const padded = Buffer.concat([plain, Buffer.alloc(Math.max(0, (reply.padTo ?? 0) - plain.length), " ")]);
  return reply.gzip ? gzipSync(padded) : padded;
}

function sendBody(response: ServerResponse, body: Buffer, fault: Reply["fault"]): void {
  if (fault === undefined || fault === "cut") response.setHeader("content-length", body.length);
  if (fault === undefined) return void response.end(body);
  response.flushHeaders();
  if (fault === "cut") return void response.write(body.subarray(0, body.length >> 1), () => response.socket?.end());
  response.write(body);
  if (fault === "drip") {
    const timer = setInterval(() => response.write("<p>more</p>"), 50);
    response.on("close", () => clearInterval(timer));
  }
  if (fault === "endless") {
    const flood = () => response.write(FLOOD, (error) => error || setImmediate(flood));
    flood();
  }
}

class TestSite {
  readonly hits: Hit[] = [];
  origin = "";
  outage = { end: 0, reply: NOT_FOUND };
  server?: Server;
  private readonly routes = new Map<string, { replies: Reply[]; seen: Map<string, number> }>();
  private readonly holds = new Map<string, { released: Promise<void>; release: () => void }>();

  /** `open` is shared by the sites of one address. */
  constructor(readonly open: Set<Hit>) {}

  set(routes: Routes): void {
    for (const [key, route] of Object.entries(routes)) {
      this.routes.set(key, { replies: [route].flat().map(asReply), seen: new Map() });
    }
  }

  hold(name: string) {
    let release = () => {};
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    const hold = this.holds.get(name) ?? { released, release };
    this.holds.set(name, hold);
    return hold;
  }

  private keyOf(path: string): string {
    if (this.routes.has(path) || path === "/robots.txt") return path;
    for (let length = path.length; length >= 0; length--) {
      if (this.routes.has(`${path.slice(0, length)}*`)) return `${path.slice(0, length)}*`;
    }
    return path;
  }

  private choose({ path, start, headers }: Hit): { reply: Reply; tail: string; n: number } {
    if (start < this.outage.end) return { reply: this.outage.reply, tail: "", n: 0 };
    const key = this.keyOf(path);
    const route = this.routes.get(key);
    if (!route) return { reply: NOT_FOUND, tail: "", n: 0 };
    const n = (route.seen.get(path) ?? 0) + 1;
    route.seen.set(path, n);
    let left = n;
    const due = route.replies.find(({ times = 1 }) => {
      left -= times;
      return left <= 0;
    });
    const reply = due ?? route.replies.at(-1) ?? NOT_FOUND;
    const withCookie = reply.ifCookie && headers.cookie?.includes(reply.ifCookie.has) ? reply.ifCookie.reply : reply;
    return { reply: asReply(withCookie), tail: key === path ? "" : path.slice(key.length - 1), n };
  }

  async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const hit: Hit = {
      method: request.method ?? "GET",
      path: request.url ?? "/",
      headers: request.headers as Record<string, string>,
      body: "",
      start: Date.now(),
      end: null,
      status: null,
      concurrency: this.open.size + 1,
    };
    this.hits.push(hit);
    this.open.add(hit);
    const finish = () => {
      hit.end ??= Date.now();
      this.open.delete(hit);
    };
    response.on("close", finish);

    const { reply, tail, n } = this.choose(hit);
    if (hit.method !== "GET") hit.body = await text(request);
    if (reply.hold !== undefined) await this.hold(reply.hold).released;
    if (reply.delayMs) await sleep(reply.delayMs);
    if (reply.fault === "hang" || hit.end !== null) return;
    if (reply.fault === "reset") return void request.socket.resetAndDestroy();

    const values: Record<string, string> = { tail, origin: this.origin, n: String(n) };
    const fill = (template: string) => template.replace(/\{(tail|origin|n)\}/g, (_, name) => values[name]);
    const headers = {
      "content-type": reply.json === undefined ? "text/html; charset=utf-8" : "application/json",
      "content-encoding": reply.gzip === true ? "gzip" : null,
      etag: reply.etag,
      "last-modified": reply.lastModified,
      ...reply.headers,
    };
    for (const [name, value] of Object.entries(headers)) {
      if (value === null || value === undefined) response.removeHeader(name);
      else response.setHeader(name, [value].flat().map(fill));
    }
    const { "if-none-match": etag, "if-modified-since": since } = hit.headers;
    const unchanged = etag ? etag === reply.etag : since !== undefined && since === reply.lastModified;
    hit.status = response.statusCode = unchanged ? 304 : (reply.status ?? 200);
    if (unchanged) response.end();
    else sendBody(response, bytesOf(reply, fill), reply.fault);
    // The client may have the whole answer, and send its next request, before the close event fires here.
    if (response.writableEnded && response.writableLength === 0) finish();
  }
}

const sites: TestSite[] = [];
const openByAddress = new Map<string, Set<Hit>>();

function unusedAddress(): string {
  const n = openByAddress.size;
  return `127.${1 + Math.floor(n / 62_500)}.${Math.floor(n / 250) % 250}.${2 + (n % 250)}`;
}

async function start(routes: Routes, address = unusedAddress()) {
  const site = new TestSite(openByAddress.get(address) ?? new Set());
  openByAddress.set(address, site.open);
  site.set(routes);
  const id = sites.push(site) - 1;
  const { server, origin } = await listen(address, (request, response) => {
    site.answer(request, response).catch((error) => response.destroy(error));
  });
  Object.assign(site, { server, origin });
  return { id, origin };
}

type Input = { id: number; routes: Routes; address?: string; name: string; ms: number; reply: Reply };

const commands: Record<string, (input: Input) => unknown> = {
  "/start": ({ routes, address }) => start(routes, address),
  "/set": ({ id, routes }) => sites[id].set(routes),
  "/log": ({ id }) => sites[id].hits,
  "/release": ({ id, name }) => sites[id].hold(name).release(),
  "/outage": ({ id, ms, reply }) => {
    const now = Date.now();
    sites[id].outage = { end: now + ms, reply };
    return { start: now, end: now + ms };
  },
  "/close": ({ id }) => sites[id].server?.close().closeAllConnections(),
};

const { origin } = await listen("127.0.0.1", async (request, response) => {
  try {
    const result = await commands[request.url ?? ""](JSON.parse(await text(request)));
    response.end(JSON.stringify(result ?? null));
  } catch (error) {
    response.writeHead(500).end(String(error));
  }
});
process.on("disconnect", () => process.exit());
process.send?.(origin);
