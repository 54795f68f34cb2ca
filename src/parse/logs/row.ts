import type { ClientLibrary } from "../../model/client.js";
import type { Statement } from "../../model/facts.js";
import type { KnownProgram } from "../../model/program.js";
import type { LogRecord } from "./formats/record.js";

/** Undefined leaves the line to later rows; an empty list claims it as harmless. */
export type Said = Statement | Statement[] | undefined;

export const ROUTINE: Statement = { type: "routine" };

/** One row of the message table. */
export interface Message {
  /** Every line that this row reads holds one of these, exactly. They are all that is searched for in a big log. */
  keywords: string[];
  /** Matched against the record without its escapes. Default: any of the keywords. */
  pattern?: RegExp;
  /** Messages that it reads, by the versions that print them. A test runs them all. */
  samples: Record<string, string>;
  read(match: RegExpExecArray, record: LogRecord): Said;
}

/** One row of the table of well-known programs. */
export interface Program {
  traits: KnownProgram;
  /** Matches its image or its command. */
  image: RegExp;
  /** Any line that holds one of these, in a log or a dump, is from this program. */
  marks: string[];
  messages: Message[];
}

/** One row of the table of client libraries other than client-go. */
export interface Client {
  library: ClientLibrary;
  /** Any line that matches is from a program that uses it. Only the first lines of a log are searched. */
  mark: RegExp;
  /** Matches its User-Agent. */
  agent?: RegExp;
  /** What it lists and watches for its own ends, whatever the program handles. */
  ownResources?: string[];
  messages: Message[];
}

/** What follows these words, up to the end of the message or field that holds them. */
export function after(record: LogRecord, words: string): string {
  const passage = record.passage(words);
  return passage
    .slice(passage.indexOf(words) + words.length)
    .replace(/^[:\s]+/, "")
    .trim();
}

const NAME_LENGTH = 200;

/** Names end up as keys of the model, so their length is bounded. */
export function asName(text: string | undefined): string {
  return (text ?? "").slice(0, NAME_LENGTH).trim();
}
