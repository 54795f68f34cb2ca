import { Header } from "../logs/formats/header.js";
import type { Gaps } from "./gaps.js";
import type { KeywordTest } from "./keywords.js";
import type { Row } from "./row.js";
import { isFrameFunction } from "./shapes.js";
import { Stage } from "./stage.js";

/**
 * `{"Zeile":"goroutine 18 [select]:"}`. A stack trace in a record is of a running goroutine, so the header of any other
 * is part of a dump.
 */
const BURIED_GOROUTINE =
  /.goroutine \d{1,12} (?:\w{1,4}=\w{1,20} ){0,4}\[(?!running)[^\]]{1,400}\]:|.goroutine profile: total \d/;
/** A record as a string or an object inside something else: `{"Zeile":"E0115 09:00:00.000000 ...`, `7,"level=error ...`. */
const BURIED_RECORD =
  /"(?:[IWEF]\d{4} \d\d:|\{[\\"]"|\d{4}-[^"\s]{10,40}(?:\t|\\t)|(?:time|ts|level)=|(?:msg|message)" ?:)/;
// {"Zeit": ...        2026-01-15 09:00:00,"...
const JSON_OR_CSV = /^[[{]|^[^ ]{0,400}(?: [^ ]{0,400})?[,;]"/;
/** API objects, audit events and the program's own files quote errors too. */
const NO_LOG = /apiVersion|auditID|AuditId|protoPayload|informerDoctor/;

/** Passes on one process's records, and reports the signs that they were not unwrapped as they should have been. */
export class Doubts extends Stage {
  private buriedGoroutine: Row | undefined;
  private place: string | undefined;
  private isMixed = false;
  private isUnread = false;

  constructor(
    private readonly hasKeyword: KeywordTest,
    private readonly gaps: Gaps,
  ) {
    super();
  }

  push(row: Row): void {
    if (!this.isUnread) this.checkReadable(row);
    const place = row.wrapping?.place;
    if (place && place !== this.place && !this.isMixed && this.hasKeyword(row.text)) {
      this.isMixed = this.place !== undefined;
      const why = `its lines may be from several processes, such as ${this.place?.slice(0, 80)} and ${place.slice(0, 80)}, and were read as one`;
      if (this.isMixed) this.gaps.undermine("who wrote each line of", why, "export the log of one pod");
      this.place = place;
    }
    this.next.push(row);
  }

  private checkReadable(row: Row): void {
    const { text } = row;
    // A logger may put its header before a dump's first line, and none before the rest.
    if (this.buriedGoroutine && !isFrameFunction(text) && !/^\d+ @/.test(text))
      this.reportUnread("a goroutine dump", this.buriedGoroutine);
    this.buriedGoroutine = text.includes("goroutine ") && BURIED_GOROUTINE.test(text.trimStart()) ? row : undefined;
    if (this.buriedGoroutine && text.includes(".go:", text.indexOf("goroutine ")))
      this.reportUnread("a goroutine dump", row);
    if (/^(?:[IWEF]\d{4} |\{"level")/.test(text) || !JSON_OR_CSV.test(text) || !BURIED_RECORD.test(text)) return;
    const header = Header.of(text);
    const isRecord =
      header && (header.level !== undefined || (header.message !== "" && !/^[,;"]/.test(header.message)));
    if (!isRecord && !NO_LOG.test(text) && this.hasKeyword(text)) this.reportUnread("the records", row);
  }

  private reportUnread(what: string, { number }: Row): void {
    if (this.isUnread) return;
    this.isUnread = true;
    const remedy = "give the lines as the program wrote them, with nothing around them";
    this.gaps.undermine(`${what} from line ${number} of`, "they are wrapped in a form that is not known", remedy);
  }
}
