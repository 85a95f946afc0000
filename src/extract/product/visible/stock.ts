import type { Page } from "../../page";
import { availabilityInWords } from "../availability";
import { STOCK_HINT } from "../words/markup-words";
import { distanceFrom, type Layout, layoutOf } from "./layout";
import { attributeOf, type Box, lineage } from "./outline";

export type ShownStock = { availability: string; confidence: number };

const MAX_NOTICE_LENGTH = 90;
const NEAR = 1500;
/** "Email me when it is back in stock" says nothing of the present. */
const CONDITIONAL = /\b(?:when|if|once|back in|wenn|sobald|wieder|quand|lorsque|cuando|quando|zodra)\b|\?/i;

const isDisabled = (box: Box) =>
  attributeOf(box, "disabled") !== null ||
  attributeOf(box, "aria-disabled") === "true" ||
  /(?:^|\s)disabled(?:\s|$)/.test(attributeOf(box, "class") ?? "");

/** A notice on one size or colour, on delivery or on a branch is not the product's. */
const isAboutPart = ({ tag, hint }: Box) =>
  tag === "option" || tag === "label" || /\b(?:swatch\w*|sizes?|pickup|stores?|collect|delivery|shipping)\b/.test(hint);

function noticesIn(layout: Layout): { availability: string; marked: boolean; distance: number }[] {
  return layout.outline.runs.flatMap(({ box, text, start }) => {
    if (text.length > MAX_NOTICE_LENGTH || box.hidden || layout.isAside(box)) return [];
    const round = lineage(box, 200).slice(0, 4);
    const marked = round.some(({ hint }) => STOCK_HINT.test(hint));
    const distance = distanceFrom(layout.heading, start);
    if (distance > (marked ? 4 * NEAR : NEAR)) return [];
    const availability = availabilityInWords(text);
    return availability && !CONDITIONAL.test(text) && !round.some(isAboutPart)
      ? [{ availability, marked, distance }]
      : [];
  });
}

/** What the page says of its stock in words, else by having a cart button that works. */
export function shownStock(page: Page): ShownStock | null {
  const layout = layoutOf(page);
  const canBuy = layout.cartButtons.some((button) => !button.hidden && !isDisabled(button));
  // Themes hold a "sold out" badge ready on every page and show it by a style sheet, so the button outweighs it.
  const [notice] = noticesIn(layout)
    .filter(
      ({ availability, marked }) =>
        availability !== "OutOfStock" || marked || !canBuy || layout.outline.text.length < NEAR,
    )
    .sort((a, b) => Number(b.marked) - Number(a.marked) || a.distance - b.distance);
  if (notice) return { availability: notice.availability, confidence: notice.marked ? 0.65 : 0.55 };
  return canBuy ? { availability: "InStock", confidence: 0.42 } : null;
}
