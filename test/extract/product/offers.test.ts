import { expect, it } from "vitest";
import { dataOf, html } from "./pages";

it.each([
  ["en", "<p>€49.99</p><p>Lowest price in the last 30 days: €44.99</p>", null],
  ["de", "<span>49,99 €</span> <span>Niedrigster Preis der letzten 30 Tage: 44,99 €</span>", null],
  ["de", "<p><s>60,00 €</s> 49,99 €</p><p>30-Tage-Bestpreis: 44,99 €</p>", "60.00"],
  ["en", "<p>Lowest price in 30 days! €49.99</p>", null],
  ["nl", "<p>Van € 60,00 voor € 49,99</p>", "60.00"],
])("tells the price to pay from an earlier one (%s): %s", (language, prices, regularPrice) => {
  const page = html(`<h1>Arc Lamp</h1><div class="price">${prices}</div><button>Add to cart</button>`, { language });
  expect(dataOf(page)).toMatchObject({ price: "49.99", regularPrice });
});
