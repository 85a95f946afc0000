import { perLanguage } from "./locale";

/** Lower case with no accents or dots, as sites are careless with all three. */
export function foldName(name: string): string {
  return name
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]|[.॰]/g, "")
    .normalize("NFC");
}

/** Every form of each month's name: long and short, alone and inside a date (`январь` and `января`). */
const namesOf = perLanguage((tag) => {
  const names = new Map<string, number>();
  for (const month of ["long", "short"] as const) {
    for (const day of ["numeric", undefined] as const) {
      const format = new Intl.DateTimeFormat(tag, { month, day, calendar: "gregory", timeZone: "UTC" });
      for (let index = 0; index < 12; index++) {
        const name = format.formatToParts(Date.UTC(2001, index, 15)).find(({ type }) => type === "month")?.value;
        // Catalan gives "de gener".
        const word = foldName(name ?? "")
          .split(/[ ’']/)
          .at(-1);
        if (word && !/\d/.test(word)) names.set(word, index + 1);
      }
    }
  }
  return names;
});

/** Tried when the page's language does not know a word, since many pages name no language or the wrong one. */
const COMMON_LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "ru"];

function monthIn(language: string | null, word: string): number | null {
  const names = namesOf(language);
  const exact = names?.get(word);
  if (exact || !names || word.length < 3) return exact ?? null;
  const begun = new Set([...names].filter(([name]) => name.startsWith(word)).map(([, month]) => month));
  return begun.size === 1 ? ([...begun][0] ?? null) : null;
}

/** The month, from 1 to 12, that a folded word names. */
export function monthNamed(word: string, language: string | null): number | null {
  for (const candidate of [language, ...COMMON_LANGUAGES]) {
    const month = monthIn(candidate, word);
    if (month) return month;
  }
  return null;
}
