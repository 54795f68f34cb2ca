import type { SnapshotFrame } from "../../model/snapshot.js";
import type { Constants } from "../memory/constants.js";
import { expect } from "../memory/memory.js";
import { printable } from "../names.js";
import type { Functions, GoFunction } from "./functions.js";
import type { Layout } from "./releases.js";

// https://github.com/golang/go/blob/go1.26.0/src/internal/abi/symtab.go
const INLINE_INDEX_TABLE = 2;
const INLINE_TREE_DATA = 3;
const DEEPEST_INLINING = 100;
const MOST_SITES = 50_000;

export interface Call extends SnapshotFrame {
  isWrapper: boolean;
}

/** A place in the code at which a goroutine stands, or to which it will return. */
export interface Site {
  fn: GoFunction;
  name: string;
  /** The instruction that made the call, or that was interrupted. */
  pc: number;
  frameSize: number;
  /** The function, after those that were inlined into it here. */
  calls: Call[];
  /** Whether one of those matches, for each pattern that has been tried. */
  isAt: Map<RegExp, boolean>;
}

/** Looks each site up once, since thousands of goroutines share a few hundred. */
export class Sites {
  private readonly known = new Map<number, Site>();

  constructor(
    private readonly constants: Constants,
    private readonly functions: Functions,
    private readonly layout: Layout,
  ) {}

  /** A return address lies after its call, perhaps on the next line; an interrupted pc is exact. */
  at(pc: number, wasInterrupted = false): Site {
    const key = wasInterrupted ? -pc : pc;
    let site = this.known.get(key);
    if (!site) {
      const fn = this.functions.at(pc);
      const exact = wasInterrupted || pc === fn.entry ? pc : pc - 1;
      const [name, frameSize] = [this.functions.name(fn), this.functions.frameSize(fn, pc)];
      site = { fn, name, pc: exact, frameSize, calls: this.callsAt(fn, exact), isAt: new Map() };
      if (this.known.size < MOST_SITES) this.known.set(key, site);
    }
    return site;
  }

  private callsAt(fn: GoFunction, innermost: number): Call[] {
    const { functions, constants } = this;
    const { inlinedCall } = this.layout;
    const call = (name: string, id: number, pc: number): Call => {
      const { file, line } = functions.position(fn, pc);
      return { function: printable(name), file: printable(file), line, isWrapper: id === functions.wrapperId };
    };
    const tree = functions.data(fn, INLINE_TREE_DATA);
    const calls: Call[] = [];
    for (let pc = innermost; ; ) {
      const index = functions.tableValue(fn, INLINE_INDEX_TABLE, pc);
      if (tree === undefined || index < 0) return [...calls, call(functions.name(fn), functions.id(fn), pc)];
      expect(calls.length < DEEPEST_INLINING);
      const entry = constants.bytes(tree + index * inlinedCall.size, inlinedCall.size);
      calls.push(call(functions.nameAt(entry.readUInt32LE(inlinedCall.name)), entry.readUInt8(inlinedCall.id), pc));
      pc = fn.entry + entry.readUInt32LE(inlinedCall.parentPc);
    }
  }
}
