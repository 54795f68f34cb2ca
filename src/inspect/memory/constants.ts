import { expect, holds, type Memory, type Range } from "./memory.js";

const PAGE = 4096;
const MOST_PAGES = 2048;

/**
 * The parts of the program that never change, read through a cache. Every name comes from here, so a wrong pointer
 * cannot pass off the process's data as one.
 */
export class Constants {
  private readonly pages = new Map<number, Buffer>();

  constructor(
    private readonly memory: Memory,
    private readonly ranges: readonly Range[],
  ) {}

  has(address: number, length = 1): boolean {
    for (const range of this.ranges) if (holds(range, address, length)) return true;
    return false;
  }

  bytes(address: number, length: number): Buffer {
    expect(this.has(address, length));
    const offset = address % PAGE;
    const head = this.page(address - offset).subarray(offset, offset + length);
    if (head.length === length) return head;
    return Buffer.concat([head, this.bytes(address + head.length, length - head.length)]);
  }

  byte(address: number): number {
    expect(this.has(address));
    return this.page(address - (address % PAGE)).readUInt8(address % PAGE);
  }

  uint32(address: number): number {
    const offset = address % PAGE;
    if (offset > PAGE - 4) return this.bytes(address, 4).readUInt32LE(0);
    expect(this.has(address, 4));
    return this.page(address - offset).readUInt32LE(offset);
  }

  word(address: number): number {
    return this.uint32(address) + this.uint32(address + 4) * 2 ** 32;
  }

  /** How many bytes lie before the next zero, or else `longest`. */
  lengthAt(start: number, longest: number): number {
    expect(this.has(start));
    for (let address = start; address < start + longest; address += PAGE - (address % PAGE)) {
      const offset = address % PAGE;
      const zero = this.page(address - offset).indexOf(0, offset);
      if (zero >= 0) return Math.min(longest, address - offset + zero - start);
    }
    return longest;
  }

  /** Reads varints one after another. */
  cursor(address: number): Cursor {
    return new Cursor((at) => this.byte(at), address);
  }

  /** Lets go of the cache, after a scan of a table that will not be read again. */
  forget(): void {
    this.pages.clear();
  }

  private page(start: number): Buffer {
    let page = this.pages.get(start);
    if (!page) {
      // The oldest page lends its place, but not its buffer, of which a caller may still hold a part.
      if (this.pages.size >= MOST_PAGES) this.pages.delete(this.pages.keys().next().value ?? 0);
      page = this.memory.bytes(start, PAGE);
      this.pages.set(start, page);
    }
    return page;
  }
}

export class Cursor {
  constructor(
    private readonly byteAt: (position: number) => number,
    public position: number,
  ) {}

  varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      expect(scale < 2 ** 32);
      const byte = this.byteAt(this.position++);
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }
}
