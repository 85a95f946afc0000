import { attribute, type Box } from "./outline";

/** What a page's authors call an element: the words of its classes and id, in lower case between spaces. */
export function namesOf(box: Box): string {
  const classes = attribute(box, "class");
  const id = attribute(box, "id");
  if (!classes && !id) return "";
  const words = `${classes} ${id}`
    .slice(0, 500)
    .replace(NOT_A_NAME, "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ");
  return ` ${words} `;
}

// Classes that state a post's topics, a layout's state or a style rule, and not what the element is.
const NOT_A_NAME = /(?<!\S)(?:(?:tag|category|format|has|with|no|is|js-has)[-_]\S*|\S*[:[(]\S*)/g;

/** Matches names that hold one of these words; `*` stands for any letters. */
export function anyWord(words: string): RegExp {
  return new RegExp(` (?:${words.trim().split(/\s+/).join("|").replaceAll("*", "[a-z]*").replaceAll("_", " ")}) `);
}
