import { readApiCall } from "../../kube/paths.js";
import type { WatchSnapshot } from "../../model/snapshot.js";
import { type GoType, Kind } from "../image/types.js";
import { attempt, expect } from "../memory/memory.js";
import { API_GROUP, API_VERSION, matching, NAMESPACE, RESOURCE, RESOURCE_VERSION, SELECTOR } from "../names.js";
import type { Goroutine } from "../runtime/goroutines.js";
import type { Heap } from "../runtime/heap.js";
import { heldIn, isIn } from "../runtime/roots.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Value } from "../runtime/value.js";
import type { LibraryStructs } from "./structs.js";

const IN_REFLECTOR = /\/tools\/cache\.\(\*Reflector\)\.(?:Run|ListAndWatch|list\.func|watch)/;
const HANDLES_EVENTS = /\/tools\/cache\.(?:handleAnyWatch|watchHandler|\(\*Reflector\)\.watchHandler)$/;
const DECODES_EVENTS = /\/watch\.\(\*StreamWatcher\)\.receive$/;
const READS_HTTP1 = /^net\/http\.\(\*bodyEOFSignal\)\.Read$/;
const READS_HTTP2 = /\/http2?\.(?:http2)?transportResponseBody\.Read$/;
const AWAITS_ANSWER = /^net\/http\.\(\*Client\)\.do$/;
const READS_LIST = /\/client-go\/rest\.\(\*Request\)\.(?:request|transformResponse)$/;
const USES_HTTP = new RegExp(
  [IN_REFLECTOR, DECODES_EVENTS, READS_HTTP1, READS_HTTP2, AWAITS_ANSWER].map(({ source }) => source).join("|"),
);
/** The interfaces on the way from a watcher to the body of its response. */
const READERS = /^(?:io\.Read\w*|(?:watch|streaming)\.Decoder)$/;
const MOST_STEPS_TO_BODY = 200;
const MOST_WATCHES = 3000;
/** Rancher and kcp put a prefix before the API's own path. */
const API_PATH = /\/(?:api\/v1|apis)\/.*/;

/** A reflector that runs. */
export interface RunningReflector {
  reflector: Value;
  watch?: WatchSnapshot;
  lastEventAgeMs?: number;
}

interface OpenRequest {
  watch: WatchSnapshot;
  /** The goroutines that use it, and those that started them. */
  users: number[];
  parents: number[];
}

/**
 * Finds open watches through the goroutines that wait on them. No informer knows its own namespace or selectors, but
 * its HTTP request does, and only a goroutine leads from one to the other.
 */
export class Watches {
  isComplete = true;
  private readonly requests = new Map<number, OpenRequest>();
  /** The request that each watcher reads, by the watcher's address. */
  private readonly behind = new Map<number, Value | undefined>();
  private readonly running = new Map<number, RunningReflector & { goroutines: number[] }>();

  constructor(
    private readonly runtime: Runtime,
    private readonly structs: LibraryStructs,
    private readonly heap: Heap,
  ) {}

  get all(): WatchSnapshot[] {
    const rank = ({ resource, group, scope }: WatchSnapshot): string => `${resource} ${group} ${scope.namespace}`;
    return [...this.requests.values()].map(({ watch }) => watch).sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
  }

  get reflectors(): RunningReflector[] {
    const requests = [...this.requests.values()];
    return [...this.running.values()].map(({ goroutines, ...running }) => {
      const among = (role: "users" | "parents"): OpenRequest[] =>
        requests.filter((request) => request[role].some((id) => goroutines.includes(id)));
      // Where the watcher is wrapped, the reflector's goroutine has only started the one that decodes.
      const [only] = [among("users"), among("parents")].find(({ length }) => length === 1) ?? [];
      return { ...running, watch: only?.watch };
    });
  }

  note(goroutine: Goroutine): void {
    if (!isIn(goroutine, USES_HTTP)) return;
    const { structs } = this;
    const held = (place: RegExp, types: GoType[]): Value | undefined =>
      this.heap.firstAmong(heldIn(this.runtime.image, goroutine, place), types);
    const reflector = held(IN_REFLECTOR, structs.reflector);
    if (reflector) {
      const running = this.running.get(reflector.address) ?? { reflector, goroutines: [] };
      this.running.set(reflector.address, running);
      running.goroutines.push(goroutine.id);
      running.lastEventAgeMs ??= attempt(
        () => held(HANDLES_EVENTS, structs.eventClock)?.get("lastEventObserveTime").ageMs,
      );
    }
    const reader =
      held(HANDLES_EVENTS, structs.streamWatcher) ??
      held(DECODES_EVENTS, structs.streamWatcher) ??
      held(READS_HTTP1, structs.http1Body) ??
      held(READS_HTTP2, structs.http2Stream);
    if (reader && !this.behind.has(reader.address))
      this.behind.set(
        reader.address,
        attempt(() => this.requestBehind(reader)),
      );
    const request =
      this.behind.get(reader?.address ?? 0) ??
      held(AWAITS_ANSWER, structs.request) ??
      (reflector && held(READS_LIST, structs.request));
    const watch =
      request &&
      (this.requests.get(request.address)?.watch ?? attempt(() => watchOf(request, !isIn(goroutine, AWAITS_ANSWER))));
    // Any other list is the program's own business.
    if (request && watch && (watch.verb === "watch" || reflector)) this.add(request.address, watch, goroutine);
  }

  private add(address: number, watch: WatchSnapshot, { id, parentId }: Goroutine): void {
    const request = this.requests.get(address) ?? { watch, users: [], parents: [] };
    request.users.push(id);
    request.parents.push(parentId);
    if (this.requests.size < MOST_WATCHES) this.requests.set(address, request);
    else this.isComplete = false;
  }

  /** Looks through decoders and wrappers, nearest first, for the body of a response. */
  private requestBehind(reader: Value): Value | undefined {
    const [response] = this.structs.response;
    expect(response);
    const pending = [reader];
    for (const value of pending) {
      if (value.has("hdr")) return value.get("hdr", "Request").target;
      // From Go 1.27, this pointer into the response is a stream's only link to its request.
      if (value.has("resTrailer"))
        return value.at(response, value.get("resTrailer").word - response.field("Trailer").offset).get("Request")
          .target;
      for (const field of value.type.pointerFields) {
        const { kind, name } = field.type;
        const leadsOn = kind === Kind.struct || kind === Kind.pointer || READERS.test(name);
        const next = leadsOn && attempt(() => value.part(field).target);
        if (next && pending.length < MOST_STEPS_TO_BODY) pending.push(next);
      }
    }
    return undefined;
  }
}

/** Of the request, only these parts leave the process. */
function watchOf(request: Value, answered: boolean): WatchSnapshot | undefined {
  const url = request.get("URL").target;
  const [path = ""] = API_PATH.exec(url.get("Path").text(API_PATH)) ?? [];
  const { verb, ref, options } = readApiCall(
    request.get("Method").text(/^GET$/),
    `${path}?${url.get("RawQuery").text(/^/)}`,
  );
  if (!ref || !options || (verb !== "list" && verb !== "watch")) return undefined;
  const { group, version, resource, namespace } = ref;
  expect(API_GROUP.test(group) && API_VERSION.test(version) && RESOURCE.test(resource));
  return {
    group,
    version,
    resource,
    scope: {
      namespace: matching(NAMESPACE, namespace),
      labelSelector: matching(SELECTOR, options.labelSelector ?? ""),
      fieldSelector: matching(SELECTOR, options.fieldSelector ?? ""),
    },
    resourceVersion: matching(RESOURCE_VERSION, options.resourceVersion),
    verb,
    answered,
  };
}
