import type { Role } from "../../model/dump.js";
import { type DumpedGoroutine, isOwnFrame, shortName } from "./goroutine.js";

/** A stack as text with one short name to a line, innermost first. Closure numbers drift, so patterns skip them. */
type Stack = string;

const INFORMER = /^cache\.\(\*sharedIndexInformer\)\.Run(?:WithContext)?$/m;
const PROCESS_LOOP = /^cache\.\(\*controller\)\.processLoop$/m;
const REFLECTOR = /^cache\.\(\*Reflector\)\.(?:Run|RunWithContext|ListAndWatch|ListAndWatchWithContext)$/m;
/** Istio's package `kube` polls in a loop of its own. */
const WAITS = /^(?:cache\.(?:WaitForCacheSync|WaitFor)|kube\.WaitForCacheSync)$/m;
/** Knative runs a factory's informers itself, and waits for each: https://github.com/knative/pkg/blob/main/controller/controller.go */
const KNATIVE_START = /^controller\.(?:Start|Run)Informers\b/m;
const RECONNECTING = /^cache\.\(\*Reflector\)\.watchList\.func\d+\ncache\.\(\*Reflector\)\.watchList$/m;
const SOURCE_START =
  /\.Start\ncontroller\.\(\*Controller\)\.(?:(?:Start|startEventSources\w*)(?:\.[\w.()*]+)?|Watch)$/m;

export function rolesOf(goroutine: DumpedGoroutine): Role[] {
  const stack = goroutine.frames.map(shortName).join("\n");
  const roles = [
    informerRole(stack, goroutine),
    queueRole(stack),
    reflectorRole(stack),
    RECONNECTING.test(stack) ? "reconnecting" : undefined,
    waiterRole(stack),
    sourceRole(stack),
    handlerRole(stack, goroutine),
    leaseRole(stack),
    /controller\.\(\*Controller\)\.processNextWorkItem/.test(stack) ? "worker" : undefined,
    /^controller\.\(\*Controller\)\.reconcileHandler$/m.test(stack) ? "busy-worker" : undefined,
    /^rest\.\(\*Request\)\.tryThrottle/m.test(stack) ? "throttled" : undefined,
    /^condition\.\(\*Deleted\)\.Range$/m.test(stack) ? "delete-await" : undefined,
  ] as const;
  return roles.filter((role) => role !== undefined);
}

function informerRole(stack: Stack, { creator }: DumpedGoroutine): Role | undefined {
  if (!INFORMER.test(stack)) return undefined;
  const origin = creator ? `${stack}\n${shortName(creator)}` : stack;
  if (/Factory\)\.Start/i.test(origin) || KNATIVE_START.test(origin)) return "factory-informer";
  if (/^internal\.\(\*(?:Informers|specificInformersMap|Cache)\)/m.test(origin)) return "manager-informer";
  // Before client-go 0.26 only the creator shows the factory, and a grouped dump has no creators.
  return creator ? "hand-informer" : "factory-informer";
}

function queueRole(stack: Stack): Role | undefined {
  const isIdle = /^sync\.\(\*Cond\)\.Wait\ncache\.\(\*\w+FIFO\)\.Pop/m.test(stack);
  return PROCESS_LOOP.test(stack) && !isIdle ? "queue-busy" : undefined;
}

function reflectorRole(stack: Stack): Role | undefined {
  if (!REFLECTOR.test(stack)) return undefined;
  if (RECONNECTING.test(stack)) return "retrying";
  if (/^cache\.\(\*Reflector\)\.watchList$/m.test(stack)) return "streaming";
  if (/^cache\.\(\*Reflector\)\.(?:list|ListAndWatch\.func1)$/m.test(stack)) return "listing";
  // With no frame above it, it sleeps before it opens its watch again.
  if (/^(?:runtime\.\w+\n){0,8}cache\.\(\*Reflector\)\.(?:watch|ListAndWatch)\n/.test(stack)) return "retrying";
  return /^cache\.\(\*Reflector\)\.ListAndWatch/m.test(stack) ? "watching" : "retrying";
}

function waiterRole(stack: Stack): Role | undefined {
  if (/^manager\.\(\*controllerManager\)\.waitForCache$/m.test(stack)) return "manager-waiter";
  if (/\.WaitForSync\ncontroller\.\(\*Controller\)/.test(stack)) return "controller-waiter";
  if (!WAITS.test(stack)) return undefined;
  if (/^cache\.\(\*informerCache\)\.(?:Get|List)$/m.test(stack)) return "cached-read";
  if (/^source\.\(\*Kind\)\./m.test(stack)) return "source-waiter";
  if (/^cache\.WaitForNamedCacheSync/m.test(stack)) return "named-waiter";
  if (/Factory\)\.WaitForCacheSync/.test(stack)) return "factory-waiter";
  return /\.WaitForCacheSync\nmanager\./.test(stack) && /^internal\./m.test(stack) ? "manager-waiter" : "direct-waiter";
}

function sourceRole(stack: Stack): Role | undefined {
  if (/^source\.\(\*[Cc]hannel\)\.syncLoop$/m.test(stack)) return "channel-source";
  if (WAITS.test(stack)) return undefined;
  if (/^wait\.\w+\nsource\.\(\*Kind\)\.Start\.func\d+$/m.test(stack)) return "source-retrying";
  return SOURCE_START.test(stack) && !/^source\.\(\*Kind\)\.Start$/m.test(stack) ? "source-starting" : undefined;
}

function handlerRole(stack: Stack, { frames }: DumpedGoroutine): Role | undefined {
  if (!/^cache\.\(\*processorListener\)\.run/m.test(stack) && !PROCESS_LOOP.test(stack)) return undefined;
  const caller = frames.findIndex((frame) =>
    /\(\*(?:processorListener\)\.run|controller\)\.processLoop)/.test(frame.name),
  );
  return frames.slice(0, caller).some(isOwnFrame) ? "handler-busy" : undefined;
}

function leaseRole(stack: Stack): Role | undefined {
  if (/^leaderelection\.\(\*LeaderElector\)\.renew$/m.test(stack)) return "leading";
  return /^(?:leaderelection\.\(\*LeaderElector\)\.acquire|leader\.Become)$/m.test(stack) ? "lease-waiting" : undefined;
}
