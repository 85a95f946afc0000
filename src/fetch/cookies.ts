import { CookieJar } from "tough-cookie";

/** The cookies of one redirect chain. They end with it. */
export class ChainCookies {
  private jar: CookieJar | null = null;

  keep(url: URL, setCookies: string[]): void {
    for (const cookie of setCookies) {
      this.jar ??= new CookieJar(undefined, { looseMode: true });
      this.jar.setCookieSync(cookie, url.href, { ignoreError: true });
    }
  }

  /** The `Cookie` header for a URL: the job's own cookies, less those that the chain has set again, and the chain's. */
  header(url: URL, own: string | null): string {
    const set = this.jar?.getCookiesSync(url.href) ?? [];
    const kept = (own ?? "").split(/;\s*/).filter((pair) => pair && !set.some(({ key }) => pair.startsWith(`${key}=`)));
    return [...kept, ...set.map((cookie) => cookie.cookieString())].join("; ");
  }
}
