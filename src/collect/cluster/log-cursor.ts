const NEWLINE = 0x0a;
/** `2006-01-02T15:04:05.999999999+07:00` and a space. */
const TIMESTAMP_BYTES = 36;

/** How far a log has been read. The kubelet resumes only at whole seconds, so the lines within one are counted. */
export interface LogCursor {
  /** In milliseconds; 0 in a log without timestamps. */
  second: number;
  lines: number;
}

/** The kubelet's timestamp on the line at `start`, cut to the second; 0 if there is none. */
export function secondAt(text: Buffer, start: number): number {
  const stamp = /^\d{4}-\d\d-\d\dT\S+/.exec(text.toString("latin1", start, start + TIMESTAMP_BYTES))?.[0];
  return Math.floor(Date.parse(stamp ?? "") / 1000) * 1000 || 0;
}

export function wholeLines(text: Buffer): Buffer {
  return text.subarray(0, text.lastIndexOf(NEWLINE) + 1);
}

export function cursorAfter(text: Buffer): LogCursor | undefined {
  let cursor: LogCursor | undefined;
  for (let end = text.length; end > 0; ) {
    const start = end > 1 ? text.lastIndexOf(NEWLINE, end - 2) + 1 : 0;
    const second = secondAt(text, start);
    if (cursor && second < cursor.second) break;
    cursor = { second: cursor?.second ?? second, lines: (cursor?.lines ?? 0) + 1 };
    end = start;
  }
  return cursor;
}

/** The part of a log that comes after the cursor. */
export function pastCursor(text: Buffer, cursor: LogCursor | undefined): Buffer {
  let start = 0;
  let seen = cursor?.lines ?? 0;
  while (seen > 0 && cursor && start < text.length) {
    const second = secondAt(text, start);
    if (second > cursor.second) break;
    if (second === cursor.second) seen--;
    start = text.indexOf(NEWLINE, start) + 1 || text.length;
  }
  return text.subarray(start);
}
