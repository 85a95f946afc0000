import { randomInt } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileError, UsageError } from "../errors";
import { createDataFolder } from "../local/launch";
import { openShop, SHOP_SERVER } from "./shop";

/** The demo job's URLs hold the shop's port, so a data folder remembers it. */
const noteIn = (folder: string) => join(folder, "demo-port");

function rememberedPort(folder: string): number | null {
  const port = existsSync(noteIn(folder)) ? Number(readFileSync(noteIn(folder), "utf8")) : 0;
  return Number.isInteger(port) && port > 0 && port < 65_536 ? port : null;
}

/** Opens the shop again if this folder has crawled it, unless it is open. It stays open until the process ends. */
export async function reopenDemoShop(folder: string): Promise<void> {
  const port = rememberedPort(folder);
  if (port) await openShop(port);
}

async function isShop(home: string): Promise<boolean> {
  const response = await fetch(home, { method: "HEAD", signal: AbortSignal.timeout(3000) }).catch(() => null);
  return response?.headers.get("server") === SHOP_SERVER;
}

/** Opens the shop at this folder's address for it, and gives its home page. */
export async function demoShopOf(folder: string): Promise<string> {
  createDataFolder(folder);
  const port = rememberedPort(folder);
  if (port) {
    const home = `http://127.0.0.1:${port}/`;
    if ((await openShop(port)) || (await isShop(home))) return home;
    throw new UsageError(
      `The demo shop's port, ${port}, is in use. Stop what is listening there, or pass another --data.`,
    );
  }
  for (let tries = 0; tries < 100; tries++) {
    // Below the range that systems hand out to outgoing connections, so that it is likely to be free next time too.
    const shop = await openShop(randomInt(20_000, 30_000));
    if (!shop) continue;
    try {
      writeFileSync(noteIn(folder), new URL(shop.origin).port);
    } catch (error) {
      throw fileError(`write to ${folder}`, error);
    }
    return `${shop.origin}/`;
  }
  throw new UsageError("The demo shop found no port to listen on.");
}
