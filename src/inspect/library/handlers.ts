import type { HandlerSnapshot } from "../../model/snapshot.js";
import { type GoType, Kind } from "../image/types.js";
import { attempt, expect, WORD } from "../memory/memory.js";
import { printable } from "../names.js";
import { mapEntries } from "../runtime/maps.js";
import type { Value } from "../runtime/value.js";

const MOST_HANDLERS = 1000;
const DEEPEST_WRAPPING = 6;
// Those of client-go's ResourceEventHandlerFuncs, and of controller-runtime's Funcs and EnqueueRequestsFromMapFunc.
const CALLBACKS = ["AddFunc", "CreateFunc", "UpdateFunc", "DeleteFunc", "toRequests"];
// Those of client-go's FilteringResourceEventHandler, and of controller-runtime's EventHandler.
const WRAPPED = ["Handler", "handler", "EventHandler"];
const HANDLER_METHOD = /controller-runtime\/pkg\/handler\.(?:Typed)?EventHandler(?:\[\.\.\.\])?\.\w+-fm$/;
const ADAPTER_METHOD = /controller-runtime\/pkg\/internal\/source\.\(\*EventHandler(?:\[\.\.\.\])?\)\.\w+-fm$/;

/** `listeners` is a slice up to client-go 0.25, and the keys of a map after. */
export function readHandlers(listeners: Value, adapters: readonly GoType[]): HandlerSnapshot[] {
  const all =
    listeners.type.kind === Kind.map ? mapEntries(listeners).map(({ key }) => key) : listeners.elements(MOST_HANDLERS);
  return all
    .slice(0, MOST_HANDLERS)
    .map((listener) => ({
      function: attempt(() => printable(nameOf(listener.get("handler"), adapters, 0))),
      backlog: attempt(() => listener.get("pendingNotifications", "readable").count),
    }))
    .sort((a, b) => ((a.function ?? "") < (b.function ?? "") ? -1 : 1));
}

/** Looks through the libraries' wrappers, for the function or the type that the program chose. */
function nameOf(wrapper: Value, adapters: readonly GoType[], depth: number): string {
  expect(depth <= DEEPEST_WRAPPING);
  const handler = wrapper.target;
  const firstSet = (names: string[], kind: number): Value | undefined =>
    names
      .filter((name) => handler.has(name))
      .map((name) => handler.get(name))
      .find((field) => field.type.kind === kind && !field.isNil);
  const callback = firstSet(CALLBACKS, Kind.function);
  const inner = callback ? boundHandlers(callback, adapters) : [firstSet(WRAPPED, Kind.interface)];
  for (const candidate of inner) {
    const name = candidate && attempt(() => nameOf(candidate, adapters, depth + 1));
    if (name) return name;
  }
  return callback ? callback.functionName.replace(/-fm$/, "") : handler.type.name.replace(/\[.*/, "[...]");
}

/** controller-runtime passes on a handler's method as a function. Its closure holds the receiver after the code. */
function boundHandlers(callback: Value, adapters: readonly GoType[]): (Value | undefined)[] {
  const { memory, types } = callback.image;
  const name = callback.functionName;
  const receiver = callback.word + WORD;
  // The receiver is an interface, whose itab starts with that interface's type.
  if (HANDLER_METHOD.test(name))
    return [attempt(() => callback.at(types.at(memory.word(memory.word(receiver))), receiver))];
  // The name does not say for which type arguments, but only the right ones fit the handler's itab.
  return ADAPTER_METHOD.test(name)
    ? adapters.map((type) => callback.at(type, memory.word(receiver)).get("handler"))
    : [];
}
