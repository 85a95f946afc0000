import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseDate } from "../../../src/extract/values/date";

describe("a date", () => {
  it.each([
    ["2024-03-05", null, "2024-03-05"],
    ["2024-03-05T23:30:00-05:00", null, "2024-03-06T04:30:00.000Z"],
    ["2024-03-05T10:00:00.25Z", null, "2024-03-05T10:00:00.250Z"],
    ["2024-03-05T10:00:00+0530", null, "2024-03-05T04:30:00.000Z"],
    ["2024-03-05 10:00", null, "2024-03-05T10:00:00.000Z"],
    ["20240305", null, "2024-03-05"],
    ["Tue, 05 Mar 2024 10:00:00 GMT", null, "2024-03-05T10:00:00.000Z"],
    ["Tue Mar 05 10:00:00 +0000 2024", null, "2024-03-05T10:00:00.000Z"],
    ["Updated March 5th, 2024 at 12:15 a.m. EST", "en", "2024-03-05T05:15:00.000Z"],
    ["Sept. 5, 2024, 3 pm", "en", "2024-09-05T15:00:00.000Z"],
    ["5. März 2024, 14:30 Uhr MEZ", "de", "2024-03-05T13:30:00.000Z"],
    ["1er février 2024 à 9h05", "fr", "2024-02-01T09:05:00.000Z"],
    ["5 de marzo de 2024", null, "2024-03-05"],
    ["5 listopada 2024", "pl", "2024-11-05"],
    ["5. listopada 2024.", "hr", "2024-10-05"],
    ["2024年3月5日 午後3時05分", "ja", "2024-03-05T15:05:00.000Z"],
    ["٥ مارس ٢٠٢٤", "ar", "2024-03-05"],
    ["03/04/2024", "en-US", "2024-03-04"],
    ["03/04/2024", "en_GB", "2024-04-03"],
    ["03.04.24", null, "2024-04-03"],
    ["25/12/2024", "en-US", "2024-12-25"],
    ["05-Mar-24", null, "2024-03-05"],
    [1709632800, null, "2024-03-05T10:00:00.000Z"],
    ["1709632800000", null, "2024-03-05T10:00:00.000Z"],
  ])("reads %s on a page in %s as %s", (raw, language, date) => {
    expect(parseDate(raw, { language })).toBe(date);
  });

  it.each([
    ["03/04/2024", null],
    ["03/04/2024", "en"],
    ["2023-02-29", null],
    ["March 5", "en"],
    ["March 2024", "en"],
    ["3 days ago", "en"],
    ["1403/01/15", "fa"],
    ["42", null],
  ])("makes no guess at %s on a page in %s", (raw, language) => {
    expect(parseDate(raw, { language })).toBeNull();
  });

  it("keeps only the day where a zone's name could mean several", () => {
    expect(parseDate("5 March 2024 10:00 IST", { language: "en" })).toBe("2024-03-05");
  });

  it("reads back whatever a locale writes", () => {
    const languages = "en-US en-GB de fr es it pt-BR nl pl cs ru uk el tr fi sv hu ja ko zh vi id hi ar-EG th".split(
      " ",
    );
    const day = fc.date({ min: new Date("1990-01-01"), max: new Date("2050-01-01"), noInvalidDate: true });
    const style = fc.constantFrom("long", "medium", "full");
    const property = fc.property(day, fc.constantFrom(...languages), style, (date, language, dateStyle) => {
      const written = new Intl.DateTimeFormat(language, { dateStyle, timeZone: "UTC" }).format(date);
      expect(parseDate(written, { language }), written).toBe(date.toISOString().slice(0, 10));
    });
    fc.assert(property, { seed: 3, numRuns: 500 });
  });
});
