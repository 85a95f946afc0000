import { parseHttpUrl } from "../../frontier/url";
import { perPage } from "./per-page";

const MIN_ID_LENGTH = 5;

/** An id in the page's URL that its markup also gives as a value of its own: what the shop calls this product. */
export const idInUrl = perPage((page): string | null => {
  const parts = [page.url, page.canonical].flatMap((address) => {
    const url = parseHttpUrl(address ?? "");
    if (!url) return [];
    const named = [...url.searchParams].filter(([name]) =>
      /(?:^|p|prod\w*|item|goods|article)_?(?:id|no|code)$|sku/i.test(name),
    );
    return [...named.map(([, value]) => value), ...url.pathname.split(/[^a-z\d]+/i).reverse()];
  });
  const ids = parts
    .flatMap((part) => [part, part.replace(/^[a-z]{1,3}(?=\d+$)/i, "")])
    .filter((part) => /^[a-z\d]{1,40}$/i.test(part) && part.length >= MIN_ID_LENGTH)
    .filter((part) => /\d{5}/.test(part) || (part.length >= 8 && /^(?=.*\d)[A-Z\d]+$/.test(part)));
  return (
    [...new Set(ids)]
      .slice(0, 6)
      .find((id) => new RegExp(`[=:(]\\s?\\\\?["']${id}\\\\?["']|:\\s?${id}[,}]`).test(page.text)) ?? null
  );
});
