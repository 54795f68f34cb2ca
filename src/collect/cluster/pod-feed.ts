import type { Origin } from "../../model/evidence.js";
import type { Feed, MemorySource } from "../live/sampler.js";
import { LocalMemory } from "../process/local-memory.js";
import { type DebugPage, type Endpoint, type EndpointAccess, PAGES } from "../url/pages.js";
import type { ContainerWatch } from "./container-watch.js";
import { instancesOf } from "./instances.js";
import type { Notes } from "./notes.js";
import { PodEndpoint } from "./pod-endpoint.js";
import type { PodMemory } from "./pod-memory.js";
import { nameOf, specOf } from "./pods.js";
import { declaredPorts, loggedPorts, portsFor } from "./ports.js";
import type { Session } from "./session.js";
import type { AskedObject } from "./why/object.js";

export interface PodFeedOptions {
  /** By default, all. */
  pages?: readonly DebugPage[];
  /** The only port to ask for a page, whatever the pod says. */
  ports: Partial<Record<DebugPage, number>>;
  /** Asked in place of any port-forward. */
  direct: Endpoint[];
  access: EndpointAccess;
  /** The container's process, where the pod runs on this machine. */
  pid?: number;
  podMemory?: PodMemory;
  object?: AskedObject;
}

/** Leads the sampler to a container's current instance: its ports, and its memory. */
export class PodFeed implements Feed, Disposable {
  readonly pages: readonly DebugPage[];
  readonly named: DebugPage[];
  readonly signal: AbortSignal;
  readonly memory: MemorySource | undefined;
  private readonly local: LocalMemory | undefined;
  private readonly forwards = new Map<number, Endpoint>();

  constructor(
    private readonly session: Session,
    private readonly notes: Notes,
    private readonly watch: ContainerWatch,
    private readonly options: PodFeedOptions,
    readonly ask?: () => Promise<void>,
  ) {
    const { ports, pid, podMemory, object: { question } = {} } = options;
    this.pages = options.pages ?? PAGES;
    this.named = PAGES.filter((page) => ports[page] !== undefined);
    this.signal = session.api.signal;
    this.local = pid === undefined ? undefined : LocalMemory.below(pid, this.signal, question);
    this.memory = podMemory
      ? {
          name: `pod/${nameOf(watch.podContainer.pod)} memory`,
          repeats: podMemory.repeats,
          read: (residentBytes) =>
            podMemory.read({ session, notes, question, target: { ...watch.podContainer, residentBytes } }),
        }
      : this.local;
  }

  life(): Omit<Origin, "source"> | undefined {
    const running = this.watch.gone ? undefined : instancesOf(this.watch.podContainer).find(({ over }) => !over);
    return running && { process: this.notes.process, generation: running.generation };
  }

  catchUp(): Promise<void> {
    return this.watch.poll();
  }

  endpoints(page: DebugPage): Endpoint[] {
    const { session, notes, watch } = this;
    const { direct, ports, access } = this.options;
    const chosen = ports[page];
    if (chosen === undefined && direct.length > 0) return direct;
    const spec = specOf(watch.podContainer);
    const known = [...loggedPorts(session.advisor.endpoints(notes.process)), ...(spec ? declaredPorts(spec) : [])];
    const candidates = chosen === undefined ? portsFor(page, known) : [{ number: chosen, secure: false }];
    return candidates.map(({ number, secure }) => {
      const endpoint =
        this.forwards.get(number) ?? new PodEndpoint(session.api, watch.podContainer.pod, number, secure, access);
      this.forwards.set(number, endpoint);
      return endpoint;
    });
  }

  /** An endpoint remembers that its port was silent. */
  forget(): void {
    this.forwards.clear();
  }

  [Symbol.dispose](): void {
    this.local?.[Symbol.dispose]();
  }
}
