// The HTML standard's categories of elements, as bits, so that the builder asks each question in one step.

export const VOID = 1 << 0;
export const SPECIAL = 1 << 1;
export const CLOSES_P = 1 << 2;
export const FORMATTING = 1 << 3;
/** An end tag does not reach past it. */
export const SCOPE = 1 << 4;
export const BUTTON_SCOPE = 1 << 5;
export const LIST_SCOPE = 1 << 6;
/** Formatting that is left open does not cross it. */
export const MARKER = 1 << 7;
export const TABLE_PART = 1 << 8;
export const HEADING = 1 << 9;
export const IN_HEAD = 1 << 10;
/** Its content is text, up to its end tag. */
export const RAW = 1 << 11;
export const IMPLIED_END = 1 << 12;
/** It ends SVG or MathML content. */
export const BREAKS_OUT = 1 << 13;
export const FOREIGN = 1 << 14;
/** A foreign element whose content is HTML. */
export const HOLDS_HTML = 1 << 15;
/** Its start tag has a rule of its own. */
export const OWN_RULE = 1 << 16;

/** `id` is 0 for every name that has no category. */
export type Tag = { readonly name: string; readonly flags: number; readonly id: number };

const HEADINGS = "h1 h2 h3 h4 h5 h6";
const BLOCKS =
  "address article aside blockquote center details dir div dl fieldset figcaption figure footer header hgroup main " +
  `menu nav ol p search section summary ul pre listing form li dd dt hr xmp plaintext ${HEADINGS}`;
const MARKERS = "applet caption marquee object td th";
const TABLE_PARTS = "table caption colgroup col tbody thead tfoot tr td th";
const HEAD = "base basefont bgsound link meta title noscript noframes style script template";
const RAWS = "script style title textarea xmp iframe noembed noframes noscript plaintext";

const CATEGORIES: [number, string][] = [
  [VOID, "area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr"],
  [SPECIAL, `${BLOCKS} ${MARKERS} ${TABLE_PARTS} ${RAWS} html head body button select frameset`],
  [CLOSES_P, `${BLOCKS} dialog`],
  [FORMATTING, "a b big code em font i nobr s small strike strong tt u"],
  [SCOPE, `${MARKERS} html table select`],
  [BUTTON_SCOPE, "button"],
  [LIST_SCOPE, "ol ul"],
  [MARKER, MARKERS],
  [TABLE_PART, TABLE_PARTS],
  [HEADING, HEADINGS],
  [IN_HEAD, HEAD],
  [RAW, RAWS],
  [IMPLIED_END, "dd dt li optgroup option p rb rp rt rtc"],
  [
    BREAKS_OUT,
    "b big blockquote body br center code dd div dl dt em embed head hr i img li listing menu meta nobr ol p pre " +
      `ruby s small span strong strike sub sup table tt u ul var ${HEADINGS}`,
  ],
  [
    OWN_RULE,
    `html head body form li dd dt button a nobr image select input option optgroup rb rp rt rtc svg math ${HEADINGS}`,
  ],
];

const KNOWN = new Map<string, Tag>();
for (const [flag, names] of CATEGORIES) {
  for (const name of names.split(" ")) {
    const known = KNOWN.get(name);
    KNOWN.set(name, { name, flags: (known?.flags ?? 0) | flag, id: known?.id ?? KNOWN.size + 1 });
  }
}

export const TAG_IDS = KNOWN.size + 1;

export const plainTag = (name: string): Tag => ({ name, flags: 0, id: 0 });

export const htmlTag = (name: string): Tag => KNOWN.get(name) ?? plainTag(name);

const HTML_HOLDERS = new Set(["foreignobject", "desc", "title", "mi", "mo", "mn", "ms", "mtext"]);

export function foreignTag(name: string): Tag {
  // SVG's <a> is a link like any other.
  const id = name === "a" ? htmlTag(name).id : 0;
  return { name, flags: HTML_HOLDERS.has(name) ? FOREIGN | HOLDS_HTML | SCOPE | SPECIAL : FOREIGN, id };
}
