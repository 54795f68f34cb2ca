import { UserError } from "../../util/errors.js";
import { decodeText } from "../../util/text.js";
import { BinaryError } from "./errors.js";

export const HEAD_BYTES = 8192;

type FileFormat = "empty" | "text" | "gzip" | "zip" | "tar";

const MAX_CONTROL_SHARE = 0.05;
/** Bell to carriage return, and escape. */
const TEXT_CONTROLS = new Set([7, 8, 9, 10, 11, 12, 13, 27]);

/** These may hold logs, so one inside a bundle is a gap. */
const UNREAD_FORMATS: [signature: string, cause: string][] = [
  ["\x28\xb5\x2f\xfd", "it is compressed with zstd; pipe it through zstd -dc"],
  ["\xfd7zXZ", "it is compressed with xz; pipe it through xz -dc"],
  ["BZh", "it is compressed with bzip2; pipe it through bzip2 -dc"],
  ["7z\xbc\xaf", "it is a 7z archive; unpack it first"],
  ["Rar!\x1a", "it is a RAR archive; unpack it first"],
  ["LPKSHHRH", "it is a binary journal; pipe it through journalctl --file"],
];

const NOT_LOGS: typeof UNREAD_FORMATS = [
  ["%PDF-", "it is a PDF document, not text"],
  ["\x89PNG", "it is a picture, not text"],
  ["\xff\xd8\xff", "it is a picture, not text"],
  ["\x7fELF", "it is a program, not its log"],
];

/** `head` is the input's first `HEAD_BYTES`, or all of a shorter one. */
export function fileFormatOf(head: Uint8Array): FileFormat {
  const start = String.fromCharCode(...head);
  if (start.startsWith("\x1f\x8b")) return "gzip";
  if (start.startsWith("PK\x03\x04") || start.startsWith("PK\x05\x06")) return "zip";
  if (start.startsWith("ustar", 257)) return "tar";
  for (const [signature, cause] of UNREAD_FORMATS) if (start.startsWith(signature)) throw new UserError(cause);
  for (const [signature, cause] of NOT_LOGS) if (start.startsWith(signature)) throw new BinaryError(cause);
  const text = decodeText(head);
  if (isBinary(text, head.length < HEAD_BYTES)) throw new BinaryError(binaryCause(start));
  return head.length < HEAD_BYTES && text.trim() === "" ? "empty" : "text";
}

/** A log that was truncated in place begins with zeros, and one cut by a crash may hold a run of them. */
function isBinary(text: string, whole: boolean): boolean {
  const rest = text.replace(/\0{16,}/g, "");
  if (rest === "") return whole && text !== "";
  let controls = 0;
  for (const [control] of rest.matchAll(/[^ -\ufffc]/g)) if (!TEXT_CONTROLS.has(control.charCodeAt(0))) controls++;
  return controls > rest.length * MAX_CONTROL_SHARE && /[^\t-\r -\uffff]/.test(rest);
}

function binaryCause(start: string): string {
  return start.includes("goroutine") && start.includes("runtime.")
    ? "it is a binary profile; fetch /debug/pprof/goroutine?debug=2 instead"
    : "it is binary, or UTF-16 without a byte order mark; save a log as UTF-8";
}
