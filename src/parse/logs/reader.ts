import type { Statement } from "../../model/facts.js";
import { maskLoggedBody } from "../../util/mask/bodies.js";
import { withoutStack } from "../errors/chain.js";
import { clipAtWord } from "../errors/failure.js";
import { type KeywordTest, keywordTest } from "../input/keywords.js";
import type { EmitFact, Line } from "../line.js";
import { PastedStatus } from "../pasted.js";
import { clientMarkedIn } from "./clients/index.js";
import { readStamp, type Stamp } from "./formats/header.js";
import { Timeline, type When } from "./formats/timeline.js";
import { FIRST_HIT_MESSAGES, type LineReading } from "./messages.js";
import { type Readings, type ReadLine, Repeats } from "./repeats.js";

const ALIVE: Statement[] = [{ type: "lifecycle", event: "alive" }];
const HAS_ANY_FIRST_HIT = keywordTest(Object.keys(FIRST_HIT_MESSAGES));
const QUOTE_LENGTH = 2000;
/** A log shows its language early, and a library that says more later has rows that name it. */
const MARKED_LINES = 200;

/** Of a long line, the part around the words that it was read for. */
function quote(record: string, words = ""): string {
  const text = withoutStack(record, words);
  const hit = text.length > QUOTE_LENGTH ? text.indexOf(words) : 0;
  if (hit < QUOTE_LENGTH / 2) return clipAtWord(text, QUOTE_LENGTH);
  const fieldStart = text.lastIndexOf('"', hit);
  return clipAtWord(text.slice(hit - fieldStart < 400 ? fieldStart : hit), QUOTE_LENGTH);
}

/** Whoever pastes a log into a report may set a line, or the words that matter, in bold, in italics or as code. */
function withoutEmphasis(text: string): string {
  const bare = /^[_`*]/.test(text) ? text.replace(/^(_{1,2}|`|\*(?![*\s]))(.+)\1$/, "$2") : text;
  return bare.includes("**") ? bare.replace(/\*\*(?=\*?[^\s*])(.{1,4000}?)(?:\*\*|$)/g, "$1") : bare;
}

/** Turns the lines of one log into facts. */
export class LogReader {
  private readonly timeline = new Timeline();
  private readonly repeats: Repeats;
  /** A repeated line has no first hit that it lacked before. */
  private readonly searched = new WeakSet<LineReading>();
  private readonly pasted = new PastedStatus();
  private linesRead = 0;
  private awaitedFirstHits = Object.keys(FIRST_HIT_MESSAGES);
  private hasFirstHit: KeywordTest = HAS_ANY_FIRST_HIT;

  constructor(
    private readonly emit: EmitFact,
    readings: Readings = new Map(),
  ) {
    this.repeats = new Repeats(readings);
  }

  get latest(): When {
    return this.timeline.latest;
  }

  read(written: Line): void {
    if (this.repeats.skips(written)) return;
    this.flush();
    const safe = maskLoggedBody(withoutEmphasis(written.text));
    const line = safe === written.text ? written : { ...written, text: safe };
    const stamp = readStamp(line.text);
    this.state(this.repeats.read(line, stamp), line, stamp, 1);
  }

  /** States the lines that were only counted, at the time of the last of each form. */
  flush(): void {
    for (const { like, last, count } of this.repeats.takeSkipped()) this.state(like, last, readStamp(last.text), count);
  }

  firstHits(text: string): Statement[] {
    const statements = ++this.linesRead <= MARKED_LINES ? clientMarkedIn(text) : [];
    if (!this.hasFirstHit(text)) return statements;
    for (const mark of this.awaitedFirstHits) {
      const statement = text.includes(mark) ? FIRST_HIT_MESSAGES[mark]?.(text) : undefined;
      if (!statement) continue;
      statements.push(statement);
      this.awaitedFirstHits = this.awaitedFirstHits.filter((other) => other !== mark);
      this.hasFirstHit = keywordTest(this.awaitedFirstHits);
    }
    return statements;
  }

  private state({ line: read, reading }: ReadLine, line: Line, stamp: Stamp | undefined, count: number): void {
    const { time, floating, anchor, pid } = this.timeline.place(line, stamp);
    const { kind = "log", words, statements: said } = reading;
    const isNew = said.length === 0 || !this.searched.has(reading);
    if (isNew && said.length > 0) this.searched.add(reading);
    const statements = isNew ? [...said, ...this.firstHits(read.text), ...this.pasted.read(read.text)] : said;
    const text = quote(read.text, words);
    // A line that says nothing else still shows how long the process ran, and may be its last words.
    for (const statement of statements.length === 0 && text.trim() !== "" ? ALIVE : statements) {
      this.emit({
        statement,
        kind,
        line: read.number,
        order: line.order,
        count,
        text,
        words,
        time,
        floating,
        anchor,
        pid,
      });
    }
  }
}
