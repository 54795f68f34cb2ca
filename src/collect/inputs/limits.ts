import { LimitError } from "./errors.js";

export const MIB = 1024 * 1024;

export const MAX_DECOMPRESSED_BYTES = 100 * 1024 * MIB;

/**
 * Logs shrink to a tenth or a thirtieth. One line, repeated with the same time, shrinks far more, and the shorter it is
 * the more, and the longer a mebibyte of it takes to read. Each ratio applies beyond its size.
 */
const COMPRESSION_LIMITS = [
  { ratio: 300, beyondBytes: 8 * MIB },
  { ratio: 150, beyondBytes: 128 * MIB },
];

/** Archives and compression inside one another; a .tar.gz counts as two. */
export const MAX_NESTING = 6;

/** A zip file's index is at its end, so one that is piped or inside another archive is held in memory. */
export const MAX_HELD_ZIP_BYTES = 256 * MIB;

/** Keeps count of the bytes of one run, for its progress and its limits. */
export class Meter {
  private read = 0;
  private compressed = 0;
  private decompressed = 0;
  private name = "";

  constructor(private readonly onProgress?: (text: string) => void) {}

  begin(name: string): void {
    this.name = name;
  }

  readonly countRead = (bytes: number): void => {
    this.read += bytes;
    this.onProgress?.(`Reading ${this.name} (${Math.round(this.read / MIB)} MiB so far)`);
  };

  /** Only for bytes as the user gave them, and as they are used: what lies inside earns no more room. */
  readonly countCompressed = (bytes: number): void => {
    this.compressed += bytes;
  };

  readonly countDecompressed = (bytes: number): void => {
    this.decompressed += bytes;
    if (this.decompressed > MAX_DECOMPRESSED_BYTES) {
      throw new LimitError(`it decompresses to more than the limit of ${MAX_DECOMPRESSED_BYTES / MIB / 1024} GiB`);
    }
    for (const { ratio, beyondBytes } of COMPRESSION_LIMITS) {
      if (this.decompressed <= Math.max(beyondBytes, this.compressed * ratio)) continue;
      throw new LimitError(
        `it decompresses to more than the limit of ${ratio} times its size; if you trust it, unpack it first`,
      );
    }
  };
}
