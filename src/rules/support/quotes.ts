import type { CodeLine } from "../../model/memory.js";
import type { Evidence } from "../../model/report.js";
import { comparePlaces, type Place, type Run, type Sighting, spanSeconds } from "../../startup/index.js";

const MOST_QUOTES = 20;

export function quotePlace({ source, line, text, words }: Place): Evidence {
  return { source, line, text, words };
}

export function quoteSighting(seen: Sighting): Evidence {
  if (seen.count === 1) return quotePlace(seen.first);
  const span = Math.round(spanSeconds(seen));
  return { ...quotePlace(seen.first), count: seen.count, spanSeconds: span > 0 ? span : undefined };
}

/** In the order in which they were first seen, and each line once. */
export function quoteAll(sightings: Sighting[]): Evidence[] {
  const quotes = sightings.toSorted((a, b) => comparePlaces(a.first, b.first)).map(quoteSighting);
  return [...new Map(quotes.map((quote) => [`${quote.source}:${quote.line}`, quote])).values()].slice(0, MOST_QUOTES);
}

/** What the cluster answered, in words. */
export function quoteAnswer(text: string): Evidence {
  return { source: "cluster", line: 0, text };
}

/** The line of the program's source, where that was at hand. */
export function quoteSource(code: CodeLine | undefined, { sourceLines }: Run): Evidence[] {
  const found = sourceLines.find(({ file, line }) => `${file}:${line}` === code?.location);
  return found ? [{ source: found.path, line: found.line, text: found.text }] : [];
}
