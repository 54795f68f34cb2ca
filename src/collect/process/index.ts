import { parseInspection, SNAPSHOT_MARKER } from "../../inspect/format.js";
import type { EvidenceSink, Origin } from "../../model/evidence.js";
import type { Inspection } from "../../model/snapshot.js";
import { gapOf } from "./gaps.js";

export { gapOf };

/** Hands on a snapshot as one line of text, or else says why there is none. That a process is stopped is evidence too. */
export function deliverInspection(inspection: Inspection, sink: EvidenceSink, origin: Origin): void {
  // Checked here too, so that nothing outside the schema reaches a saved file.
  const checked = parseInspection(JSON.stringify(inspection)) ?? { informerDoctorSnapshot: 1, refused: "unreadable" };
  if ("refused" in checked && !checked.stopped) {
    sink.observe(origin, gapOf(checked));
    if (!checked.stopped) return;
  }
  const input = sink.open(origin);
  input.write(Buffer.from(`${JSON.stringify(checked)}\n`));
  input.end();
}

/** The valid inspections in the log of the container that made them, oldest first. */
export function receiveInspections(log: string): Inspection[] {
  const lines = log.split("\n").filter((line) => line.startsWith(`{${SNAPSHOT_MARKER}`));
  return lines.slice(-2).flatMap((line) => parseInspection(line) ?? []);
}
