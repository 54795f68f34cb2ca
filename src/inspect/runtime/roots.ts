import type { Image } from "../image/image.js";
import { attempt, expect, isAddress, WORD, wordsOf } from "../memory/memory.js";
import type { Goroutine } from "./goroutines.js";
import type { StackFrame } from "./stack.js";

// https://github.com/golang/go/blob/go1.26.0/src/runtime/stkframe.go (`getStackMap`)
const STACK_MAP_TABLE = 1;
const ARGUMENT_MAPS = 0;
const LOCAL_MAPS = 1;
const STACK_OBJECTS = 2;
const OBJECT_RECORD_SIZE = 16;
const MOST_OBJECTS = 10_000;

/**
 * The words of a stack that may keep something alive. A frame is full of pointers that its function is done with, an
 * abandoned factory's among them, so the compiler's own maps of live slots decide wherever there are any.
 */
export function stackRoots(image: Image, { stack, bounds }: Goroutine): number[] {
  if (!stack) return wordsOf(image.memory.range(bounds));
  const { bytes, frames } = stack;
  const wasPreempted = frames.some(({ site }) => site.name === "runtime.asyncPreempt");
  const live = wasPreempted ? undefined : attempt(() => frames.flatMap((frame) => liveWords(image, bytes, frame)));
  return live ?? wordsOf(bytes);
}

/** Whether the goroutine is inside a function whose name matches. */
export function isIn({ stack }: Goroutine, place: RegExp): boolean {
  return stack?.frames.some((frame) => isAt(frame, place)) ?? false;
}

/** The pointers that those functions still hold, innermost first. */
export function heldIn(image: Image, { stack }: Goroutine, place: RegExp): number[] {
  const frames = stack?.frames.filter((frame) => isAt(frame, place)) ?? [];
  if (frames.length === 0) return [];
  const words = frames.flatMap((frame) => attempt(() => stack && liveWords(image, stack.bytes, frame)) ?? []);
  return [...new Set(words)].filter(isAddress);
}

function isAt({ site }: StackFrame, place: RegExp): boolean {
  if (!site.isAt.has(place))
    site.isAt.set(
      place,
      site.calls.some((call) => place.test(call.function)),
    );
  return site.isAt.get(place) === true;
}

function liveWords({ functions, constants, processor }: Image, stack: Buffer, { site, offset }: StackFrame): number[] {
  // Locals end below the saved frame pointer; arguments start above the return address or the saved link register.
  const localsEnd = offset + site.frameSize - WORD;
  const argumentsStart = offset + site.frameSize + WORD;
  const index = Math.max(0, functions.tableValue(site.fn, STACK_MAP_TABLE, site.pc));
  const mapped = (maps: number | undefined, startOf: (slots: number) => number): number[] => {
    if (maps === undefined || index >= constants.uint32(maps)) return [];
    const slots = constants.uint32(maps + 4);
    expect(slots * WORD <= stack.length);
    const size = Math.ceil(slots / 8);
    const bits = constants.bytes(maps + 8 + index * size, size);
    const words = wordsOf(stack.subarray(startOf(slots), startOf(slots) + slots * WORD));
    return words.filter((_, slot) => bits.readUInt8(slot >> 3) & (1 << (slot & 7)));
  };
  const locals = functions.data(site.fn, LOCAL_MAPS);
  const hasLocals = site.frameSize > (processor === "arm64" ? 2 * WORD : WORD);
  if (locals === undefined && hasLocals) return wordsOf(stack.subarray(offset, argumentsStart));

  // A variable whose address was taken is in no map. All of them count as live.
  const objects = functions.data(site.fn, STACK_OBJECTS);
  const count = objects === undefined ? 0 : constants.word(objects);
  expect(count <= MOST_OBJECTS);
  const inObjects = Array.from({ length: count }, (_, number) => {
    const record = constants.bytes((objects ?? 0) + WORD + number * OBJECT_RECORD_SIZE, OBJECT_RECORD_SIZE);
    const start = record.readInt32LE(0) + (record.readInt32LE(0) < 0 ? localsEnd : argumentsStart);
    return wordsOf(stack.subarray(start, start + record.readInt32LE(4)));
  });
  return [
    ...mapped(locals, (slots) => localsEnd - slots * WORD),
    ...mapped(functions.data(site.fn, ARGUMENT_MAPS), () => argumentsStart),
    ...inObjects.flat(),
  ];
}
