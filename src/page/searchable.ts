const EACH_BYTE = 0x01010101;
const HIGH_BITS = 0x80808080 | 0;

/**
 * Bytes whose `indexOf` reads a word at a time. The engine spends much of a large log there. Node's Buffer has a fast
 * one too, but a plain Uint8Array compares byte by byte.
 */
export class SearchableBytes extends Uint8Array {
  private words: Int32Array | undefined;

  override indexOf(byte: number, from = 0): number {
    if (from < 0) return super.indexOf(byte, from);
    this.words ??= new Int32Array(this.buffer, 0, (this.byteOffset + this.length) >> 2);
    const { words, byteOffset, length } = this;
    let at = from;
    for (; at < length && ((byteOffset + at) & 3) !== 0; at++) if (this[at] === byte) return at;
    const pattern = Math.imul(byte, EACH_BYTE);
    let index = (byteOffset + at) >> 2;
    for (const last = words.length - 2; index <= last; index += 2) {
      // The byte becomes zero, and only a zero byte keeps its high bit through this.
      const first = (words[index] as number) ^ pattern;
      const second = (words[index + 1] as number) ^ pattern;
      if ((((first - EACH_BYTE) & ~first) | ((second - EACH_BYTE) & ~second)) & HIGH_BITS) break;
    }
    for (at = Math.max(at, index * 4 - byteOffset); at < length; at++) if (this[at] === byte) return at;
    return -1;
  }
}
