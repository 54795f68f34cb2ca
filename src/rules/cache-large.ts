import type { InspectedInformer } from "../model/memory.js";
import type { Weight } from "../model/snapshot.js";
import { isMetadataOnly, kindOf, placeInSnapshot, type Run } from "../startup/index.js";
import { byteSize, joined, listed } from "../util/words.js";
import { step } from "./support/next-steps.js";
import { codeAt, subjectOf } from "./support/phrases.js";
import { quotePlace, quoteSource } from "./support/quotes.js";
import type { Draft, Rule, Steps } from "./support/rule.js";

/** Go's collector lets the heap grow to twice what is live, and a new list holds a second copy for a while. */
const SHARE_OF_LIMIT = 0.1;
const SHARE_OF_PROCESS = 0.15;
const FEWEST_BYTES = 5_000_000;
/** A smaller saving is not worth a change. */
const WORTH_SAVING = 0.1;

const SETTINGS = {
  manager: {
    narrow: "Namespaces or Label in cache.Options.ByObject",
    metadata: "builder.OnlyMetadata, and PartialObjectMetadata in reads",
    strip: "cache.Options.DefaultTransform",
    uncached: "client.CacheOptions.DisableFor",
  },
  factory: {
    narrow: "the namespace or the label selector in its factory's or its ListWatch's options",
    metadata: "the metadatainformer package",
    strip: "the informer's SetTransform",
    uncached: "the clientset in place of the lister",
  },
};

function fixesFor({ owner, target, handlers, form, items }: InspectedInformer, { heapBytes, fields }: Weight): Steps {
  const settings = SETTINGS[owner === "manager" ? "manager" : "factory"];
  const bytesOf = (test: (path: string) => boolean): number =>
    fields.reduce((sum, { path, bytes }) => sum + (test(path) ? bytes : 0), 0);
  const savings: [string, number][] = [
    [
      `If it seldom reads them, read from the server, with ${settings.uncached}`,
      handlers.length === 0 && !form ? heapBytes : 0,
    ],
    [
      `Cache their metadata alone, with ${settings.metadata}`,
      isMetadataOnly(target) ? 0 : bytesOf((path) => !path.startsWith("metadata")),
    ],
    [`Drop managedFields, with ${settings.strip}`, bytesOf((path) => path === "metadata.managedFields")],
  ];
  return [
    step(`Cache fewer objects, with ${settings.narrow}: saves about ${byteSize(heapBytes / (items || 1))} for each.`),
    ...savings
      .filter(([, bytes]) => bytes >= WORTH_SAVING * heapBytes)
      .map(([how, bytes]) => step(`${how}: saves about ${byteSize(bytes)}.`)),
  ];
}

function shareOf(bytes: number, { process }: Run): string | undefined {
  const { memoryLimitBytes: limit, residentBytes: resident } = process ?? {};
  const percent = (whole: number): string => `${Math.round((100 * bytes) / whole)}%`;
  if (bytes < FEWEST_BYTES) return undefined;
  if (limit && bytes >= SHARE_OF_LIMIT * limit) return `${percent(limit)} of the memory limit`;
  return resident && bytes >= SHARE_OF_PROCESS * resident ? `${percent(resident)} of the process` : undefined;
}

export const cacheLarge: Rule = {
  code: "cache-large",
  rank: 455,
  explains: [],
  judge(run): Draft | undefined {
    const { snapshot } = run;
    const [heaviest, ...others] = (snapshot?.informers ?? [])
      .flatMap((informer) =>
        informer.weight && shareOf(informer.weight.heapBytes, run) ? { informer, ...informer.weight } : [],
      )
      .sort((a, b) => b.heapBytes - a.heapBytes);
    if (!snapshot || !heaviest) return undefined;
    const { informer, heapBytes, fields } = heaviest;
    const { target, requestedAt } = informer;
    const heaviestFields = listed(
      fields.slice(0, 3).map(({ path, bytes }) => `${path} (${byteSize(bytes)})`),
      3,
    );
    return {
      title: `${kindOf(target)} cache takes ${byteSize(heapBytes)}, ${shareOf(heapBytes, run)}`,
      severity: "note",
      confidence: "confirmed",
      subject: { ...subjectOf([target]), ...requestedAt },
      evidence: [
        ...[heaviest, ...others].map((it) =>
          quotePlace(placeInSnapshot(snapshot, `${it.informer.text}, about ${byteSize(it.heapBytes)}`)),
        ),
        ...quoteSource(requestedAt, run),
      ],
      detail: joined(
        [
          heaviestFields && `Most of it is ${heaviestFields}.`,
          requestedAt && `It was requested in ${codeAt(requestedAt)}.`,
        ],
        " ",
      ),
      fix: fixesFor(informer, heaviest),
    };
  },
};
