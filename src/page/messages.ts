/** What passes between the build, the page and its worker. */

export interface NamedFile {
  /** In a folder, the path below it. */
  name: string;
  blob: Blob;
}

/** What the user gave: a file, the pasted text or a folder. */
export type Picked = NamedFile | { name: string; files: NamedFile[] };

/** One report, in each format that the page offers. `rbac` is absent where it would grant nothing. */
export interface Outputs {
  html: string;
  markdown: string;
  json: string;
  rbac?: string;
}

export interface NumberedLine {
  number: number;
  text: string;
}

export interface Tasks {
  /** `command` is how the plugin would be run on the same inputs. */
  diagnose(inputs: Picked[], command: string): Promise<Outputs>;
  /** The report on one process of the last diagnosis. */
  narrow(process: string): Promise<Outputs>;
  linesAround(inputs: Picked[], source: string, line: number): Promise<NumberedLine[]>;
}

export type TaskRequest = { [T in keyof Tasks]: { task: T; args: Parameters<Tasks[T]> } }[keyof Tasks];
export type TaskReply = { bytesRead: number } | { result: unknown } | { error: string };

export interface Example {
  title: string;
  /** A file's text, or the texts of a folder's files. */
  inputs: Record<string, string | Record<string, string>>;
}

/** The build writes this into the page as JSON. */
export interface Embedded {
  /** The worker's script, as gzip in base64. */
  packedWorker: string;
  examples: Example[];
  /** Each code's page as HTML. */
  codePages: Record<string, string>;
}
