import { Markup } from "../markup.js";

/** A tone's class sets `--tone`, with which the element and all inside it are drawn. The web page builds on this. */
export const STYLESHEET = new Markup(`
:root {
  color-scheme: light dark;
  --text: #1a2130; --dim: #566074; --page: #f5f6fa; --card: #fff; --panel: #f3f5f9; --line: #dde1ea;
  --bad: #c0202f; --warn: #8a5700; --good: #137038; --info: #2554cf; --shade: #2554cf12; --marked: #ffeaa6;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --text: #e4e9f2; --dim: #9ea9bc; --page: #0d1119; --card: #151b26; --panel: #1c2432; --line: #2d3748;
    --bad: #ff8a85; --warn: #e9b949; --good: #5bd48a; --info: #8fb3ff; --shade: #8fb3ff17; --marked: #4d3f12;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 68rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.55 system-ui, sans-serif;
  color: var(--text); background: var(--page); overflow-wrap: anywhere; font-variant-emoji: text;
}
h1, h2, h3 { margin: 0; line-height: 1.3; font-weight: 650; }
h1 { font-size: 1.5rem; } h2 { font-size: 1.125rem; } h3 { font-size: 1rem; }
h2 > span:last-child:not(.symbol) { font-size: .95rem; font-weight: 400; }
p { margin: .375rem 0; } .report p { white-space: pre-line; }
pre, code { font: 13px/1.55 var(--mono); font-variant-ligatures: none; }
pre { margin: 0; padding: .55rem .8rem; background: var(--panel); border-radius: 8px; white-space: pre-wrap; }
p code, li code { display: inline-block; padding: 0 .35em; border-radius: 5px; background: var(--panel); }
mark { color: inherit; background: var(--marked); border-radius: 3px; }
summary { cursor: pointer; }
:focus-visible { outline: 2px solid var(--info); outline-offset: 2px; }
.bad { --tone: var(--bad); } .warn { --tone: var(--warn); } .good { --tone: var(--good); }
.info { --tone: var(--info); } .dim, .plain { --tone: var(--dim); }
.symbol, p.dim { color: var(--tone); }

.card, .verdict {
  margin: 0 0 1rem; padding: 1.1rem 1.35rem; border: 1px solid var(--line); border-radius: 14px; background: var(--card);
}
.verdict {
  border-color: color-mix(in srgb, var(--tone) 35%, var(--card));
  background: color-mix(in srgb, var(--tone) 6%, var(--card));
}
.verdict header { display: flex; flex-wrap: wrap; gap: .6rem 1rem; align-items: center; justify-content: space-between; }
.verdict header + * { margin-top: .6rem; }
.verdict h1 { display: flex; gap: .7rem; align-items: start; }
.verdict h1 .symbol {
  flex: none; width: 2rem; border-radius: 50%; font-size: 1rem; line-height: 2rem; text-align: center;
  color: var(--card); background: var(--tone);
}
.finding { border-left: 4px solid var(--tone); }
.tags > * { padding: .15rem .6rem; border-radius: 1rem; font-size: 12.5px; color: var(--dim); background: var(--panel); }
.tags > code { color: var(--text); }
figure { margin: .75rem 0; } figcaption { margin-bottom: .2rem; color: var(--dim); font-size: 13px; }
dl { display: grid; grid-template-columns: 5.5rem minmax(0, 1fr); margin: .375rem 0; }
dt { grid-column: 1; padding-top: .375rem; font-weight: 600; color: var(--dim); } dd { grid-column: 2; margin: 0; }
dd + dd > :first-child { margin-top: 0; }
.command {
  display: flex; align-items: start; margin: .375rem 0; border: 1px solid var(--line); border-radius: 8px;
  background: var(--panel);
}
.command pre { flex: 1; min-width: 0; padding: .4rem .8rem; } .command span { white-space: nowrap; }
table { width: 100%; margin-top: .75rem; border-collapse: collapse; }
th, td { padding: .5rem 1rem .5rem 0; text-align: left; vertical-align: baseline; }
thead th { font-size: 13px; color: var(--dim); } tbody tr { border-top: 1px solid var(--line); }
tbody th { width: 32%; font-weight: 600; } td:nth-child(2) { white-space: nowrap; } td:last-child { padding-right: 0; }
.path { margin: .6rem 0; padding: 0; }
.path li { position: relative; display: grid; grid-template-columns: 2rem 3.5rem minmax(0, 1fr); align-items: baseline; }
.path li:not(:last-child)::before { content: ""; position: absolute; top: 1rem; left: 9px; height: 100%; border-left: 2px solid var(--line); }
.path .mark { position: relative; width: 20px; height: 20px; font-size: 12px; line-height: 20px; }
.path b + b { margin-left: -.2rem; } .path p { padding-left: .6rem; } .path .bad p { font-weight: 600; }
.start { padding-block: .7rem; margin-bottom: .5rem; } .start > summary h2 { display: inline; font-size: 1rem; }

.row {
  display: grid; grid-template-columns: minmax(0, 25fr) minmax(0, 46fr) minmax(0, 29fr); column-gap: 1.75rem;
  padding: 0 .5rem; font-size: 14px;
}
.untimed .row { grid-template-columns: minmax(0, 1fr) minmax(0, 2fr); }
.heading { align-items: end; margin-top: 1rem; padding-bottom: .25rem; }
.heading h3 { font-size: 12px; letter-spacing: .05em; text-transform: uppercase; color: var(--dim); }
.ruler { position: relative; height: 1.2rem; font-size: 12px; color: var(--dim); white-space: nowrap; }
.ruler span { position: absolute; transform: translateX(-50%); }
.timeline details { border-top: 1px solid var(--line); }
summary.row::-webkit-details-marker { display: none; }
summary.row:hover, [open] > summary.row { background: var(--panel); }
.label, .status { padding: .3rem 0; } .label { padding-left: 1rem; font-weight: 550; } .nested { padding-left: 2rem; }
.label::before { content: "▸" / ""; display: inline-block; width: 1rem; margin-left: -1rem; color: var(--dim); }
[open] > summary > .label::before { content: "▾" / ""; }
.status { padding-left: 1.2rem; } .status span { display: inline-block; } .status .symbol { width: 1.2rem; margin-left: -1.2rem; }
.bad > summary > .status, .warn > summary > .status { color: var(--tone); font-weight: 550; }
.row small { grid-column: 1 / -1; padding: 0 0 .3rem 1rem; font-size: 12.5px; color: var(--dim); }
.timeline details > div { margin: .25rem .5rem .75rem 1.5rem; }
.track { position: relative; min-height: 1.9rem; background: var(--zoom); }
.track > * { position: absolute; top: 1rem; } .track .bar { transform: translateY(-50%); }
.track .mark { transform: translate(-50%, -50%); }
.bar { height: 6px; border-radius: 3px; background: var(--tone, var(--dim)); opacity: .45; }
.bar.pending { background: repeating-linear-gradient(90deg, var(--tone, var(--dim)) 0 6px, transparent 6px 10px); border-radius: 0; height: 4px; }
.mark {
  display: inline-block; width: 15px; height: 15px; border-radius: 50%; font: 10px/15px system-ui, sans-serif;
  text-align: center; color: var(--card); background: var(--tone);
}
.mark.bad { border-radius: 4px; }
.mark.plain { width: 10px; height: 10px; border: 2px solid var(--tone); background: var(--card); }
.legend { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; margin: .9rem .5rem .375rem; font-size: 13px; color: var(--dim); }
.legend span { display: inline-flex; gap: .4rem; align-items: center; } .legend .bar { width: 26px; }
.swatch { flex: none; width: 22px; height: 14px; border: 1px solid var(--line); background: var(--shade); }

@media (max-width: 44rem) {
  body { margin: 1rem auto; padding: 0 .6rem; } .card, .verdict { padding: .9rem; } h1 { font-size: 1.25rem; }
  dl, tbody th, td { display: block; width: auto; } thead { display: none; } th, td { padding: .15rem 0; }
  tbody tr { display: block; padding: .4rem 0; }
  .row, .untimed .row { grid-template-columns: minmax(0, 1fr) minmax(0, 1fr); column-gap: .5rem; padding: 0; }
  .heading h3 { grid-column: 1 / -1; }
  .track, .ruler { order: 1; grid-column: 1 / -1; margin: 0 .75rem; } .track { min-height: 1.4rem; margin-bottom: .35rem; }
  .track:empty { display: none; } .track > * { top: .7rem; }
}
@media (forced-colors: active) { .bar, .mark, .track, .swatch { forced-color-adjust: none; } }
`);
