import { MASK } from "./marker.js";

/*
 * A Secret's Kind is no help in finding its values: YAML prints it after them, and a patch has none. So `stringData` is
 * always masked, and `data` where it holds base64 or bytes. Loggers put a record's own fields under `data` too, and
 * a diagnosis needs those.
 */

const MAY_HOLD_DATA = /(?<!meta)data["'\\:=/]|0 {1,2}[\da-f]{2}\b|map\[|ByteString/i;

/** `00000010  65 74 12 49  |et.I|`. Any protobuf body may be a Secret, and nothing reads one. */
const HEX_DUMP = /(?<!\w)(00[\da-f]{5}0(?: {2}| (?=\w\w \w\w )))[\da-f]{2}(?: [^\r]*|(?=\r?$))/;
/** Go's `map[conn:[79 112 101 110]]` and `"conn":[]uint8{0x4f}`, and Rust's `ByteString([79, 112])`. */
const BYTES =
  /(?<=\w: ?\[(?=(?:\d{1,3} ){3}))\d[\d ]*(?=\]|\[trunc|\r?$)|(?<=ByteString\(\[|":\[\](?:uint8|byte)\{)\d[\da-fx, ]*/g;

/** `"data":{`, `stringData:`, `data={` or `string_data: Some({`; or a JSON patch's `"path":"/data/conn","value":`. */
const MAP_START =
  /(?<![\w./-])(["']?)(string_?)?data\1 ?[:=](?: ?(?:Some\()?\{| &\w{1,20}(?=\r?$)|(?=\s|$))|"path": ?"\/(?:string)?data\b[^"]{0,300}", ?(?:"value": ?\{|(?="value"))/gi;
const GO_MAP_START = new RegExp(
  [
    // `Data:map[`, `StringData:map[string]string{` or `"data":map[string]interface {}{`
    String.raw`(?<![\w.-])(?:[sS]tringD|[dD])ata"?: ?map\[(?:string\](?:string|\[\]byte|\[\]uint8|interface \{\})\{)?`,
    // spew's `StringData: (map[string]string) (len=1) {`. It prints `Data` as a hex dump.
    String.raw`StringData: \(map\[string\]string\) \(len=\d{1,9}\) \{`,
    // `%v` prints no field names: `{{Secret v1} {db ...} <nil> map[conn:[79 112]] map[conn:text] Opaque}`
    String.raw`\} (?:<nil>|0x[\da-f]{1,16}) map\[(?:[\w.-]{1,253}:\[(?:\[masked\]|[\d ]{0,16})\] ?){0,500}\] map\[`,
  ].join("|"),
  "g",
);
/** `"conn": "value",` or `conn: value`. The closing quote is missing where a logger cut or folded the line. */
const entryPattern = (bare: string): RegExp =>
  new RegExp(
    String.raw`(\s*(["']?)[\w.-]{1,253}\2 ?[:=] ?)` +
      String.raw`(?:(["'])((?<=")(?:\\.|[^"\\\r])*|(?:\\.|''|[^'\\\r])*)(["']?)|(\[masked\]|${bare}))[ \t]*,?`,
    "y",
  );
const BASE64_ENTRY = entryPattern(String.raw`[^\s",{}[\]]+`);
const TEXT_ENTRY = entryPattern(String.raw`[^\r",{}[\]]+`);
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;
const WORD = /^[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})*$/;
const IS_SECRET = /apiVersion\W{1,4}v1\W{1,6}kind\W{1,4}Secret|kind\W{1,4}Secret(?:List)?\W{1,6}apiVersion/;

/** Other output may come between the lines of one object. */
const MOST_OTHER_LINES = 40;
const TIMESTAMP = /^(?:\[pod\/\S{1,600}\] )?\d{4}-\d\d-\d\dT\S{1,30} (?:std(?:out|err) [FP] )?/;
const STARTS_RECORD =
  /\d\d:\d\d:\d\d|^\{"|^(?:panic|fatal error|goroutine|level=|time=|\[?(?:DEBUG|INFO|WARN|ERROR|FATAL)\b)/;

/** A map whose entries are on the lines after its key. */
interface Block {
  /** What the log puts before each line, such as a time. */
  frame: RegExp;
  indent: number;
  /** Every value is secret, and not only base64. */
  isText: boolean;
  /** The indentation of the last entry, if its value may go on in deeper lines. */
  entryIndent?: number;
  otherLines: number;
}

/** Hides the values of a Secret's `data` and `stringData`, in a stream of lines. */
export class SecretDataMasker {
  private block: Block | undefined;
  /** How many brackets of a Go map are open, since a value has line breaks in it. */
  private openBrackets = 0;
  /** For the text within the line's quoted strings. */
  private quoted: SecretDataMasker | undefined;

  mask(line: string): string {
    if (!this.isOpen() && !MAY_HOLD_DATA.test(line)) return line;
    const rest = this.maskStrings(this.continueGoMap(this.continueBlock(line)));
    return this.maskMaps(this.maskGoMaps(rest.replace(HEX_DUMP, `$1${MASK}`).replace(BYTES, MASK)));
  }

  private isOpen(): boolean {
    return this.block !== undefined || this.openBrackets > 0 || this.quoted?.isOpen() === true;
  }

  /** Unescapes each string, masks it like any text, and escapes it again. That serves any depth of quoting. */
  private maskStrings(line: string): string {
    const parts = splitAtQuotes(line).map((part, index) => {
      if (index % 2 === 0 && !part.includes('\\"')) return part;
      this.quoted ??= new SecretDataMasker();
      const { quoted } = this;
      const text = unescaped(part);
      const masked = text.replace(/[^\n]+/g, (inner) => quoted.mask(inner));
      quoted.openBrackets = 0;
      return masked === text ? part : escaped(masked);
    });
    return parts.join('"');
  }

  private maskGoMaps(line: string): string {
    return replaceAfter(line, GO_MAP_START, ([start], from) => {
      const { end, open } = endOfGoMap(line, from, 1);
      // Only `stringData` has line breaks in it. Any other map that does not close was cut.
      const goesOn = open > 0 && /^(?:stringData|\})/i.test(start) && !line.includes("[truncated ", from);
      this.openBrackets = goesOn ? open : 0;
      return { end, text: end > from ? MASK : "" };
    });
  }

  private continueGoMap(line: string): string {
    if (this.openBrackets === 0) return line;
    const from = TIMESTAMP.exec(line)?.[0].length ?? 0;
    const { end, open } = endOfGoMap(line, from, this.openBrackets);
    // A map that was cut never closes.
    const isRecord = STARTS_RECORD.test(line.slice(from, from + 60));
    this.openBrackets = isRecord ? 0 : open;
    return isRecord || end === from ? line : line.slice(0, from) + MASK + line.slice(end);
  }

  private maskMaps(line: string): string {
    const isSecret = IS_SECRET.test(line);
    return replaceAfter(line, MAP_START, (start, from) => {
      const isText = isSecret || start[2] !== undefined || start[0].startsWith('"path"');
      const masked = maskEntries(line, from, isText);
      const isAtEnd = /^\s*$/.test(line.slice(masked.end, masked.end + 8));
      if (isAtEnd) this.block = blockAfter(line.slice(0, start.index), isText);
      if (isAtEnd && masked.text.endsWith(`"${MASK}`)) this.block = foldedAfter(line);
      return masked;
    });
  }

  private continueBlock(line: string): string {
    const { block } = this;
    if (!block) return line;
    const from = block.frame.exec(line)?.[0].length ?? 0;
    const indent = line.slice(from).search(/\S/);
    if (indent < 0) return line;
    const head = line.slice(0, from + indent);
    if (indent > (block.entryIndent ?? Infinity)) return head + line.slice(head.length).replace(/^[^\r]*/, MASK);
    const entry = /^(["']?)[\w.-]{1,253}\1:(?: +|\r?$)/.exec(line.slice(head.length))?.[0];
    if (!entry || indent <= block.indent) {
      const isEnd = entry !== undefined || /^(?:[}\]]|---)/.test(line.slice(head.length));
      if (isEnd || ++block.otherLines > MOST_OTHER_LINES) this.block = undefined;
      return line;
    }
    const value = line.slice(head.length + entry.length);
    const { end, text } = maskEntries(line, head.length, block.isText);
    const startsLines = /^[|>][+\d-]{0,2}\r?$/.test(value);
    Object.assign(block, { otherLines: 0, entryIndent: startsLines || block.isText ? indent : undefined });
    if (startsLines) return line;
    if (end === head.length && !block.isText) this.block = undefined;
    // In YAML, text with no quotes goes on to the end of the line.
    if (block.isText && /^[^"'\r]/.test(value) && /^\w|^\./.test(entry))
      return head + entry + value.replace(/^[^\r]*/, MASK);
    return head + text + line.slice(end);
  }
}

function blockAfter(beforeKey: string, isText: boolean): Block | undefined {
  if (beforeKey.length > 1000) return undefined;
  const frame = beforeKey.replace(/(?<![\s-])[\s-]*$/, "");
  const pattern = frame.replace(/[^\w\s]/g, "\\$&").replace(/(?<!\d)\d+/g, String.raw`\d+`);
  return { frame: new RegExp(`^${pattern}`), indent: beforeKey.length - frame.length, isText, otherLines: 0 };
}

/** YAML folds a long string at its spaces, such as the JSON in the annotation that `kubectl apply` writes. */
function foldedAfter(line: string): Block | undefined {
  const indent = line.replace(TIMESTAMP, "").search(/\S/);
  if (indent < 2 || line.includes("[truncated ")) return undefined;
  return { frame: TIMESTAMP, indent, isText: true, entryIndent: indent - 1, otherLines: MOST_OTHER_LINES };
}

interface Replacement {
  text: string;
  end: number;
}

/** Replaces what follows each match. One within a quoted string is skipped: `maskStrings` has seen to it. */
function replaceAfter(
  line: string,
  pattern: RegExp,
  replace: (match: RegExpExecArray, from: number) => Replacement,
): string {
  let [result, done, counted, quotes] = ["", 0, 0, 0];
  for (const match of line.matchAll(pattern)) {
    if (match.index < done) continue;
    const from = match.index + match[0].length;
    quotes += splitAtQuotes(line.slice(counted, from)).length - 1;
    counted = from;
    if (quotes % 2 === 1 && !match[0].includes('"')) continue;
    const { text, end } = replace(match, from);
    result += line.slice(done, from) + text;
    done = counted = end;
  }
  return result + line.slice(done);
}

/** Masks one entry after the other, and stops at the first that cannot be a Secret's. */
function maskEntries(line: string, from: number, isText: boolean): Replacement {
  let [text, end] = ["", from];
  const pattern = isText ? TEXT_ENTRY : BASE64_ENTRY;
  for (;;) {
    pattern.lastIndex = end;
    const [entry, key = "", keyQuote, opening = "", inQuotes, closing = "", bare = ""] = pattern.exec(line) ?? [];
    const value = inQuotes ?? bare;
    const isCut = opening !== "" && closing === "";
    if (!entry || !(isText || value === MASK || isBase64(value, isCut))) return { text, end };
    // In JSON, a value with no quotes is a number or null.
    const stays = value === "" || (keyQuote && !opening) || (!isText && value.length < 40 && WORD.test(value));
    text += stays ? entry : key + opening + MASK + entry.slice(key.length + opening.length + value.length);
    end += entry.length;
  }
}

function isBase64(value: string, isCut: boolean): boolean {
  return isCut
    ? BASE64.test(value.replace(/ \[truncated .*|\.{3}$/, ""))
    : value.length % 4 === 0 && BASE64.test(value);
}

/** Go does not escape a value, so a bracket closes the map only where a field can end. */
function endOfGoMap(line: string, from: number, brackets: number): { end: number; open: number } {
  let open = brackets;
  for (let at = from; at < line.length; at++) {
    if ("[{".includes(line.charAt(at))) open++;
    if (!"]}".includes(line.charAt(at))) continue;
    if (open > 1) open--;
    else if (/^[\s,)}\]]?$/.test(line.charAt(at + 1))) return { end: at, open: 0 };
  }
  return { end: Math.max(from, line.endsWith("\r") ? line.length - 1 : line.length), open };
}

/** The parts at odd positions are quoted strings. */
function splitAtQuotes(line: string): string[] {
  const parts: string[] = [];
  let from = 0;
  for (const { 0: found, index } of line.matchAll(/\\.|"/g)) {
    if (found !== '"') continue;
    parts.push(line.slice(from, index));
    from = index + 1;
  }
  return [...parts, line.slice(from)];
}

const UNESCAPED: Record<string, string> = { '"': '"', "\\": "\\", n: "\n", r: "\r", t: "\t" };
/** Stands for the backslash of any other escape, which is put back as it was. */
const KEPT = "\uffff";
const ESCAPED = new Map([...Object.entries(UNESCAPED).map(([letter, plain]) => [plain, letter] as const), [KEPT, ""]]);

function unescaped(text: string): string {
  return text.replace(/\\(.?)/g, (_all, letter) => UNESCAPED[letter] ?? KEPT + letter);
}

function escaped(text: string): string {
  return text.replace(/["\\\n\r\t\uffff]/g, (plain) => `\\${ESCAPED.get(plain)}`);
}
