import type { Statement } from "../../model/facts.js";
import { escapeRegExp } from "../../util/words.js";
import type { Line } from "../line.js";
import { Header, type Stamp } from "./formats/header.js";
import { type Reading, readMessage } from "./messages.js";

/** A line that was read, and stands for others like it. */
export interface ReadLine {
  line: Line;
  reading: Reading;
}

/** Lines of one form that were passed over. */
export interface PassedOver {
  last: Line;
  count: number;
  /** The latest of their like that was read. */
  like: ReadLine;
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

const LONGEST_LINE = 3000;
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
export type Readings = Map<string, Reading>;

/**
 * Reads the lines of one log, but not the same thing over and over: a failing controller repeats a few lines for
 * hours, with only the time changed, or with the name of another object in each.
 */
export class Repeats {
  private readonly forms = new Map<string, Form>();
  private frequent: Form[] = [];
  private pid: number | undefined;
  private readonly passedOver = new Map<Form, PassedOver>();

  constructor(private readonly readings: Readings) {}

  /** Whether so many lines like this one have been read that it need only be counted. */
  passesOver(line: Line): boolean {
    const form = line.text.length > LONGEST_LINE ? undefined : this.frequent.find((it) => it.pattern?.test(line.text));
    if (!form || ++form.timesMatched % READ_EVERY === 0) return false;
    const count = (this.passedOver.get(form)?.count ?? 0) + 1;
    this.passedOver.set(form, { last: line, count, like: form.latest });
    return true;
  }

  /** What was passed over since the last call, in the order of the log. */
  takePassedOver(): PassedOver[] {
    if (this.passedOver.size === 0) return [];
    const taken = [...this.passedOver.values()].sort((a, b) => (a.last.order ?? 0) - (b.last.order ?? 0));
    this.passedOver.clear();
    return taken;
  }

  read(line: Line, stamp: Stamp | undefined): ReadLine {
    const { text } = line;
    if (stamp?.pid !== undefined && stamp.pid !== this.pid) this.forget(stamp.pid);
    if (text.length > LONGEST_LINE) return { line, reading: readMessage(text) };
    const key = stamp ? text.slice(0, stamp.start) + text.slice(stamp.end) : text;
    const known = this.readings.get(key);
    const read = { line, reading: known ?? readMessage(text) };
    if (read.reading.statements.some(bordersRun)) this.forget(this.pid);
    if (known || (!read.reading.row && read.reading.statements.length === 0)) return read;
    if (this.readings.size >= REMEMBERED_LINES) this.readings.clear();
    this.readings.set(key, read.reading);
    if (read.reading.statements.length > 0) this.learn(read);
    return read;
  }

  /** A new run has samples of its own to fill. */
  private forget(pid: number | undefined): void {
    this.pid = pid;
    this.forms.clear();
    this.frequent = [];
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
