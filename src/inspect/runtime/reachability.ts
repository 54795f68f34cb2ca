import { OutOfBudget, type Range, WORD, wordAt } from "../memory/memory.js";
import { type PointerMap, PointerMaps } from "./pointer-maps.js";
import { stackRoots } from "./roots.js";
import type { Runtime } from "./runtime.js";
import { type Slots, SpanMap } from "./spans.js";

const MOST_SPANS_ENTERED = 40_000;
const CHUNK = 64 * 1024;
const [UNSEEN, TO_SCAN, SCANNED] = [0, 1, 2];

/** A span, with a state for each of its slots. */
interface Entered extends Slots {
  marks: Uint8Array;
}

/**
 * Follows pointers from the globals and the stacks, as the collector would, and adds to `reached` each of the `wanted`
 * objects that it comes to. Where it returns true, the rest are garbage. Throws where its budget runs out.
 */
export async function trace(runtime: Runtime, wanted: ReadonlySet<number>, reached: Set<number>): Promise<boolean> {
  const spans = new SpanMap();
  const pointers = new PointerMaps(runtime.image, runtime.spans);
  await runtime.spans.visit((span) => {
    if (!span.hasPointers) return;
    spans.add(span);
    pointers.add(span);
  });
  const marker = new Marker(runtime, spans, pointers);
  for (const [section, isPointer] of pointers.ofGlobals()) await marker.scanLarge(section, isPointer);
  const sawAll = await runtime.goroutines.visit((goroutine) => {
    for (const word of stackRoots(runtime.image, goroutine)) marker.mark(word);
  });
  do {
    for (const address of wanted) if (marker.stateOf(address)) reached.add(address);
  } while (reached.size < wanted.size && (await marker.scanWaiting()));
  return sawAll;
}

class Marker {
  private readonly entered = new Map<number, Entered>();
  /** Whole spans wait their turn, so that one read serves many objects. */
  private readonly waiting = new Set<Entered>();
  private readonly scratch = Buffer.allocUnsafe(CHUNK);

  constructor(
    private readonly runtime: Runtime,
    private readonly spans: SpanMap,
    private readonly pointers: PointerMaps,
  ) {}

  mark(address: number): void {
    const slots = this.spans.at(address);
    if (!slots) return;
    const span = this.entered.get(slots.start) ?? this.enter(slots);
    const slot = Math.floor((address - span.start) / span.slotSize);
    if (span.marks[slot] !== UNSEEN) return;
    span.marks[slot] = TO_SCAN;
    this.waiting.add(span);
  }

  /** Undefined outside the spans that hold pointers. */
  stateOf(address: number): number | undefined {
    const slots = this.spans.at(address);
    if (!slots) return undefined;
    return this.entered.get(slots.start)?.marks[Math.floor((address - slots.start) / slots.slotSize)] ?? UNSEEN;
  }

  /** Says whether there was anything left to scan. */
  async scanWaiting(): Promise<boolean> {
    const batch = [...this.waiting];
    for (const span of batch) {
      this.waiting.delete(span);
      const isPointer = this.pointers.ofSpan(span);
      if (span.slotSize > CHUNK)
        await this.scanLarge({ start: span.start, end: span.start + span.slotSize }, isPointer);
      else this.scanSlots(span, isPointer);
      await this.runtime.image.memory.pace();
    }
    return batch.length > 0;
  }

  async scanLarge({ start, end }: Range, isPointer: PointerMap): Promise<void> {
    for (let from = start; from < end; from += CHUNK) {
      this.markAll(this.read(from, Math.min(CHUNK, end - from)), from, isPointer);
      await this.runtime.image.memory.pace();
    }
  }

  private enter(slots: Slots): Entered {
    if (this.entered.size >= MOST_SPANS_ENTERED) throw new OutOfBudget();
    const span = { ...slots, marks: new Uint8Array(slots.slots) };
    this.entered.set(span.start, span);
    return span;
  }

  private scanSlots({ start, slotSize, marks }: Entered, isPointer: PointerMap): void {
    const [first, last] = [marks.indexOf(TO_SCAN), marks.lastIndexOf(TO_SCAN)];
    if (first < 0) return;
    const bytes = this.read(start + first * slotSize, (last - first + 1) * slotSize);
    for (let slot = first; slot <= last; slot++) {
      if (marks[slot] !== TO_SCAN) continue;
      marks[slot] = SCANNED;
      const object = bytes.subarray((slot - first) * slotSize, (slot - first + 1) * slotSize);
      this.markAll(object, start + slot * slotSize, isPointer);
    }
  }

  private markAll(bytes: Buffer, start: number, isPointer: PointerMap): void {
    for (let at = 0; at + WORD <= bytes.length; at += WORD) {
      const word = wordAt(bytes, at);
      if (this.stateOf(word) === UNSEEN && isPointer(start + at, wordAt(bytes, 0))) this.mark(word);
    }
  }

  private read(address: number, length: number): Buffer {
    const { memory } = this.runtime.image;
    return length <= CHUNK ? memory.fill(this.scratch.subarray(0, length), address) : memory.bytes(address, length);
  }
}
