import type { Evidence, Step } from "../../model/report.js";
import { excerpt, whereSeen } from "../excerpt.js";
import { type Markup, markup } from "../markup.js";
import { stepOf } from "../step.js";
import type { Mark } from "../symbols.js";

const QUOTE_LENGTH = 1000;
const FLAG = /(?<= )(--?[\w-]{1,24})/;
const CODE_SPAN = /`([^`]{1,2000})`/;

/** Words always stand beside it, so a screen reader skips it. */
export function symbolOf({ symbol, tone }: Mark): Markup {
  return markup`<span class="symbol ${tone}" aria-hidden="true">${symbol}</span>`;
}

export function quote(evidence: Evidence): Markup {
  const { source, line, words = "" } = evidence;
  const text = excerpt(evidence, QUOTE_LENGTH);
  // Marking most of a quote would point at nothing.
  const at = words !== "" && words.length < text.length * 0.8 ? text.indexOf(words) : -1;
  const shown = at < 0 ? text : markup`${text.slice(0, at)}<mark>${words}</mark>${text.slice(at + words.length)}`;
  return markup`<figure data-source="${source}" data-line="${line}"><figcaption>${whereSeen(evidence)}</figcaption>\
<pre>${shown}</pre></figure>\n`;
}

/** Labels and their items. A label with no item is left out. */
export function fields(labelled: Record<string, readonly (string | Step | undefined)[]>): Markup | false {
  const entries = Object.entries(labelled).flatMap(([label, all]) => {
    const items = all.flatMap((item) => (item ? markup`<dd>${prose(item)}</dd>` : []));
    return items.length > 0 ? markup`<dt>${label}</dt>${items}\n` : [];
  });
  return entries.length > 0 && markup`<dl>${entries}</dl>\n`;
}

export function prose(item: string | Step): Markup {
  const { text, commands } = stepOf(item);
  const parts = text.split(CODE_SPAN).map((part, at) => (at % 2 === 1 ? markup`<code>${part}</code>` : part));
  return markup`${text && markup`<p>${parts}</p>`}${commands.map(commandBlock)}`;
}

export function commandBlock(command: string): Markup {
  // A browser would break a line between the hyphens of a flag.
  const parts = command.split(FLAG).map((part, at) => (at % 2 === 1 ? markup`<span>${part}</span>` : part));
  return markup`<div class="command"><pre>${parts}</pre></div>`;
}
