import type { Cause } from "./facts.js";
import type { KnownProgram } from "./program.js";

export type Language = "Go" | "Java" | "Python" | "Rust" | "Node" | ".NET" | "Ruby";

/**
 * How a client library behaves. Rules and advice ask for these traits, never for its name. Outside Go, the library
 * stands in for the program that uses it.
 */
export interface ClientLibrary extends KnownProgram {
  language: Language;
  /** Only the language shows, and none of the library's messages are read. */
  isUnknown?: true;
  /** It logs through klog, so the program's own verbosity flag makes it log its informers. */
  usesKlog?: true;
  /** It logs every list that fails. */
  logsEveryFailure?: true;
  /** After a refused watch it lists again, so its cache still fills. */
  listsAfterRefusedWatch?: true;
  /** A wait for caches ends well only once its informers have synced. */
  waitProvesSync?: true;
  /** When it loses the lease, it logs its shutdown first and the loss after. */
  logsLossAfterShutdown?: true;
  /** Its informers and queues can be read from its memory. */
  canBeInspected?: true;
  /** The dump that shows what it waits for. Absent where it waits in tasks or promises, which no dump shows. */
  dump?: "goroutines" | "threads";
  /** How to make it log its informers, as an order without its full stop. Absent where no setting does. */
  logging?: string;
  /** How a program gets to see an informer's error, as a sentence. */
  catching?: string;
  /** Set where an informer stops for good after an error: how, as words that can follow a colon. */
  stops?: string;
  /** What it adds to the fix for an informer's error. */
  fixes?: Partial<Record<Cause, string>>;
  /** For a watch that has died in silence: the library's time-out against that, and how to tell. Both are sentences. */
  deadWatch?: { timeout: string; confirm: string };
  /** What to do when its election leaves no replica at work, as a sentence. */
  deadlock?: string;
}
