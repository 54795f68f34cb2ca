/** Which line asked for an informer, and which started it. Go records both under GODEBUG settings. */
import type { Image } from "../image/image.js";
import type { Call } from "../image/sites.js";
import { attempt, expect, WORD, wordsOf } from "../memory/memory.js";
import type { Goroutine } from "../runtime/goroutines.js";
import type { Runtime } from "../runtime/runtime.js";
import { isShown } from "../runtime/stack.js";
import { Value } from "../runtime/value.js";

export const RUNS_INFORMER = /\/tools\/cache\.\(\*sharedIndexInformer\)\.Run(?:WithContext)?$/;

const LIBRARIES =
  /^(?:(?:.*\/vendor\/)?(?:k8s\.io\/(?:client-go|apimachinery)|sigs\.k8s\.io\/controller-runtime|knative\.dev\/pkg|istio\.io\/istio\/pkg\/kube|github\.com\/rancher\/lasso|golang\.org\/x\/sync)[/.]|sync\.)/;
/** informer-gen's code, in whatever package. */
const GENERATED =
  /\.(?:\(\*sharedInformerFactory\)\.|\(\*[a-z]\w*Informer\)\.(?:(?:Typed)?Informer|Lister|defaultInformer)(?:-fm)?$|New(?:Typed)?Filtered\w+Informer$|New\w+InformerWithOptions$)/;
const MOST_CALLS = 5;
const MOST_PCS = 1024;
const MOST_ANCESTORS = 1000;
// https://github.com/golang/go/blob/go1.26.0/src/runtime/mprof.go (`bucket`)
const BUCKET = { kind: 2, pcCount: 5, pcs: 6 };
const MEMORY_PROFILE = 1;
const MOST_SPECIALS = 4096;

/** With `tracebackancestors`: the program's calls that led to a goroutine. */
export function startOf({ record }: Goroutine): Call[] {
  const ancestors = record.get("ancestors").target.elements(MOST_ANCESTORS);
  return programsCalls(
    record.image,
    ancestors.flatMap((ancestor) =>
      ancestor
        .get("pcs")
        .elements(MOST_PCS)
        .map(({ word }) => word),
    ),
  );
}

/** With `memprofilerate=1`: the program's calls that allocated each of those objects, by its address. */
export async function allocationsOf(
  { image, spans }: Runtime,
  addresses: readonly number[],
): Promise<Map<number, Call[]>> {
  const found = new Map<number, Call[]>();
  await spans.visit(({ start, slots, slotSize, specials }) => {
    for (const address of addresses) {
      if (address < start || address >= start + slots * slotSize) continue;
      const first = new Value(image, spans.specialType, specials);
      const calls = attempt(() => programsCalls(image, profiledPcs(first, address - start)));
      if (calls) found.set(address, calls);
    }
  });
  return found;
}

/** A span lists a record for each object that is profiled or has a finalizer. A profile's is followed by its bucket. */
function profiledPcs(first: Value, offset: number): number[] {
  const { memory } = first.image;
  for (let [special, seen] = [first, 0]; ; special = special.get("next").target) {
    expect(++seen <= MOST_SPECIALS);
    if (special.get("offset").count !== offset) continue;
    const bucket = memory.word(special.address + special.type.size);
    const [kind, count] = [memory.word(bucket + BUCKET.kind * WORD), memory.word(bucket + BUCKET.pcCount * WORD)];
    if (kind === MEMORY_PROFILE && count <= MOST_PCS)
      return wordsOf(memory.bytes(bucket + BUCKET.pcs * WORD, count * WORD));
  }
}

/** The runtime has given each inlined call a pc of its own. */
function programsCalls({ sites }: Image, pcs: number[]): Call[] {
  const calls = pcs.flatMap((pc) => sites.at(pc).calls[0] ?? []);
  const isPrograms = ({ function: name, isWrapper }: Call): boolean =>
    !isWrapper && isShown(name) && !LIBRARIES.test(name) && !GENERATED.test(name);
  return calls.filter(isPrograms).slice(0, MOST_CALLS);
}
