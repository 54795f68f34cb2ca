import type { Delay } from "../../collect/recorder/delays.js";
import { UserError } from "../../util/errors.js";
import { type Flags, REPORT_FLAGS } from "../command.js";
import { KUBECTL_FLAGS, parseDuration, SAVE_FLAG } from "../kubectl-flags.js";

/** As long as controller-runtime waits for its caches, and a little more to hear it give up. */
export const SYNC_TIMEOUT = "2m10s";

const CI = "For CI:";
const RACES = "Races on demand:";

export const RUN_FLAGS = {
  ...REPORT_FLAGS,
  "until-synced": {
    type: "boolean",
    describe: "Stop once every informer has synced, nothing waits, and 3s have passed",
  },
  timeout: {
    type: "string",
    defaultDescription: `none, or ${SYNC_TIMEOUT} with --until-synced`,
    describe: "Stop the command after this long, such as 30s; 0 never stops it",
    coerce: (text: string): number => (text === "0" ? 0 : parseDuration(text, "--timeout")),
  },
  inspect: {
    type: "boolean",
    default: true,
    describe: "Read a Go controller's informers and goroutines from its memory; --no-inspect turns it off",
  },
  locate: {
    type: "boolean",
    describe: "Find the line of Go that requested each informer, and the one that started it; slows the start",
  },
  pprof: { type: "string", describe: "Take goroutine dumps from this port or address, where the command serves pprof" },
  ...SAVE_FLAG,
  "fail-fast": { group: CI, type: "boolean", describe: "Stop at the first confirmed error" },
  // biome-ignore lint/suspicious/noThenProperty: the flag's name; its value is text, so no promise mistakes it
  then: { group: CI, type: "string", describe: "Shell command to run once the start is complete, such as an e2e test" },
  expect: { group: CI, type: "string", describe: "Fail if an informer is missing, new or wider than in this file" },
  "write-expect": { group: CI, type: "string", describe: "Write the informers of a healthy run to this file" },
  delay: {
    group: RACES,
    type: "string",
    array: true,
    default: [],
    describe: "Hold back a first list (pods=3s) or the answers to GETs (get:pods=3s); can be repeated",
    coerce: (texts: string[]): Delay[] => texts.map(parseDelay),
  },
  shake: { group: RACES, type: "boolean", describe: "Start it again for each informer, with that one held back" },
  "max-runs": {
    group: RACES,
    type: "number",
    default: 20,
    describe: "How often --shake may start the command",
    coerce(count: number): number {
      if (Number.isInteger(count) && count >= 2) return count;
      throw new UserError("--max-runs takes a whole number of 2 or more");
    },
  },
  "allow-writes": { group: RACES, type: "boolean", describe: "Allow these on a cluster that is not on this machine" },
  ...KUBECTL_FLAGS,
} as const satisfies Flags;

function parseDelay(text: string): Delay {
  const [, get, name, time] = /^(get:)?(\w[\w.-]*)=(.*)$/.exec(text) ?? [];
  if (name === undefined || time === undefined) {
    throw new UserError(`--delay takes RESOURCE=DURATION or get:RESOURCE=DURATION, such as pods=3s, not "${text}"`);
  }
  return { verb: get ? "get" : "list", name, ms: parseDuration(time, "--delay") };
}
