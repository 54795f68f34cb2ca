/** What a host, such as the command or the web page, hands to the engine. */

/** A chunk is not changed after it was yielded. A failure to read is thrown as a `UserError` that gives the cause. */
export type Chunks = AsyncIterable<Uint8Array>;

export interface InputFile {
  /** The name that quotes carry. Inside a folder or an archive, it is the path from there, with forward slashes. */
  name: string;
  /** Absent for a pipe. */
  size?: number;
  /** A file inside an archive can be opened only once, and only until the next is asked for. */
  open(): Chunks;
  /** Reads the bytes from `start` up to `end`. Without it and `size`, a zip is held in memory. */
  slice?(start: number, end: number): Chunks;
  /** The same for all the names of one file, where it can have several. */
  identity?: string;
  isSymbolicLink?: boolean;
}

export interface InputFolder {
  /** Quotes name a file in it as `NAME/PATH`. */
  name: string;
  /** Its full path, with forward slashes, where that is known. The layout of a bundle may begin above it. */
  location?: string;
  /** All the files below it, in any order. */
  files: readonly InputFile[];
}

export type Input = InputFile | InputFolder;

export interface Host {
  /**
   * Throws if the data is damaged, after it has yielded what came before. It should take `chunks` only as it needs
   * them, since that is how a compression bomb is noticed. A gzip file may have several members.
   */
  inflate(format: "gzip" | "deflate-raw", chunks: Chunks): Chunks;
  /** Called for every chunk that is read. */
  progress?(text: string): void;
}

/** How quotes and messages name a file of a folder. */
export function pathIn({ name }: InputFolder, path: string): string {
  return `${(name.endsWith("/") ? name : `${name}/`).replace(/^\.\//, "")}${path}`;
}
