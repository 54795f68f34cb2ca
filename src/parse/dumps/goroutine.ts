import { joined } from "../../util/words.js";

export interface Frame {
  /** With its package path, without arguments. */
  name: string;
  /** FILE:LINE */
  location?: string;
  /** Its line in the input. */
  line: number;
}

export interface DumpedGoroutine {
  /** Absent in a grouped dump, as are state and creator. */
  id?: number;
  state?: string;
  minutes: number;
  /** How many goroutines have this stack. */
  count: number;
  /** Innermost first. */
  frames: Frame[];
  creator?: Frame;
}

const STANDARD_LIBRARY =
  /^(?:runtime|sync|time|context|internal|net|os|io|bufio|bytes|syscall|reflect|crypto|encoding|compress|log|fmt|strings|database|vendor)[./]/;
const CONTROLLER_LIBRARIES =
  /(?:^|\/vendor\/)(?:k8s\.io\/(?:client-go|apimachinery|apiserver|klog|utils|component-base)|sigs\.k8s\.io\/controller-runtime|golang\.org\/x)[./]/;

/** Code that the program's authors wrote or chose, where a fix would go. */
export function isOwnFrame(frame: Frame): boolean {
  return frame.name !== "panic" && !STANDARD_LIBRARY.test(frame.name) && !CONTROLLER_LIBRARIES.test(frame.name);
}

/** `cache.(*Reflector).Run`: without the path, type arguments, or the value-method mark. */
export function shortName(frame: Frame): string {
  const name = frame.name.replace(/^([^[]*)\[.*\]/, "$1").replace(/-fm$/, "");
  return name.slice(name.lastIndexOf("/") + 1);
}

const PANICS_FOR_ITS_CALLER =
  /prometheus\/client_golang\/|go\.uber\.org\/zap|sirupsen\/logrus|spf13\/pflag|samber\/lo\.|^flag\./;

/** Where a panic began: whatever recovered it and panicked again lies above the last `panic` frame. */
export function faultingFrame({ frames }: DumpedGoroutine): Frame | undefined {
  return frames
    .slice(frames.findLastIndex(({ name }) => name === "panic") + 1)
    .find((frame) => isOwnFrame(frame) && !PANICS_FOR_ITS_CALLER.test(frame.name));
}

export function describeFrame(frame: Frame): string {
  return joined([shortName(frame), frame.location], " ");
}
