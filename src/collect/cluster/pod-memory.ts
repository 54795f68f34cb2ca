import type { Observation } from "../../model/evidence.js";
import type { Question, Snapshot } from "../../model/snapshot.js";
import type { Notes } from "./notes.js";
import type { PodContainer } from "./pods.js";
import type { Session } from "./session.js";

export interface MemoryRequest {
  session: Session;
  notes: Notes;
  /** `residentBytes` is the memory in use, by the controller's own metrics. */
  target: PodContainer & { residentBytes?: number };
  question?: Question;
}

export interface MemoryReading {
  /** Oldest first. */
  snapshots: Snapshot[];
  /** Why there is none. */
  gap?: Extract<Observation, { type: "gap" }>;
}

/** A way into the memory of pods. It lives for the whole command, and the pod may differ from one read to the next. */
export interface PodMemory extends AsyncDisposable {
  /** Whether it can look for as long as a wait lasts. One that cannot is started when the wait has ended. */
  readonly repeats: boolean;
  /** Never throws. */
  read(request: MemoryRequest): Promise<MemoryReading>;
}
