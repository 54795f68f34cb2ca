import type { Observation } from "../../model/evidence.js";
import type { Snapshot } from "../../model/snapshot.js";
import type { Notes } from "./notes.js";
import type { PodContainer } from "./pods.js";
import type { Session } from "./session.js";

export interface MemoryRequest {
  session: Session;
  notes: Notes;
  /** `residentBytes` is the memory in use, by the controller's own metrics. */
  target: PodContainer & { residentBytes?: number };
}

export interface MemoryReading {
  /** Oldest first. */
  snapshots: Snapshot[];
  /** Why there is none. */
  gap?: Extract<Observation, { type: "gap" }>;
}

/** A way into the memory of pods. It lives for the whole command, and the pod may differ from one read to the next. */
export interface PodMemory extends AsyncDisposable {
  /** Whether it can look again and again. One that cannot is used once, when a wait has ended. */
  readonly repeats: boolean;
  /** Never throws. */
  read(request: MemoryRequest): Promise<MemoryReading>;
}
