import type { Statement } from "../../model/facts.js";
import { escapeRegExp } from "../../util/words.js";
import type { Line } from "../line.js";
import { Header, type Stamp } from "./formats/header.js";
import { type LineReading, readMessage } from "./messages.js";

/** A line that was read, and stands for similar ones. */
export interface ReadLine {
  line: Line;
  reading: LineReading;
}

/** Similar lines that were skipped. */
export interface Skipped {
  last: Line;
  count: number;
  /** The latest such line that was read. */
  like: ReadLine;
}

/** One line that comes again and again, with only its time changed. */
interface Refrain {
  /** What stands before its time. */
  opening: string;
  timesRead: number;
  /** It has been read often enough, or is one of so many that no report shows the times of each. */
  isWellKnown?: boolean;
  latest: ReadLine;
}

/** Lines that say the same, and differ only in some of their words. */
interface Form {
  /** Words, and what is between them. A word that has varied is undefined. */
  parts: (string | undefined)[];
  pattern?: RegExp;
  timesRead: number;
  timesMatched: number;
  latest: ReadLine;
}

const LONGEST_REMEMBERED = 3000;
/** A record with a Java stack. */
const LONGEST_FORM = 20_000;
/** More than the model keeps of the times of one statement. */
const REFRAIN_READS = 25;
const REMEMBERED_LINES = 4096;
/** More than the model keeps of statements that differ only in a name. */
const READ_IN_FULL = 600;
/** After that, one line in so many is still read. */
const READ_EVERY = 200;
const MOST_FORMS = 256;
const MOST_PATTERNS = 32;
/** A capital is no part of a word, so that klog's level stays apart from its date. */
const WORD = /([a-z0-9][\w.-]*)/;
/** What may differ between two statements of one form. */
const DETAILS = new Set(["text", "words", "seconds", "ownedPod", "object"]);

/** What lines were read as, by their text without its time. The logs of one diagnosis share it, as replicas log alike. */
export type Readings = Map<string, LineReading>;

/**
 * Reads the lines of one log, but not the same thing over and over: a failing controller repeats a few lines for
 * hours, with only the time changed, or with the name of another object in each.
 */
export class Repeats {
  private readonly forms = new Map<string, Form>();
  private frequent: Form[] = [];
  private pid: number | undefined;
  /** By what follows their time. */
  private readonly refrains = new Map<string, Refrain>();
  /** Where the latest refrain had the end of its time. */
  private timeEnd: number | undefined;
  private readonly skipped = new Map<Form | Refrain, Skipped>();

  constructor(private readonly readings: Readings) {}

  /** Whether so many similar lines have been read that this one need only be counted. */
  skips(line: Line): boolean {
    const similar = this.refrainOf(line.text) ?? this.formOf(line.text);
    if (!similar) return false;
    const skipped = this.skipped.get(similar);
    if (!skipped) this.skipped.set(similar, { last: line, count: 1, like: similar.latest });
    else {
      skipped.last = line;
      skipped.count++;
    }
    return true;
  }

  /** What was skipped since the last call, in the order of the log. */
  takeSkipped(): Skipped[] {
    if (this.skipped.size === 0) return [];
    const taken = [...this.skipped.values()].sort((a, b) => (a.last.order ?? 0) - (b.last.order ?? 0));
    this.skipped.clear();
    return taken;
  }

  read(line: Line, stamp: Stamp | undefined): ReadLine {
    const { text } = line;
    if (stamp?.pid !== undefined && stamp.pid !== this.pid) this.forget(stamp.pid);
    const isShort = text.length <= LONGEST_REMEMBERED;
    const key = stamp && isShort ? text.slice(0, stamp.start) + text.slice(stamp.end) : text;
    const known = isShort ? this.readings.get(key) : undefined;
    const read = { line, reading: known ?? readMessage(text) };
    const { row, statements } = read.reading;
    if (statements.some(bordersRun)) this.forget(this.pid);
    else if (known && stamp && statements.some((it) => "failure" in it)) this.learnRefrain(read, stamp);
    if (known || (!row && statements.length === 0)) return read;
    if (this.readings.size >= REMEMBERED_LINES) this.readings.clear();
    if (isShort) this.readings.set(key, read.reading);
    if (statements.length > 0 && text.length <= LONGEST_FORM) this.learn(read);
    return read;
  }

  private refrainOf(text: string): Refrain | undefined {
    const refrain = this.timeEnd === undefined ? undefined : this.refrains.get(text.slice(this.timeEnd));
    return refrain?.isWellKnown && text.startsWith(refrain.opening) ? refrain : undefined;
  }

  private formOf(text: string): Form | undefined {
    const form = text.length > LONGEST_FORM ? undefined : this.frequent.find((it) => it.pattern?.test(text));
    return form && ++form.timesMatched % READ_EVERY !== 0 ? form : undefined;
  }

  private learnRefrain(read: ReadLine, { start, end }: Stamp): void {
    const [opening, rest] = [read.line.text.slice(0, start), read.line.text.slice(end)];
    if (this.refrains.size >= REMEMBERED_LINES) this.refrains.clear();
    const refrain = this.refrains.get(rest) ?? { opening, timesRead: 0, latest: read };
    this.refrains.set(rest, refrain);
    if (refrain.opening !== opening) return;
    refrain.latest = read;
    refrain.isWellKnown = ++refrain.timesRead >= REFRAIN_READS || this.refrains.size > MOST_FORMS;
    if (refrain.isWellKnown) this.timeEnd = end;
  }

  /** A new run has samples of its own to fill. */
  private forget(pid: number | undefined): void {
    this.pid = pid;
    this.forms.clear();
    this.frequent = [];
    this.refrains.clear();
    this.timeEnd = undefined;
  }

  private learn(read: ReadLine): void {
    const { text } = read.line;
    const parts = text.split(WORD);
    const punctuation = parts.filter((_, index) => index % 2 === 0).join("");
    const key = `${Header.of(text)?.level} ${read.reading.statements.map(gistOf)} ${punctuation} ${parts.length}`;
    const form = this.forms.get(key) ?? { parts, timesRead: 0, timesMatched: 0, latest: read };
    if (this.forms.size >= MOST_FORMS && form.timesRead === 0) this.dropRareForms();
    this.forms.set(key, form);
    form.latest = read;
    const hasChanged = form.parts.some((part, index) => part !== undefined && part !== parts[index]);
    if (hasChanged) form.parts = form.parts.map((part, index) => (part === parts[index] ? part : undefined));
    if (++form.timesRead === READ_IN_FULL && this.frequent.length < MOST_PATTERNS) this.frequent.push(form);
    if (this.frequent.includes(form) && (hasChanged || !form.pattern)) form.pattern = patternOf(form);
  }

  private dropRareForms(): void {
    for (const [key, { timesRead }] of this.forms) if (timesRead < READ_IN_FULL / 10) this.forms.delete(key);
  }
}

function bordersRun(statement: Statement): boolean {
  return statement.type === "death" || (statement.type === "lifecycle" && statement.event === "boot");
}

function gistOf(statement: Statement): string {
  const isDetail = (key: string): boolean => DETAILS.has(key) || (key === "name" && statement.type === "lister-miss");
  return JSON.stringify(statement, (key, value) => (isDetail(key) ? true : value));
}

function patternOf({ parts }: Form): RegExp {
  const sources = parts.map((part) => (part === undefined ? "[a-z0-9][\\w.-]*(?![\\w.-])" : escapeRegExp(part)));
  return new RegExp(`^${sources.join("")}$`);
}
