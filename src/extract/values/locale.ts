/** What a page says about how it writes values: a BCP 47 tag, and an ISO 4217 code where that is known. */
export type Locale = { language: string | null; currency?: string | null };

const MAX_REMEMBERED_TAGS = 200;

/** Intl's formatters are slow to build, so what is learnt from them is kept. Pages choose the tags, hence the bound. */
export function perLanguage<T>(learn: (tag: string) => T): (language: string | null) => T | null {
  const known = new Map<string, T | null>();
  return (language) => {
    if (!language) return null;
    if (!known.has(language)) {
      if (known.size >= MAX_REMEMBERED_TAGS) known.clear();
      const tag = supportedTag(language);
      known.set(language, tag ? learn(tag) : null);
    }
    return known.get(language) ?? null;
  };
}

/** Intl falls back to the machine's own locale for a tag that it does not know, which must not decide a value. */
function supportedTag(language: string): string | null {
  const tag = /[a-z]{2,3}(?:-[a-z]{4})?(?:-[a-z]{2}\b)?/i.exec(language.replaceAll("_", "-"))?.[0];
  return tag ? (Intl.NumberFormat.supportedLocalesOf(tag)[0] ?? null) : null;
}

export const decimalMarkOf = perLanguage((tag) =>
  new Intl.NumberFormat(tag, { numberingSystem: "latn" }).format(1.5).includes(",") ? "," : ".",
);
