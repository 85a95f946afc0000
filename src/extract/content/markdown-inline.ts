import { collapse, tagSet } from "../dom";
import { codeSpan, escapeInline, type Resolve, withoutControls } from "./markdown-syntax";
import { attribute, BLOCKS, type Box, hasAttribute } from "./outline";
import { verbatimText } from "./plain-text";

/** `open` holds the marks that enclose the text already, since Markdown cannot nest one in itself. */
export type InlineContext = { resolve: Resolve; open: readonly string[] };

export const LINK = "[";
const CODE = tagSet("code kbd samp tt pre");
const MARKS = new Map([
  ["b", "**"],
  ["strong", "**"],
  ["i", "*"],
  ["em", "*"],
  ["s", "~~"],
  ["del", "~~"],
  ["strike", "~~"],
]);
const LAZY_SOURCES = ["data-src", "data-lazy-src", "data-original", "src"];

/** Markdown for a run of content, in which a line feed stands for a line break. */
export function inline(nodes: readonly (Box | string)[], context: InlineContext): string {
  const parts: string[] = [];
  for (const [at, node] of nodes.entries()) {
    let part = typeof node === "string" ? escapeInline(node).replace(/\s+/g, " ") : inlineBox(node, context);
    if (!part) continue;
    const before = parts.at(-1) ?? "";
    // Side by side, two harmless parts can spell an image, a longer code fence, or one link's text running on.
    if (part.startsWith("[") && before.endsWith("!")) parts[parts.length - 1] = `${before.slice(0, -1)}\\!`;
    else if (part.startsWith("`") && before.endsWith("`")) part = ` ${part}`;
    else if (part.startsWith("[") && before.startsWith("[") && before.endsWith(")")) part = ` ${part}`;
    else if (isBold(part) && isBold(before)) part = (parts.pop() ?? "").slice(0, -2) + part.slice(2);
    else if (typeof node !== "string" && typeof nodes[at - 1] === "object" && runTogether(before, part))
      part = ` ${part}`;
    parts.push(part);
  }
  return parts.join("");
}

/** Only a style sheet keeps a label from its value, or one price from the next. */
function runTogether(before: string, part: string): boolean {
  return /^[\p{Lu}\p{Sc}]/u.test(part) && /^.[\p{Ll}\d:]$/u.test(before.slice(-2));
}

function isBold(part: string): boolean {
  return part.length < 1000 && /^\*\*[^*]+\*\*$/.test(part);
}

function inlineBox(box: Box, context: InlineContext): string {
  if (box.tag === "br") return "\n";
  if (box.tag === "img") return image(box, context.resolve);
  if (box.tag === "a") return link(box, context);
  if (box.tag === "input") return checkbox(box);
  if (box.tag === "math" && attribute(box, "alttext")) return codeSpan(collapse(attribute(box, "alttext")));
  if (CODE.has(box.tag)) return code(box, context);
  const mark = MARKS.get(box.tag);
  if (mark && !context.open.includes(mark)) {
    const text = inline(box.children, { ...context, open: [...context.open, mark] });
    return text.replace(/[^\n]+/g, (line) => enclose(line, mark, mark));
  }
  const text = inline(box.children, context);
  if (box.tag === "q") return enclose(text, "“", "”");
  return BLOCKS.has(box.tag) ? `\n${text}\n` : text;
}

/** Marks only count when they touch the text, so its outer spaces go outside them. */
function enclose(text: string, before: string, after: string): string {
  const core = text.trim();
  if (!core) return text;
  return `${/^\s/.test(text) ? " " : ""}${before}${core}${after}${text.trimEnd() === text ? "" : " "}`;
}

function code(box: Box, context: InlineContext): string {
  const text = withoutControls(verbatimText(box)).replace(/\s+/g, " ");
  if (!text.trim()) return "";
  const [only] = box.children;
  const inLink = context.open.includes(LINK);
  const linked = box.children.length === 1 && typeof only === "object" && only.tag === "a";
  const url = linked && !inLink && context.resolve(attribute(only, "href"));
  // Readers disagree on where a link's text ends if code in it holds these.
  const isRisky = (url || inLink) && /`|\][(:]/.test(text);
  const span = isRisky ? escapeInline(text) : `${text.startsWith(" ") ? " " : ""}${codeSpan(text.trim())}`;
  return url ? enclose(span, "[", `](${url})`) : span;
}

function link(box: Box, context: InlineContext): string {
  const href = attribute(box, "href");
  const url = context.open.includes(LINK) ? null : context.resolve(href);
  if (!url) return inline(box.children, context);
  const text = inline(box.children, { ...context, open: [...context.open, LINK] }).replace(/\s+/g, " ");
  const isPermalinkSign = href.startsWith("#") && /^[#¶§🔗]$/u.test(text.trim());
  return isPermalinkSign ? "" : enclose(text, "[", `](${url})`);
}

function image(box: Box, resolve: Resolve): string {
  const isPixel = ["width", "height"].some((side) => /^[01](px)?$/.test(attribute(box, side)));
  if (isPixel) return "";
  const firstOfSet = (attribute(box, "srcset") || attribute(box, "data-srcset")).trim().split(/,?\s/, 1);
  for (const reference of [...LAZY_SOURCES.map((name) => attribute(box, name)), ...firstOfSet]) {
    const url = reference.startsWith("data:") ? null : resolve(reference);
    if (url) return `![${escapeInline(collapse(attribute(box, "alt")))}](${url})`;
  }
  return "";
}

function checkbox(box: Box): string {
  const isTask = attribute(box, "type") === "checkbox" && box.parent?.tag === "li";
  if (!isTask) return "";
  return hasAttribute(box, "checked") ? "[x] " : "[ ] ";
}
