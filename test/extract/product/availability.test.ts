import { expect, it } from "vitest";
import { availabilityInWords } from "../../../src/extract/product/availability";

it.each([
  "No longer in stock",
  "0 in stock",
  "Availability: Not available",
  "Nicht mehr auf Lager",
  "Ce produit n'est plus en stock",
  "Non disponible",
  "No está disponible",
  "Produto não disponível",
  "Non più disponibile",
  "Niet meer op voorraad",
  "Nu este în stoc",
])("reads a denial as out of stock: %s", (text) => {
  expect(availabilityInWords(text)).toBe("OutOfStock");
});

it.each([
  "10 in stock",
  "Plus que 3 en stock",
  "Nu op voorraad",
  "No minimum, in stock",
  "In stock (can be backordered)",
])("sees no denial in: %s", (text) => {
  expect(availabilityInWords(text)).toBe("InStock");
});

it("reads a back order", () => {
  expect(availabilityInWords("Available on backorder")).toBe("BackOrder");
});
