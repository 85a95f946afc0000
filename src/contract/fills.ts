/** How one page's items were filled: by field, the number of items that each strategy gave a value. */
export type PageFills = { items: number; fields: Record<string, Record<string, number>> };
