import { withAsciiDigits } from "./digits";
import { type Locale, perLanguage } from "./locale";
import { foldName, monthNamed } from "./months";
import { takeTimeOfDay } from "./time-of-day";

type Day = { year: number; month: number; day: number };

const MAX_TEXT_LENGTH = 500;
const YEAR_FIRST = /(?<!\d)(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)/;
const YEAR_LAST = /(?<![\d.])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d|\.\d)/;
const VIETNAMESE = /(\d\d?) (?:tháng|thg) (\d\d?),? (?:năm )?(\d{4})/i;
const COMPACT = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:T?(\d\d)(\d\d)(\d\d)(Z|[+-]\d{4})?)?$/;
/** Words that stand between the parts of a date: "3rd of May", "1er mai", "3 de mayo de 2024", "May 3, 2024". */
const FILLER = /^(?:st|nd|rd|th|of|the|er|de|del|d|di|o|º|го|พศ|คศ)$/;

/** Which part comes first in digits. Plain `en` does not say: its sites write 03/04 both ways. */
const leadingPartOf = perLanguage((tag) => {
  if (tag === "en") return undefined;
  const parts = new Intl.DateTimeFormat(tag, { calendar: "gregory" }).formatToParts(0);
  return parts.find(({ type }) => type === "day" || type === "month" || type === "year")?.type;
});

function fullYear(digits: string): number {
  const year = Number(digits);
  return digits.length > 2 ? year : year + (year < 69 ? 2000 : 1900);
}

function dayInDigits(text: string, language: string | null): Day | null {
  const [, year, month, day] = YEAR_FIRST.exec(text) ?? [];
  if (year) return { year: Number(year), month: Number(month), day: Number(day) };
  const spelt = VIETNAMESE.exec(text);
  if (spelt) return { year: Number(spelt[3]), month: Number(spelt[2]), day: Number(spelt[1]) };

  const [, first = "", mark, second = "", last] = YEAR_LAST.exec(text) ?? [];
  if (!last) return null;
  const [a, b, leading] = [Number(first), Number(second), leadingPartOf(language)];
  if (leading === "year" && last.length === 2) return { year: fullYear(first), month: b, day: Number(last) };
  const dayFirst = { year: fullYear(last), month: b, day: a };
  const monthFirst = { year: fullYear(last), month: a, day: b };
  if (a > 12 || a === b) return dayFirst;
  if (b > 12 || leading === "month") return monthFirst;
  return leading === "day" || mark === "." ? dayFirst : null;
}

function dayInWords(text: string, language: string | null): Day | null {
  // Thai has dots inside a month's short name.
  const spaced = text.replace(/(?<!\p{Script=Thai})\.|॰/gu, " ");
  const words = (foldName(spaced).match(/\d+|[\p{L}\p{M}]+/gu) ?? []).filter((word) => !FILLER.test(word));
  for (let index = 0; index + 2 < words.length; index++) {
    const [a = "", b = "", c = ""] = words.slice(index, index + 3);
    for (const [day, name, year] of [
      [a, b, c],
      [b, a, c],
      [c, b, a],
    ] as const) {
      const month = /^\d\d?$/.test(day) && /^\d{4}$/.test(year) ? monthNamed(name, language) : null;
      if (month) return { year: Number(year), month, day: Number(day) };
    }
  }
  const [, day, name = "", year = ""] = /\b(\d\d?)-(\p{L}{3,})-(\d\d)\b/u.exec(text) ?? [];
  const month = day ? monthNamed(foldName(name), language) : null;
  return month ? { year: fullYear(year), month, day: Number(day) } : null;
}

/** Null for a day that no calendar has, and for a year such as 1403, which is another calendar's. */
function midnightOf({ year, month, day }: Day, language: string | null): number | null {
  if (language?.startsWith("th") && year > 2400) year -= 543;
  if (year < (/^(?:fa|ar)\b/.test(language ?? "") ? 1600 : 1000)) return null;
  const midnight = new Date(Date.UTC(year, month - 1, day));
  return midnight.getUTCMonth() === month - 1 && midnight.getUTCDate() === day ? midnight.getTime() : null;
}

/** Seconds or milliseconds since 1970: from 1973 on, their ranges do not overlap. */
function instantOfEpoch(count: number): string | null {
  if (!(count >= 1e8 && count < 1e13)) return null;
  return new Date(count < 1e11 ? count * 1000 : count).toISOString();
}

/**
 * ISO 8601: an instant in UTC if the text gives a time, else the bare date, as also when the time's zone is unknown.
 * Null rather than a guess: for 03/04/2024 where the language does not settle the order, or for a date with no year.
 */
export function parseDate(raw: string | number, { language }: Locale): string | null {
  const text = withAsciiDigits(String(raw).slice(0, MAX_TEXT_LENGTH)).replace(
    COMPACT,
    (_, year, month, day, hour, minute, second, zone = "") =>
      `${year}-${month}-${day}${hour ? `T${hour}:${minute}:${second}${zone}` : ""}`,
  );
  if (/^\d+(?:\.\d+)?$/.test(text)) return instantOfEpoch(Number(text));

  const { sinceMidnightMs, rest } = takeTimeOfDay(text);
  const day = dayInDigits(rest, language) ?? dayInWords(rest, language);
  const midnight = day && midnightOf(day, language);
  if (midnight === null) return null;
  const instant = new Date(midnight + (sinceMidnightMs ?? 0)).toISOString();
  return sinceMidnightMs === null ? instant.slice(0, 10) : instant;
}
