const ZONE_HOURS: Record<string, number> = {
  ...{
    Z: 0,
    UT: 0,
    UTC: 0,
    GMT: 0,
    WET: 0,
    WEST: 1,
    BST: 1,
    CET: 1,
    CEST: 2,
    MEZ: 1,
    MESZ: 2,
    EET: 2,
    EEST: 3,
    MSK: 3,
  },
  ...{ EST: -5, EDT: -4, CST: -6, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7, AKST: -9, AKDT: -8, HST: -10, BRT: -3 },
  ...{ WIB: 7, HKT: 8, SGT: 8, AWST: 8, JST: 9, KST: 9, AEST: 10, AEDT: 11, NZST: 12, NZDT: 13 },
};

const TIME = new RegExp(
  String.raw`(?<![\d:+])(?<lead>(?:午前|午後|上午|下午|오전|오후) ?)?(?<hour>\d{1,2})` +
    String.raw`(?:(?::|h(?=\d)|[時时시] ?)(?<minute>\d\d)(?:[分분]|:(?<second>\d\d)(?:[.,](?<fraction>\d{1,9}))?)?|(?= ?[ap]\.?m\b(?! \d)))` +
    String.raw`(?: ?(?<half>[ap])\.? ?m\b\.?)?(?: Uhr)?` +
    String.raw`(?: ?\(?(?<zone>Z|UT|[A-Z]{1,3}[TZ]|UTC|MSK|WIB)\b)?(?: ?(?<offset>[+-]\d\d?(?::?\d\d)?)(?![\d:]))?`,
  "i",
);

/** `sinceMidnightMs` is from UTC's midnight of the written date. Null if the time is impossible or its zone unknown. */
export type TimeOfDay = { sinceMidnightMs: number | null; rest: string };

function offsetMinutes(zone: string | undefined, offset: string | undefined): number | null {
  const [, sign, hours, minutes = "0"] = /^([+-])(\d\d?):?(\d\d)?$/.exec(offset ?? "") ?? [];
  if (hours && Number(hours) <= 14) return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  if (!zone) return 0;
  const known = ZONE_HOURS[zone.toUpperCase()];
  if (known !== undefined) return known * 60;
  // In lower case it was an ordinary word, such as "at".
  return zone === zone.toUpperCase() ? null : 0;
}

/** Takes the time of day out of a text. A time with no zone is read as UTC. */
export function takeTimeOfDay(text: string): TimeOfDay {
  const match = TIME.exec(text);
  if (!match?.groups) return { sinceMidnightMs: null, rest: text };
  const { lead, hour, minute = "0", second = "0", fraction = "0", half, zone, offset } = match.groups;
  const rest = `${text.slice(0, match.index)} ${text.slice(match.index + match[0].length)}`;

  const afternoon = /p|後|下|후/i.test(half ?? lead ?? "");
  const hours = (half || lead) && Number(hour) <= 12 ? (Number(hour) % 12) + (afternoon ? 12 : 0) : Number(hour);
  const ahead = offsetMinutes(zone, offset);
  if (ahead === null || hours > 24 || Number(minute) > 59 || Number(second) > 60)
    return { sinceMidnightMs: null, rest };
  const seconds = (hours * 60 + Number(minute) - ahead) * 60 + Number(second);
  return { sinceMidnightMs: seconds * 1000 + Number(fraction.padEnd(3, "0").slice(0, 3)), rest };
}
