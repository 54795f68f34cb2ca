import { dsvFormat } from "d3-dsv";
import { isObject } from "../../../util/json.js";
import type { Gaps } from "../gaps.js";
import { MAX_LINE_BYTES } from "../limits.js";
import type { Hints, Row } from "../row.js";
import { Stage } from "../stage.js";
import type { Fields } from "./entry-fields.js";
import { LABELS, pathsOf } from "./envelope-table.js";
import { openEnvelope } from "./envelopes.js";

/** A title or a `sep=` line may stand above the header. */
const HEADER_WITHIN_LINES = 10;
const MAX_HEADER_CHARS = 64 * 1024;
const DELIMITERS = [",", ";", "\t"];
// @timestamp        resource.labels.pod_name        labels."k8s-pod/app"        Time (ms)
const COLUMN_NAME = /^(?:[\w@][\w@ ."/:[\]()-]*)?$/;
/** GKE and Azure spread an audit event over the columns, and the traffic reader takes it whole. */
const AUDIT_COLUMNS = ["protoPayload", "AuditId"];
const CONTENT_COLUMNS = [...pathsOf("line"), "jsonPayload", ...AUDIT_COLUMNS];
const KNOWN_NAMES = [CONTENT_COLUMNS, pathsOf("time"), pathsOf("labels"), pathsOf("stream"), ...Object.values(LABELS)];
const USUAL_NAMES = new Map(
  [...KNOWN_NAMES.flat(), "severity"]
    .flatMap((path) => path.split("."))
    .reverse()
    .map((name) => [squashed(name), name]),
);

interface Table {
  delimiter: string;
  /** Each column's name, as a path into the entry. */
  columns: string[][];
}

/** Reads a log store's CSV export as a row for each entry. Rows of any other input go on as they are. */
export class CsvExport extends Stage {
  private mayBeTable = true;
  private table: Table | undefined;
  /** A record whose quoted field goes on in the next row. */
  private open: Row | undefined;

  constructor(
    private readonly gaps: Gaps,
    private readonly hints: Hints,
  ) {
    super();
  }

  push(row: Row): void {
    if (row.piece) this.next.push(row);
    else if (this.table) this.gather(row);
    else {
      this.mayBeTable &&= row.number <= HEADER_WITHIN_LINES && !row.text.startsWith("{");
      if (this.mayBeTable) this.table = tableOf(row.text);
      if (this.table) this.hints.needsEveryLine = true;
      else this.next.push(row);
    }
  }

  protected override release(isEnd: boolean): void {
    if (isEnd && this.open) this.gather({ ...this.open, text: '"' });
  }

  private gather(row: Row): void {
    const { open } = this;
    const record = open ? { ...open, text: `${open.text}\n${row.text}` } : row;
    const hasOddQuotes = row.text.split('"').length % 2 === 0;
    this.open = undefined;
    if (record.text.length > MAX_LINE_BYTES) this.gaps.skipLongLine(record.number);
    else if ((open !== undefined) !== hasOddQuotes) this.open = record;
    else this.read(record, this.table as Table);
  }

  private read({ text, number }: Row, { delimiter, columns }: Table): void {
    const values = cellsOf(text, delimiter);
    if (values.length === 0) return;
    const entry = entryOf(columns, values);
    const isAudit = AUDIT_COLUMNS.some((name) => name in entry);
    const wrapping = isAudit ? { text: JSON.stringify(entry) } : openEnvelope(entry);
    if (wrapping) this.next.push({ text: wrapping.text, raw: "", number, wrapping });
  }
}

function tableOf(header: string): Table | undefined {
  if (header.length > MAX_HEADER_CHARS || !/^"?[a-z@_]/i.test(header) || /[={]/.test(header)) return undefined;
  for (const delimiter of DELIMITERS.filter((candidate) => header.includes(candidate))) {
    const names = cellsOf(header, delimiter).map((name) => name.trim().replace(/ \[UTC\]$/, ""));
    const columns = names.map(pathOf);
    const hasContent = columns.some(([first = ""]) => CONTENT_COLUMNS.includes(first));
    if (hasContent && names.every((name) => COLUMN_NAME.test(name))) return { delimiter, columns };
  }
  return undefined;
}

/** Spreadsheets and viewers respell the store's own names: `Text Payload`, `Resource.Labels.Pod Name`. */
function pathOf(name: string): string[] {
  const keys = name.split(".", 9);
  const usual = keys.map((key) => USUAL_NAMES.get(squashed(key)) ?? key);
  return CONTENT_COLUMNS.includes(usual[0] ?? "") ? [usual[0] ?? "", ...keys.slice(1)] : usual;
}

function squashed(name: string): string {
  return name.toLowerCase().replace(/(?<!^)[ _]/g, "");
}

/** Rebuilds the objects that were spread over the columns `NAME.a`, `NAME.b.c`. */
function entryOf(columns: string[][], values: string[]): Fields {
  const entry: Fields = Object.create(null);
  for (const [index, path] of columns.entries()) {
    if (path.length > 1 && !values[index]) continue;
    let node = entry;
    for (const key of path.slice(0, -1)) node = node[key] = isObject(node[key]) ? node[key] : Object.create(null);
    node[path.at(-1) ?? ""] ||= values[index] ?? "";
  }
  return entry;
}

function cellsOf(record: string, delimiter: string): string[] {
  return dsvFormat(delimiter).parseRows(record)[0] ?? [];
}
