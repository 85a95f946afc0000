import type { Section } from "../main";
import { pagesOf, productOf } from "../product-pages";

const TARGET = 0.9;

const squeeze = (text: unknown) => (typeof text === "string" ? text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "") : "");

/** Equal but for case, punctuation and a leading brand: the one extracted, or the shop's own name. */
function isSameName(found: string, label: string, brands: string[]): boolean {
  return found !== "" && ["", ...brands].some((brand) => brand + found === label || found === brand + label);
}

const shops: Section = async (corpora, { misses }) => {
  let [pages, right, contained] = [0, 0, 0];
  for (const page of pagesOf<{ name: string }>(corpora, "shops")) {
    const item = productOf(page.url, page.html);
    const [found, label] = [squeeze(item?.data.name), squeeze(page.name)];
    const brands = [item?.data.brand, ...new URL(page.url).hostname.split(".")].map(squeeze);
    pages++;
    if (found && (found.includes(label) || label.includes(found))) contained++;
    if (isSameName(found, label, brands)) right++;
    else if (misses)
      console.log(`  ${page.file}: ${item ? JSON.stringify(item.data.name) : "no product"}, labelled "${page.name}"`);
  }
  const share = (count: number) => `${count} of ${pages}, ${((100 * count) / pages).toFixed(1)}%`;
  console.log(`shops: the name on ${share(right)} (target ${100 * TARGET}%)`);
  console.log(`shops: the name holds the label or the label holds it on ${share(contained)} (no target)`);
  return right / pages >= TARGET;
};

export default shops;
