/** What a goroutine is doing, as far as the start of a controller goes. */
export type Role =
  | "factory-informer"
  | "manager-informer"
  | "hand-informer"
  /** An informer that is working through its queue, and so may not have synced although its list is done. */
  | "queue-busy"
  | "listing"
  | "streaming"
  | "watching"
  | "retrying"
  /** A retrying reflector whose streaming list met a refused connection or a 429. */
  | "reconnecting"
  | "throttled"
  | "named-waiter"
  | "factory-waiter"
  | "direct-waiter"
  | "manager-waiter"
  | "source-waiter"
  /** A controller that waits for one of its sources. */
  | "controller-waiter"
  /** A Kind source that cannot get its informer: no such Kind in the cluster or the scheme. */
  | "source-retrying"
  | "source-starting"
  | "cached-read"
  | "handler-busy"
  | "channel-source"
  | "lease-waiting"
  | "leading"
  | "worker"
  /** A worker that is inside a reconcile. */
  | "busy-worker"
  | "delete-await";

/** One goroutine, as far as a finding needs it. */
export interface GoroutineSummary {
  id?: number;
  minutes: number;
  /** Asleep on a channel, lock or timer in the program's own code, rather than computing or on the network. */
  parked: boolean;
  /** The innermost function of the program's own. */
  function?: string;
  location?: string;
  /** The outermost function of the program's own: the one that a library called. */
  entry?: string;
  /** No function of the program's own was found, and the one named is a Kubernetes library's. */
  inLibrary: boolean;
  /** Only a typed informer with a request in flight shows its Kind. */
  kind?: string;
  line: number;
  text: string;
}

export interface DumpSummary {
  goroutines: number;
  informers: number;
  reflectors: number;
  /** Nothing seems cut from it, so a goroutine that is not there did not exist. */
  whole: boolean;
  /** The longest wait of any goroutine: the process is at least this old. */
  ageMinutes: number;
  roles: Partial<Record<Role, { count: number; samples: GoroutineSummary[] }>>;
}
