import * as v from "valibot";

const [text, number] = [v.string(), v.number()];
const { optional } = v;

/** One line of an `--expect` file. Without a `namespace` it is cluster-wide. */
const EXPECTED_INFORMER = v.object({
  /** With its group: `deployments.apps`. */
  resource: text,
  namespace: optional(text),
  labelSelector: optional(text),
  fieldSelector: optional(text),
  /** Without it, the informer may hold whole objects or only their metadata. */
  metadataOnly: optional(v.boolean()),
});

const EXPECTATION = v.object({
  file: text,
  informers: v.array(v.object({ ...EXPECTED_INFORMER.entries, line: number })),
});

/** The first list of a resource, as `run` held it back. */
const HELD_LIST = v.object({
  group: text,
  resource: text,
  ms: number,
  /** When it was let through, in microseconds, and how much the command had printed by then. Absent while it is held. */
  released: optional(v.object({ time: number, outputLines: number })),
});

/** What `run` put its command to, beyond starting it. A later one replaces the fields that it has. */
export const TRIAL = v.object({
  expectation: optional(EXPECTATION),
  heldLists: optional(v.array(HELD_LIST)),
  /** The lists for which nothing waited while they were held back, in this run or in another of `--shake`. */
  unawaited: optional(v.array(HELD_LIST)),
  /** The keys of the lister misses and writes that the command also has with nothing held back. */
  usualCacheUses: optional(v.array(text)),
});

export type ExpectedInformer = v.InferOutput<typeof EXPECTED_INFORMER>;
export type Expectation = v.InferOutput<typeof EXPECTATION>;
export type HeldList = v.InferOutput<typeof HELD_LIST>;
export type Trial = { type: "trial" } & v.InferOutput<typeof TRIAL>;
