import type { PresetDefinition } from "../strategy";

export const productPreset: PresetDefinition = {
  fields: {
    name: { type: "text" },
    price: { type: "price" },
    regularPrice: { type: "price" },
    currency: { type: "text" },
    availability: { type: "text" },
    sku: { type: "text" },
    gtin: { type: "text" },
    mpn: { type: "text" },
    brand: { type: "text" },
    image: { type: "url" },
    description: { type: "text" },
    rating: { type: "number" },
    reviewCount: { type: "number" },
    breadcrumbs: { type: "text", many: true },
    variants: { type: "raw", many: true },
  },
  strategies: [],
};
