/** What a snapshot says, with its indexes followed and its Go names turned into Kinds. */

import type { GoroutineSummary } from "./dump.js";
import type { Micros } from "./evidence.js";
import type {
  ControllerSnapshot,
  ElectorSnapshot,
  InformerSnapshot,
  ProcessState,
  QueueSnapshot,
  Snapshot,
  SnapshotPart,
} from "./snapshot.js";
import type { Target } from "./target.js";

/** A line of the program. */
export interface CodeLine {
  function: string;
  /** FILE:LINE */
  location: string;
}

/** An informer that was found in the process's memory, or a watch that belongs to none. */
export interface InspectedInformer extends Omit<InformerSnapshot, "watched" | "form" | "requestedAt" | "startedAt"> {
  target: Target;
  form?: InformerSnapshot["form"] | "watch";
  requestedAt?: CodeLine;
  /** Where its factory was started. */
  startedAt?: CodeLine;
  /** What a report quotes. */
  text: string;
}

/** A key that a worker has. */
export interface HeldKey {
  key?: string;
  /** For how long, at the least. */
  seconds: number;
  /** The queue keeps the time, so `seconds` is no mere lower bound. */
  isTimed: boolean;
  worker?: GoroutineSummary;
}

export interface InspectedQueue extends Pick<QueueSnapshot, "name" | "depth" | "backingOff"> {
  /** Absent where its workers could not be tied to it. */
  freeWorkers?: number;
  /** The oldest first. */
  held: HeldKey[];
  /** Where the object of `why` is in it. */
  lookup?: { waiting: boolean; delayed?: boolean; held?: HeldKey; failures?: number };
}

export type MemoryStatement =
  | (Pick<Snapshot, "memoryProfile"> & {
      type: "snapshot";
      /** By the clock of the process's machine. */
      time: Micros;
      informers: InspectedInformer[];
      controllers: ControllerSnapshot[];
      queues: InspectedQueue[];
      electors: ElectorSnapshot[];
      /** The parts that were read to their end, so that what they lack does not exist. */
      whole: SnapshotPart[];
      /** The parts that were begun and not finished. An older snapshot has some parts in neither list. */
      incomplete: SnapshotPart[];
    })
  | (ProcessState & { type: "process-state" });
