import { type Host, type Input, readInputs } from "../engine.js";
import type { ByteSink } from "../model/evidence.js";
import { safeLine, safeLines } from "../render/sanitize.js";
import { asUtf8 } from "../util/text.js";
import type { NumberedLine } from "./messages.js";

const NEIGHBORS = 5;
/** Masking reads these lines too, since a private key or a Secret's data may begin among them. */
const LEAD_IN = 200;
const KEPT_BYTES = 64 * 1024;
const SHOWN_CHARACTERS = 2000;
const NEWLINE = 0x0a;

const SKIP: ByteSink = { write() {}, flush() {}, end() {} };

/** Reads the inputs again as far as a quoted line, so that nothing of them stays in memory. Empty if it is not there. */
export async function linesAround(inputs: Input[], host: Host, source: string, line: number): Promise<NumberedLine[]> {
  const first = Math.max(1, line - NEIGHBORS - LEAD_IN);
  const texts = await new Promise<Map<number, string>>((resolve, reject) => {
    const open = (origin: { source: string; firstLine?: number }): ByteSink => {
      const { firstLine = 1 } = origin;
      if (safeLine(origin.source) !== source || firstLine > line) return SKIP;
      return asUtf8(keeping(firstLine, first, line + NEIGHBORS, (kept) => kept.has(line) && resolve(kept)));
    };
    readInputs(inputs, { open, observe() {} }, host).then(() => resolve(new Map()), reject);
  });
  const masked = safeLines(`${[...texts.values()].join("\n")}\n`).split("\n");
  return [...texts.keys()]
    .map((number, at) => ({ number, text: clipped(masked[at] ?? "") }))
    .filter(({ number }) => number >= line - NEIGHBORS);
}

function clipped(text: string): string {
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)} …` : text;
}

/** Keeps the lines from `first` to `last` of an input that begins at line `start`. */
function keeping(start: number, first: number, last: number, onDone: (kept: Map<number, string>) => void): ByteSink {
  const kept = new Map<number, string>();
  const decoder = new TextDecoder();
  let number = start;
  return {
    write(chunk: Uint8Array): void {
      for (let from = 0; from < chunk.length && number <= last; ) {
        const newline = chunk.indexOf(NEWLINE, from);
        const end = newline < 0 ? chunk.length : newline;
        const before = kept.get(number) ?? "";
        if (number >= first && before.length < KEPT_BYTES) {
          kept.set(number, before + decoder.decode(chunk.subarray(from, end), { stream: newline < 0 }));
        }
        if (newline >= 0) number++;
        from = end + 1;
      }
      if (number > last) onDone(kept);
    },
    flush(): void {},
    end: () => onDone(kept),
  };
}
