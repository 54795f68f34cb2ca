import type { ByteSink, EvidenceSink } from "../../model/evidence.js";
import { CR, concatBytes, fromUtf8, LF } from "../../util/bytes.js";
import { asUtf8 } from "../../util/text.js";
import { pour } from "../inputs/chunks.js";
import { DamageError } from "../inputs/errors.js";
import type { Chunks } from "../inputs/input.js";
import { openContainerLog } from "./container-log.js";

const EQUALS = 0x3d;
const MAX_MARKER_BYTES = 512;
const MARKER = /==== (START|END) logs for container ([a-z0-9-]+) of pod ([a-z0-9-]+)\/([a-z0-9.-]+) ====\r?\n$/;
/** A whole dump ends with a marker, or with the end of a list as JSON or as YAML. */
const WHOLE_END = /(?:\n\}|\n {2}(?:resourceVersion|selfLink): \S+|\nmetadata: \{\})\s*$/;

/** Reads each container's section of `kubectl cluster-info dump` as a log of its own. Returns whether there was one. */
export async function readClusterInfo(source: string, chunks: Chunks, sink: EvidenceSink): Promise<boolean> {
  const sections = new Sections(source, sink);
  try {
    await pour(chunks, asUtf8(sections));
    if (sections.found && sections.isCut) throw new DamageError("the dump is incomplete: it ends early");
  } catch (error) {
    if (!(error instanceof DamageError) || !sections.found) throw error;
    sink.observe({ source }, { type: "gap", what: `the end of ${source}`, why: error.message });
  }
  return sections.found;
}

/** Splits at the markers, which stand in mid-line after a log that lacks its last newline. */
class Sections implements ByteSink {
  found = false;
  private log: ByteSink | undefined;
  private lines = 0;
  /** The end of the last chunk, where a marker may have begun. */
  private rest: Uint8Array = new Uint8Array();
  /** The end of what follows the last marker. */
  private tail: Uint8Array = new Uint8Array();

  constructor(
    private readonly source: string,
    private readonly sink: EvidenceSink,
  ) {}

  get isCut(): boolean {
    const tail = fromUtf8(this.tail);
    return this.log !== undefined || (tail.trim() !== "" && !WHOLE_END.test(tail));
  }

  write(chunk: Uint8Array): void {
    const bytes = concatBytes([this.rest, chunk]);
    let [from, lineStart] = [0, 0];
    for (let at = bytes.indexOf(LF); at >= 0; lineStart = at + 1, at = bytes.indexOf(LF, lineStart)) {
      this.lines++;
      if (bytes[bytes[at - 1] === CR ? at - 2 : at - 1] !== EQUALS) continue;
      const marker = MARKER.exec(fromUtf8(bytes.subarray(Math.max(lineStart, at - MAX_MARKER_BYTES), at + 1)));
      if (!marker) continue;
      this.pass(bytes.subarray(from, at + 1 - marker[0].length));
      this.turn(marker);
      from = at + 1;
    }
    const decided = Math.max(lineStart, bytes.length - MAX_MARKER_BYTES);
    this.pass(bytes.subarray(from, decided));
    this.rest = bytes.subarray(decided);
  }

  flush(): void {
    this.log?.flush();
  }

  end(): void {
    this.write(Uint8Array.of(LF));
    this.log?.end();
  }

  private pass(bytes: Uint8Array): void {
    if (this.log) this.log.write(bytes);
    else this.tail = concatBytes([this.tail, bytes.subarray(-MAX_MARKER_BYTES)]).subarray(-MAX_MARKER_BYTES);
  }

  private turn([, edge, container = "", namespace = "", pod = ""]: RegExpExecArray): void {
    this.log?.end();
    this.log = undefined;
    this.tail = new Uint8Array();
    if (edge === "END") return;
    this.found = true;
    const place = { source: this.source, firstLine: this.lines + 1 };
    this.log = openContainerLog(this.sink, place, { namespace, pod, container });
  }
}
