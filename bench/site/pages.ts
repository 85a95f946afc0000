const WORDS = `lamp brass linen shade oak table floor reading light warm cable switch steel glass dimmer wall arm bulb
  socket matte black white copper hand finished small large studio kitchen hall bedroom delivery returns within days
  and with for the of in a our each made from`.split(/\s+/);

/** Seeded, so that every crawler and every run sees the same site. */
function seeded(seed: number): (below: number) => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** Fifteen elements. */
function card(seed: number): string {
  const random = seeded(seed);
  const words = (count: number) => Array.from({ length: count }, () => WORDS[random(WORDS.length)]).join(" ");
  const specs = Array.from(
    { length: 4 },
    () => `<li class="spec"><span class="label">${words(2)}</span> ${words(5)}</li>`,
  );
  return `<div class="card card-${random(9)}" data-id="${random(1e6)}"><h3 class="card-title">${words(5)}</h3>
<img src="/images/${random(1e6)}.jpg" alt="${words(3)}"><p class="summary">${words(38)} &amp; <em>${words(3)}</em> ${words(20)}</p>
<ul class="specs">${specs.join("")}</ul><button type="button">${words(2)}</button></div>\n`;
}

const CARDS = Array.from({ length: 2000 }, (_, seed) => card(seed));

/** What a crawler must extract from page `n` of a host. */
export const fieldsOf = (host: number, n: number) => ({
  name: `Lamp ${host}-${n}`,
  price: `$${10 + ((n * 7 + host) % 490)}.90`,
});

const link = (n: number) => `<a href="/p/${n}">Lamp ${n}</a>`;

const documentOf = (title: string, body: string) =>
  `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>${title}</title></head><body>${body}</body></html>`;

/** About 93 KB, 1,500 elements and 60 links: a menu of 20, the next page, and 39 anywhere on the host. */
export function fullPage(host: number, n: number, pages: number): string {
  const random = seeded(host * pages + n);
  const { name, price } = fieldsOf(host, n);
  const cards = (count: number) => Array.from({ length: count }, () => CARDS[random(CARDS.length)]).join("");
  const menu = Array.from({ length: 20 }, (_, at) => link(at % pages));
  const related = [(n + 1) % pages, ...Array.from({ length: 39 }, () => random(pages))].map(link);
  // The price comes late, so that nobody gains by reading only the top of the page.
  return documentOf(
    name,
    `<nav>${menu.join("")}</nav><main><h1>${name}</h1>${cards(80)}<span class="price">${price}</span>${cards(15)}</main><footer>${related.join("")}</footer>`,
  );
}

/** How many pages of a host wait at once, when links are followed. */
const FRONTIER = 150;

/** About 1 KB. Each links to one new page and three known ones, so a crawl's end is the same work as its start. */
export function smallPage(host: number, n: number, pages: number): string {
  const { name, price } = fieldsOf(host, n);
  const onward = n < FRONTIER ? [2 * n + 1, 2 * n + 2] : [n + FRONTIER + 1];
  const links = [0, n >> 1, n >> 2, ...onward].filter((to) => to < pages).map(link);
  return documentOf(
    name,
    `<h1>${name}</h1><span class="price">${price}</span>${CARDS[n % CARDS.length]}${links.join("")}`,
  );
}

const URLS_PER_SITEMAP = 50_000;
const XMLNS = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"';

export function sitemapIndex(origin: string, pages: number): string {
  const length = Math.ceil(pages / URLS_PER_SITEMAP);
  const parts = Array.from({ length }, (_, at) => `<sitemap><loc>${origin}/sitemap/${at}</loc></sitemap>`);
  return `<?xml version="1.0"?><sitemapindex ${XMLNS}>${parts.join("\n")}</sitemapindex>`;
}

export function sitemapPart(origin: string, part: number, pages: number): string {
  const first = part * URLS_PER_SITEMAP;
  const length = Math.max(0, Math.min(URLS_PER_SITEMAP, pages - first));
  const urls = Array.from(
    { length },
    (_, at) => `<url><loc>${origin}/p/${first + at}</loc><lastmod>2025-01-01</lastmod></url>`,
  );
  return `<?xml version="1.0"?><urlset ${XMLNS}>${urls.join("\n")}</urlset>`;
}
