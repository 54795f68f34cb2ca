/** One row of the table of log formats. */
export interface LogFormat {
  name: string;
  /** An error from `main.go:42`, at 10:00:05 on 14 March, that says "no luck", as far as the format shows those. */
  sample: string;
  /** Matches at the start of a record, up to its message. It may capture `time`, `level`, `caller`, `logger` and `pid`. */
  header: RegExp;
  /** The record is nothing but fields, and has its time, level, caller and message under the usual keys. */
  keyed?: true;
  /** It was printed without a logger. `header` only tells where it begins, which may also be inside another record. */
  unlogged?: true;
  /** Unlike Go's loggers, this one does not end the process after its highest level. */
  outlivesFatal?: true;
  /** Where the fields begin, after a message that is not in quotes. */
  fields?: RegExp;
  /** A line that belongs to the record above it. */
  continuedBy?: RegExp;
}

export const DATE = String.raw`\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z| ?[+-]\d\d:?\d\d)?`;

export function header(source: TemplateStringsArray, ...parts: string[]): RegExp {
  return new RegExp(`^${String.raw(source, ...parts)}`);
}
