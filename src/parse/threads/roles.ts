import type { GoroutineSummary, Role } from "../../model/dump.js";

/** One thread of a JVM. */
export interface Thread {
  name: string;
  id?: number;
  /** Since it began, which is not how long it has waited. */
  ageSeconds: number;
  line: number;
  /** Innermost first, as `CLASS.METHOD(FILE:LINE)`. */
  frames: string[];
}

/** The Java Operator SDK names the thread after the informer that it waits for. */
const AWAITED = /^InformerWrapper \[([\w-]{1,100})/;
const WAITS_FOR_CACHE =
  /InformerWrapper\.start\(|DefaultSharedIndexInformer\.run\(|DefaultController\.preFlightCheck\(/;
/** fabric8 reads every answer on these, so a request that blocks one waits for itself. */
const EVENT_LOOP = /^vert\.x-eventloop-thread-/;
const BLOCKING_REQUEST = /OperationSupport\.waitForResult\(/;
const LIBRARY = /^(?:javax?|jdk|sun|io\.(?:fabric8|javaoperatorsdk|kubernetes|vertx|netty|quarkus))\./;

export function roleOf({ name, frames }: Thread): Role | undefined {
  const has = (pattern: RegExp): boolean => frames.some((frame) => pattern.test(frame));
  if (EVENT_LOOP.test(name) && has(BLOCKING_REQUEST)) return "handler-busy";
  return has(WAITS_FOR_CACHE) ? "direct-waiter" : undefined;
}

export function describeThread({ name, id, line, frames }: Thread): GoroutineSummary {
  const own = frames.find((frame) => !LIBRARY.test(frame));
  const [, method, location] = /^([^(]{1,600})\((?:[^/)]{1,100}\/)?([^)]{0,200})\)/.exec(own ?? "") ?? [];
  const shown = own ?? frames.find((frame) => WAITS_FOR_CACHE.test(frame) || BLOCKING_REQUEST.test(frame));
  const kind = AWAITED.exec(name)?.[1];
  return {
    id,
    minutes: 0,
    parked: true,
    inLibrary: false,
    function: method,
    location,
    kind,
    line,
    text: `"${name}" at ${shown}`,
  };
}
