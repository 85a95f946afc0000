/** Colours, type, the page's frame and its controls. */
export const BASE_STYLE = `
:root {
  color-scheme: light dark;
  --page: #f7f8fa; --card: #fff; --well: #f1f3f6; --line: #e2e5ea; --edge: #c3c9d3;
  --ink: #171a21; --quiet: #5b6473; --accent: #3256d0; --on-accent: #fff;
  --good: #17754a; --warn: #8f5600; --bad: #c0282d;
  --good-fill: #30a46c; --warn-fill: #e9a322; --bad-fill: #e5484d; --accent-fill: #6b8af0;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1014; --card: #16191f; --well: #1f232b; --line: #292e38; --edge: #454c5a;
    --ink: #e8eaee; --quiet: #9aa3b2; --accent: #93acff; --on-accent: #0e1014;
    --good: #5fd39b; --warn: #f2be5c; --bad: #ff9192; --accent-fill: #5b7be6;
  }
}
* { box-sizing: border-box; min-width: 0 }
[hidden] { display: none !important }
html { overflow-y: scroll; background: var(--page) }
body { margin: 0; color: var(--ink); font: 0.875rem/1.5 Inter, system-ui, sans-serif; overflow-wrap: break-word }
h1, h2, h3, p, dl, dd, ul, ol, pre, figure { margin: 0 }
h1 { font-size: 1.5rem; font-weight: 650; letter-spacing: -0.02em; line-height: 1.25 }
h2, h3 { font-size: 0.9375rem; font-weight: 600 }
b, strong { font-weight: 600 }
a { color: var(--accent); text-decoration: none }
a:hover, p a { text-decoration: underline; text-underline-offset: 2px }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
main:focus-visible { outline: none }
code, pre, textarea, .mono { font-family: var(--mono); font-size: 0.8125rem }
pre { padding: 0.75rem; border-radius: 6px; background: var(--well); white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 2 }
summary { cursor: pointer; color: var(--quiet) }
details[open] > summary { margin-bottom: 0.5rem }
small, .quiet { color: var(--quiet); font-weight: 400 }
small { font-size: 0.8125rem }
time { white-space: nowrap }
.unseen, .skip:not(:focus) { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
.skip { position: absolute; z-index: 2; margin: 0.5rem; padding: 0.5rem 1rem; background: var(--card) }

.top { background: var(--card); border-bottom: 1px solid var(--line) }
.top nav, main { max-width: 78rem; margin: 0 auto; padding: 0 1.5rem }
.top nav { display: flex; align-items: center; gap: 0.25rem; height: 3.25rem; white-space: nowrap }
.top nav > a { flex: none }
.top .place { padding: 0.3rem 0.65rem; border-radius: 6px; color: var(--quiet); font-weight: 500; text-decoration: none }
.top .place:hover, .top .place[aria-current] { color: var(--ink); background: var(--well) }
.top .button { margin-left: auto }
.brand { display: flex; align-items: center; gap: 0.45rem; margin-right: 1rem; color: var(--ink); font-size: 1.05rem; font-weight: 700 }
.brand svg { width: 1.4rem; fill: var(--accent) }
main, .stack { display: flex; flex-direction: column; gap: 1rem }
main { padding-block: 1.5rem 3rem }
#lost { position: fixed; inset: auto 1rem 1rem auto; z-index: 2; margin-left: 1rem }
.row { display: flex; flex-wrap: wrap; align-items: center; gap: 0.5rem }
.spread { justify-content: space-between; gap: 0.5rem 1rem }
.columns { display: grid; grid-template-columns: 1fr 1fr; gap: 1rem }
.columns.wide-left { grid-template-columns: 3fr 2fr; align-items: start }
.workbench { display: grid; grid-template: auto 1fr / 2fr 3fr; gap: 1rem; align-items: start }
.workbench > #trial { grid-area: 1 / 2 / span 2 }
.subject { font-size: 1.15rem }
.tabs { display: flex; gap: 0.25rem; overflow-x: auto; box-shadow: inset 0 -1px var(--line) }
.tabs a { flex: none; padding: 0.5rem 0.7rem; border-bottom: 2px solid transparent; color: var(--quiet); font-weight: 500; text-decoration: none; outline-offset: -2px }
.tabs a:hover, .tabs a[aria-current] { color: var(--ink) }
.tabs a[aria-current] { border-color: var(--accent) }
.filters a { padding: 0.2rem 0.7rem; border: 1px solid var(--line); border-radius: 1rem; background: var(--card); color: var(--quiet) }
.filters a[aria-current] { border-color: var(--ink); color: var(--ink) }

button, .button, input, select, textarea {
  padding: 0.35rem 0.75rem; border: 1px solid var(--edge); border-radius: 6px; background: var(--card); color: var(--ink);
}
button, .button, input, select { font: inherit }
button, .button { display: inline-block; font-weight: 500; white-space: nowrap; cursor: pointer }
button:hover, .button:hover { background: var(--well); text-decoration: none }
.primary, .primary:hover { border-color: var(--accent); background: var(--accent); color: var(--on-accent) }
.primary:hover { filter: brightness(1.1) }
.danger { color: var(--bad) }
input, select, textarea { max-width: 100%; padding-inline: 0.6rem; accent-color: var(--accent) }
textarea { line-height: 1.5; resize: vertical }
::placeholder { color: var(--quiet); opacity: 0.7 }
[aria-invalid="true"] { border-color: var(--bad) }
.control { display: grid; gap: 0.25rem; align-content: start }
.control label, legend { padding: 0; font-weight: 500 }
.controls { display: grid; grid-template-columns: repeat(auto-fit, minmax(7rem, 1fr)); gap: 0.75rem }
.grow { flex: 1 1 14rem }
fieldset { margin: 0; padding: 0; border: 0 }
legend { margin-bottom: 0.25rem }
.choices { display: grid; grid-template-columns: 1fr 1fr; gap: 0.5rem }
.choices label { padding: 0.5rem 0.65rem; border: 1px solid var(--edge); border-radius: 6px; cursor: pointer }
.choices label:has(:checked) { border-color: var(--accent); background: color-mix(in srgb, var(--accent) 7%, var(--card)) }
.choices input { margin: 0 0.4rem 0 0; vertical-align: -2px }
.choices small { display: block }

@media (max-width: 56rem) {
  .columns, .columns.wide-left, .workbench { grid-template: none / 1fr }
  .workbench > #trial { grid-area: auto }
}
@media (max-width: 36rem) {
  .top nav, main { padding-inline: 0.75rem }
  .top nav { gap: 0 }
  .top .place { padding-inline: 0.5rem }
  .brand { margin-right: 0.25rem }
  .tabs { flex-wrap: wrap; gap: 0 }
  input, select, textarea { font-size: 1rem }
}
`;
