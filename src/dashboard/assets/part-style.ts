/** Cards, tables, badges and plots. A tone sets --tone for text and --fill for areas. */
export const PART_STYLE = `
.plain { --tone: var(--quiet); --fill: var(--edge) }
.info { --tone: var(--accent); --fill: var(--accent-fill) }
.good { --tone: var(--good); --fill: var(--good-fill) }
.warn { --tone: var(--warn); --fill: var(--warn-fill) }
.bad { --tone: var(--bad); --fill: var(--bad-fill) }
.badge { display: inline-block; padding: 0.05rem 0.5rem; border-radius: 1rem; background: color-mix(in srgb, var(--fill) 16%, var(--card)); color: var(--tone); font-size: 0.75rem; font-weight: 600; white-space: nowrap }
.notice { display: grid; gap: 0.25rem; padding: 0.7rem 1rem; border: 1px solid color-mix(in srgb, var(--fill) 45%, var(--card)); border-radius: 8px; background: color-mix(in srgb, var(--fill) 9%, var(--card)) }
.notice strong { color: var(--tone) }
.notice ul { padding-left: 1.2rem }

.card { display: flex; flex-direction: column; gap: 0.75rem; padding: 1rem; border: 1px solid var(--line); border-radius: 8px; background: var(--card) }
.card > .scroll { margin-inline: -1rem }
.card > .scroll:last-child { margin-bottom: -1rem }
.card > .scroll:first-child { margin-top: -1rem }
.card > .scroll:first-child thead th { border-top: 0 }
.empty { display: grid; justify-items: center; gap: 0.5rem; margin-block: auto; padding: 2rem 1rem; text-align: center }
.empty p { max-width: 34rem; color: var(--quiet) }
.figures { display: flex; flex-wrap: wrap; gap: 0.5rem 2rem }
.figures dt { color: var(--quiet); font-size: 0.8125rem }
.figures dd { font-size: 1.35rem; font-weight: 600; font-variant-numeric: tabular-nums; line-height: 1.3 }
.figures a { color: inherit }
.dot::before { content: ""; display: inline-block; width: 0.5rem; height: 0.5rem; margin-right: 0.35rem; border-radius: 2px; background: var(--fill) }
.facts { display: grid; grid-template-columns: max-content 1fr; gap: 0.35rem 1.25rem }
.manual .facts { grid-template-columns: 2.5rem 1fr }
.facts dt { color: var(--quiet) }
.lines { display: grid; gap: 0.6rem; padding: 0; list-style: none }
.lines .row { row-gap: 0 }

.scroll { position: relative; overflow-x: auto; outline-offset: -2px }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 0.45rem 0.6rem; border-top: 1px solid var(--line); text-align: left; vertical-align: baseline }
th:first-child, td:first-child { padding-left: 1rem }
th:last-child, td:last-child { padding-right: 1rem }
thead th { color: var(--quiet); font-size: 0.75rem; font-weight: 500; white-space: nowrap }
tbody th { font-weight: 500; white-space: nowrap }
.number { text-align: right; white-space: nowrap }
.tight { white-space: nowrap }
.slim { width: 1%; white-space: nowrap }
.prose { min-width: 14rem; overflow-wrap: anywhere }
.clip { display: block; width: max-content; max-width: 17rem; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.clip.long { max-width: min(34rem, 70vw) }
.text { white-space: pre-wrap; overflow-wrap: anywhere }
.tall { max-height: 20rem; overflow-y: auto }
del, ins { padding: 0.05rem 0.3rem; border-radius: 4px; background: color-mix(in srgb, var(--fill) 14%, var(--card)); text-decoration: none }

svg { display: block }
.bar { width: 100%; min-width: 7rem; height: 0.5rem; border-radius: 0.25rem; background: var(--well) }
.bar rect { fill: var(--fill) }
td > .bar { margin-block: 0.4rem 0.3rem }
.jobs th, .jobs td { vertical-align: top }
.jobs tbody :is(th, td) { padding-block: 0.75rem }
.fills { display: grid; grid-template-columns: fit-content(9rem) minmax(4rem, 1fr) repeat(2, max-content); gap: 0.35rem 0.75rem; align-items: center; font-variant-numeric: tabular-nums }
.fills.full { grid-template-columns: fit-content(12rem) minmax(4rem, 1fr) repeat(2, max-content) 7rem fit-content(18rem); gap: 0.5rem 1.25rem }
.fills > div { display: contents }
.fills .clip { max-width: 100% }
.fills .head { color: var(--quiet); font-size: 0.75rem }
.fills .bad :is(a, b) { color: var(--bad) }
.fills .warn :is(a, b) { color: var(--warn) }
.fills a { color: inherit }
.meter { width: 100%; height: 1rem; overflow: visible }
.meter .track { fill: var(--well) }
.meter .level { fill: var(--fill) }
.meter .lost { fill: none; stroke: var(--fill); stroke-dasharray: 3 3 }
.meter line { stroke: var(--ink); stroke-width: 2 }
.spark { width: 7rem; height: 1.25rem; overflow: visible }
.spark polyline { fill: none; stroke: var(--fill); stroke-width: 1.5 }
.spark polygon { fill: var(--fill); opacity: 0.16 }
.spark circle { fill: var(--fill) }
.plot { width: 100%; height: 13rem; overflow: visible }
.plot svg { overflow: visible }
.plot text { fill: var(--quiet); font-size: 0.75rem }
.plot .grid { stroke: var(--line) }
.plot .step { stroke: var(--accent); stroke-width: 2; stroke-linecap: round }
.plot circle { fill: var(--card); stroke: var(--accent); stroke-width: 2 }
.plot-frame { padding: 0.75rem 0.5rem 1.75rem 4.25rem }

.manual { display: grid; grid-template-columns: 15rem 1fr; gap: 1.5rem; align-items: start }
.manual > nav { position: sticky; top: 1rem; display: grid; gap: 0.25rem; max-height: calc(100vh - 2rem); padding: 0.25rem; overflow-y: auto }
.manual > nav a { color: inherit }
.manual > nav h2:not(:first-child) { margin-top: 1rem }
.method { display: inline-block; width: 3.2rem; color: var(--tone); font-weight: 700 }
.manual tbody th { width: 24% }
.type { width: 34%; min-width: 9rem }
.card:target { border-color: var(--accent) }
.card { scroll-margin-top: 1rem }

@media (max-width: 56rem) {
  .figures { column-gap: 1rem }
  .prose { min-width: 8.5rem }
  .manual { grid-template-columns: 1fr }
  .manual > nav { position: static; max-height: 16rem }
  .fills.full { grid-template-columns: fit-content(7rem) minmax(3rem, 1fr) repeat(2, max-content) }
  .fills.full .extra, .jobs thead { display: none }
  .jobs tr { display: grid; grid-template-columns: 1fr max-content; gap: 0.4rem; padding: 0.75rem 1rem }
  .jobs tr + tr { border-top: 1px solid var(--line) }
  .jobs tbody :is(th, td) { padding: 0; border: 0; white-space: normal }
  .jobs td:nth-child(3) { grid-column: 1 / -1 }
  .jobs td:is(:nth-child(2), :nth-child(5)) { text-align: right }
  .jobs .clip { max-width: 100% }
}
`;
