import type { HandlerSnapshot } from "../../model/snapshot.js";
import { type GoType, Kind } from "../image/types.js";
import { attempt, expect, WORD } from "../memory/memory.js";
import { printable } from "../names.js";
import { mapEntries } from "../runtime/maps.js";
import type { Value } from "../runtime/value.js";
import { layersOf } from "./queues.js";

const MOST_HANDLERS = 1000;
const MOST_PREDICATES = 20;
const DEEPEST_WRAPPING = 6;
// Those of client-go's ResourceEventHandlerFuncs, and of controller-runtime's Funcs and EnqueueRequestsFromMapFunc.
const CALLBACKS = ["AddFunc", "CreateFunc", "UpdateFunc", "DeleteFunc", "toRequests"];
// Those of client-go's FilteringResourceEventHandler, and of controller-runtime's EventHandler.
const WRAPPED = ["Handler", "handler", "EventHandler"];
const HANDLER_METHOD = /controller-runtime\/pkg\/handler\.(?:Typed)?EventHandler(?:\[\.\.\.\])?\.\w+-fm$/;
const ADAPTER_METHOD = /controller-runtime\/pkg\/internal\/source\.\(\*EventHandler(?:\[\.\.\.\])?\)\.\w+-fm$/;
const PREDICATE_FUNCS = /^predicate\.(?:Typed)?Funcs\b/;
const WRAPS_FILTER = /\.New(?:Typed)?PredicateFuncs\b/;

export interface FoundHandler {
  snapshot: HandlerSnapshot;
  /** The address of its queue, where controller-runtime holds that, or else of the program's closure or object. */
  leadsTo?: number;
}

/** The libraries' wrappers, outermost first, and the function or the type that the program chose. */
interface Unwrapped {
  wrappers: Value[];
  name: string;
  address: number;
}

/** `listeners` is a slice up to client-go 0.25, and the keys of a map after. */
export function readHandlers(listeners: Value, adapters: readonly GoType[]): FoundHandler[] {
  const all =
    listeners.type.kind === Kind.map ? mapEntries(listeners).map(({ key }) => key) : listeners.elements(MOST_HANDLERS);
  return all
    .slice(0, MOST_HANDLERS)
    .map((listener) => {
      const backlog = attempt(() => listener.get("pendingNotifications", "readable").count);
      return readHandler(listener.get("handler"), adapters, backlog);
    })
    .sort((a, b) => ((a.snapshot.function ?? "") < (b.snapshot.function ?? "") ? -1 : 1));
}

export function readHandler(handler: Value, adapters: readonly GoType[], backlog?: number): FoundHandler {
  const { name, address, wrappers = [] } = attempt(() => unwrap(handler, adapters, 0)) ?? {};
  const predicates = attempt(() => [...new Set(wrappers.flatMap(filtersOf).map(printable))].slice(0, MOST_PREDICATES));
  const queues = wrappers.map((wrapper) => attempt(() => layersOf(wrapper.either("queue", "Queue")).at(-1)?.address));
  return {
    leadsTo: queues.find(Boolean) ?? address,
    snapshot: {
      function: name && printable(name),
      backlog,
      predicates: predicates?.length ? predicates : undefined,
    },
  };
}

function unwrap(wrapper: Value, adapters: readonly GoType[], depth: number): Unwrapped {
  expect(depth <= DEEPEST_WRAPPING);
  const handler = wrapper.target.copied();
  const [callback] = fieldsSet(handler, CALLBACKS, Kind.function);
  const inner = callback ? boundHandlers(callback, adapters) : fieldsSet(handler, WRAPPED, Kind.interface);
  for (const candidate of inner) {
    const found = attempt(() => unwrap(candidate, adapters, depth + 1));
    if (found) return { ...found, wrappers: [handler, ...found.wrappers] };
  }
  if (callback) return { wrappers: [], name: nameOf(callback), address: callback.word };
  return { wrappers: [], name: handler.type.name.replace(/\[.*/, "[...]"), address: handler.address };
}

/** controller-runtime passes on a handler's method as a function. Its closure holds the receiver after the code. */
function boundHandlers(callback: Value, adapters: readonly GoType[]): Value[] {
  const { memory, types } = callback.image;
  const name = callback.functionName;
  const receiver = callback.word + WORD;
  // The receiver is an interface, whose itab starts with that interface's type.
  if (HANDLER_METHOD.test(name))
    return attempt(() => [callback.at(types.at(memory.word(memory.word(receiver))), receiver)]) ?? [];
  // The name does not say for which type arguments, but only the right ones fit the handler's itab.
  const candidates = ADAPTER_METHOD.test(name) ? adapters.map((type) => callback.at(type, memory.word(receiver))) : [];
  return candidates.filter((adapter) => attempt(() => adapter.get("handler").concrete));
}

/** client-go's filter, or controller-runtime's predicates. */
function filtersOf(wrapper: Value): string[] {
  return [...fieldsSet(wrapper, ["FilterFunc"], Kind.function).map(nameOf), ...predicatesIn(wrapper, 0)];
}

/** `And` and `Or` give way to what they hold, any of which may drop an event. */
function predicatesIn(owner: Value, depth: number): string[] {
  expect(depth <= DEEPEST_WRAPPING);
  const predicates = fieldsSet(owner, ["predicates", "Predicates"], Kind.slice).flatMap((it) =>
    it.elements(MOST_HANDLERS),
  );
  return predicates.flatMap(({ concrete }) => {
    const type = concrete.type.name.replace(/^\*|\[.*/g, "");
    if (PREDICATE_FUNCS.test(type)) return fieldsSet(concrete.target, CALLBACKS, Kind.function).map(filterIn);
    if (/^predicate\.(?:and|or)$/.test(type)) return predicatesIn(concrete.target, depth + 1);
    return [type.replace(/^predicate\.Typed/, "predicate.").replace(/^predicate\.not$/, "predicate.Not")];
  });
}

/** `NewPredicateFuncs` makes closures over the program's filter, which a generic one keeps after its dictionary. */
function filterIn(callback: Value): string {
  const captured = WRAPS_FILTER.test(callback.functionName) ? [1, 2] : [];
  const names = captured.map((index) =>
    attempt(() => nameOf(callback.at(callback.type, callback.word + index * WORD))),
  );
  return names.find(Boolean) ?? nameOf(callback);
}

function fieldsSet(struct: Value, names: string[], kind: number): Value[] {
  const fields = names.filter((name) => struct.has(name)).map((name) => struct.get(name));
  return fields.filter((field) => field.type.kind === kind && !field.isNil);
}

function nameOf(callback: Value): string {
  return callback.functionName.replace(/-fm$/, "");
}
