import type { Constants } from "../memory/constants.js";
import { expect, holds, type Range } from "../memory/memory.js";
import { LONGEST_NAME } from "../names.js";
import type { Module } from "./module.js";
import type { Layout } from "./releases.js";
import type { Processor } from "./segments.js";

// https://github.com/golang/go/blob/go1.26.0/src/runtime/runtime2.go (`_func`)
const RECORD = { name: 4, frameSizes: 16, files: 20, lines: 24, tableCount: 28, unit: 32 };
const ABSENT = 0xffffffff;
const MOST_STEPS = 200_000;
// The runtime comes first in the table, and has wrappers of its own.
const FUNCTIONS_OF_RUNTIME = 1500;
// Type arguments can make a name very long.
const LONGEST_RAW_NAME = 16 * 1024;

export interface GoFunction {
  entry: number;
  record: number;
}

/** The function table: for any pc, its function and what the compiler noted about that spot. */
export class Functions {
  private readonly pcStep: number;
  private highestId: number | undefined;

  constructor(
    private readonly constants: Constants,
    private readonly module: Module,
    private readonly layout: Layout,
    processor: Processor,
  ) {
    this.pcStep = processor === "arm64" ? 4 : 1;
  }

  at(pc: number): GoFunction {
    expect(holds(this.module.text, pc));
    let [low, high] = [0, this.module.functionIndex.count];
    expect(high < 2 ** 31);
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (this.numbered(middle).entry <= pc) low = middle;
      else high = middle;
    }
    return this.numbered(low);
  }

  name({ record }: GoFunction): string {
    return this.nameAt(this.constants.uint32(record + RECORD.name));
  }

  /** As Go prints it, with `[...]` for type arguments. */
  nameAt(offset: number): string {
    const name = this.text(this.module.functionNames, offset, LONGEST_RAW_NAME);
    const [open, close] = [name.indexOf("["), name.lastIndexOf("]")];
    return open >= 0 && close > open ? `${name.slice(0, open)}[...${name.slice(close)}` : name;
  }

  /** Set for the few functions that the runtime treats specially. */
  id({ record }: GoFunction): number {
    return this.constants.byte(record + this.layout.functionRecordSize - 4);
  }

  /** The id of code that the compiler made up. Its number varies, but it has always been the highest. */
  get wrapperId(): number {
    const length = Math.min(FUNCTIONS_OF_RUNTIME, this.module.functionIndex.count);
    this.highestId ??= Math.max(...Array.from({ length }, (_, index) => this.id(this.numbered(index))));
    return this.highestId;
  }

  frameSize(fn: GoFunction, pc: number): number {
    return this.value(fn, RECORD.frameSizes, pc);
  }

  position(fn: GoFunction, pc: number): { file: string; line: number } {
    const [file, line] = [this.value(fn, RECORD.files, pc), this.value(fn, RECORD.lines, pc)];
    if (file < 0 || line < 0) return { file: "?", line: 0 };
    const unit = this.constants.uint32(fn.record + RECORD.unit);
    const offset = this.constants.uint32(this.module.units + (unit + file) * 4);
    return { file: this.text(this.module.fileNames, offset, LONGEST_NAME), line };
  }

  /** What the function's numbered table holds for that pc, or -1. */
  tableValue(fn: GoFunction, table: number, pc: number): number {
    if (table >= this.constants.uint32(fn.record + RECORD.tableCount)) return -1;
    return this.value(fn, this.layout.functionRecordSize + table * 4, pc);
  }

  /** The address of the function's numbered data. */
  data({ record }: GoFunction, index: number): number | undefined {
    const tables = record + this.layout.functionRecordSize;
    if (index >= this.constants.byte(tables - 1)) return undefined;
    const offset = this.constants.uint32(tables + (this.constants.uint32(record + RECORD.tableCount) + index) * 4);
    return offset === ABSENT ? undefined : this.module.functionData + offset;
  }

  private numbered(index: number): GoFunction {
    const pair = this.module.functionIndex.address + index * 8;
    return {
      entry: this.module.text.start + this.constants.uint32(pair),
      record: this.module.functionRecords + this.constants.uint32(pair + 4),
    };
  }

  /** A table is pairs of varints: a zigzag change of the value, and for how many instructions that holds. */
  private value({ entry, record }: GoFunction, field: number, pc: number): number {
    const offset = this.constants.uint32(record + field);
    if (offset === 0) return -1;
    const cursor = this.constants.cursor(this.module.valueTables + offset);
    for (let step = 0, value = -1, end = entry; step < MOST_STEPS; step++) {
      const change = cursor.varint();
      if (change === 0 && step > 0) break;
      value += change % 2 === 0 ? change / 2 : -(change + 1) / 2;
      end += cursor.varint() * this.pcStep;
      if (pc < end) return value;
    }
    return -1;
  }

  private text(table: Range, offset: number, longest: number): string {
    const start = table.start + offset;
    const length = this.constants.lengthAt(start, longest);
    expect(holds(table, start, length));
    return this.constants.bytes(start, length).toString("utf8");
  }
}
