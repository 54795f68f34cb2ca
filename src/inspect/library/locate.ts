import type { Snapshot } from "../../model/snapshot.js";
import type { Image } from "../image/image.js";
import type { Call } from "../image/sites.js";
import { attempt, expect, WORD, wordsOf } from "../memory/memory.js";
import type { Goroutine } from "../runtime/goroutines.js";
import type { Heap } from "../runtime/heap.js";
import { heldIn } from "../runtime/roots.js";
import type { Runtime } from "../runtime/runtime.js";
import { isShown } from "../runtime/stack.js";
import type { Value } from "../runtime/value.js";
import type { StackGroups } from "../stacks.js";
import type { Found } from "./informer.js";
import type { LibraryStructs } from "./structs.js";

const RUNS_INFORMER = /\/tools\/cache\.\(\*sharedIndexInformer\)\.Run(?:WithContext)?$/;
const FACTORY_METHOD = /^.*\.\(\*\w*[iI]nformerFactory\)\./;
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

/** The calls that led to the goroutine of an informer. */
interface Start {
  id: number;
  calls: Call[];
}

/**
 * Finds the line that asked for each informer, and the line that started it. Go records the first with GODEBUG's
 * `memprofilerate=1`, and the second with its `tracebackancestors`.
 */
export class Locator {
  /** By the address of the informer. */
  private readonly starts = new Map<number | undefined, Start>();
  private isRecording = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly structs: LibraryStructs,
    private readonly heap: Heap,
  ) {}

  note(goroutine: Goroutine): void {
    const { image } = this.runtime;
    const ancestors = goroutine.record.get("ancestors");
    if (ancestors.isNil) return;
    this.isRecording = true;
    const informer = this.heap.firstAmong(heldIn(image, goroutine, RUNS_INFORMER), this.structs.informer);
    if (!informer) return;
    const pcs = ancestors.target.elements(MOST_ANCESTORS).flatMap((ancestor) => ancestor.get("pcs").elements(MOST_PCS));
    const calls = callsAt(
      image,
      pcs.map(({ word }) => word),
    );
    this.starts.set(informer.address, { id: goroutine.id, calls });
  }

  async locate(informers: readonly Found[], stacks: StackGroups): Promise<Snapshot["memoryProfile"]> {
    if (!this.isRecording || informers.length === 0) return undefined;
    const indexesOf = (calls: Call[] = []): number[] | undefined => {
      const indexes = calls
        .filter(isPrograms)
        .slice(0, MOST_CALLS)
        .map((call) => stacks.indexOf(call));
      return indexes.length > 0 ? indexes : undefined;
    };
    let isProfiled = false;
    for (const found of informers) {
      await this.runtime.image.memory.pace();
      // The store outlives an informer that is collected, and is allocated by the same call.
      const request = attempt(() => this.allocationOf(found.store));
      const start = this.starts.get(found.address) ?? this.factoryStart(found, request ?? [], informers);
      isProfiled ||= request !== undefined;
      Object.assign(found.snapshot, { requestedAt: indexesOf(request), startedAt: indexesOf(start?.calls) });
    }
    return isProfiled ? "on" : "off";
  }

  /** The latest start of its factory. One that has been collected is known only if no other of its type may be meant. */
  private factoryStart({ siblings }: Found, request: Call[], all: readonly Found[]): Start | undefined {
    const startsOf = (informers: readonly Found[]): Start[] =>
      informers.flatMap(({ address }) => this.starts.get(address) ?? []);
    if (siblings) return startsOf(siblings).sort((a, b) => b.id - a.id)[0];
    const factory = factoryIn(request);
    const orphans = startsOf(all.filter((other) => !other.siblings)).filter(
      ({ calls }) => factory && factoryIn(calls) === factory,
    );
    const places = new Set(orphans.map(({ calls }) => JSON.stringify(calls.filter(isPrograms))));
    return places.size === 1 ? orphans[0] : undefined;
  }

  private allocationOf(object: Value): Call[] {
    const { image, spans } = this.runtime;
    const { start, specials } = spans.at(object.address);
    return callsAt(image, profiledPcs(object.at(spans.specialType, specials), object.address - start));
  }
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
function callsAt({ sites }: Image, pcs: number[]): Call[] {
  return pcs.flatMap((pc) => sites.at(pc).calls[0] ?? []);
}

function isPrograms({ function: name, isWrapper }: Call): boolean {
  return !isWrapper && isShown(name) && !LIBRARIES.test(name) && !GENERATED.test(name);
}

function factoryIn(calls: Call[]): string | undefined {
  return calls.map((call) => FACTORY_METHOD.exec(call.function)?.[0]).find(Boolean);
}
